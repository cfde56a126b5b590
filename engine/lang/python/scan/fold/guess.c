/* Methods that files share with other things, on a receiver of unknown type. The arguments tell. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/own.h"

/* Text that may as well be a column's name as a file's. */
static bool is_label(Value text)
{
    return text.kind == VALUE_TEXT && !hole_kinds(hole_bytes(text)) && !hole_holds(text, "/") &&
           !hole_holds(text, ".");
}

/* A path is moved for the effect. A table or an expression is renamed for the result. */
static bool moves_a_file(Scan *scan, const CallArgs *args, Value target)
{
    if (target.flags & IS_PATH)
        return true;
    if (target.kind != VALUE_TEXT && target.kind != VALUE_UNKNOWN)
        return false;
    bool label = is_label(target), named = target.kind == VALUE_TEXT && !label;
    if (library_is_imported(scan, "pandas") || library_is_imported(scan, "polars"))
        return scan->imports_pathlib ? args->discarded || named : args->discarded && !label;
    if (scan->imports_pathlib || args->discarded || named)
        return true;
    return !label &&
           (text_equal(args->name, "rename") || value_taint(args->self) & (IS_CALLERS | IS_LOST));
}

/* Of all that is called `replace` or `rename`, a path's takes just one argument. */
Value fold_guessed_move(Scan *scan, const CallArgs *args)
{
    Value target = args_get(args, 0, "target");
    bool moves = false;
    if (args->len == 1 && args->rest.kind == VALUE_ABSENT && !value_is_number(args->self))
        VALUE_EACH (one, target)
            moves = moves || moves_a_file(scan, args, *one);
    if (!moves)
        return effect_unseen_call(scan, args);
    own_use_path(scan, args->self, USE_DESTROY);
    own_use_path(scan, target, USE_CREATE);
    return target;
}

/* A path takes a flag or a mode here. A file system takes a path, and a list or graph a node. */
Value fold_guessed_delete(Scan *scan, const CallArgs *args)
{
    Value first = args_get(&(CallArgs){args->items, args->len}, 0, "path");
    bool fits_a_path = false, may_be_path = false;
    VALUE_EACH (one, first) {
        bool node = one->kind == VALUE_OBJECT && !one->object->class->outside_bases.len &&
                    !scope_named(scan, "__fspath__")->is_method;
        fits_a_path |= one->kind != VALUE_TEXT && !node;
        may_be_path |= one->kind == VALUE_TEXT;
    }
    scan->effects++;
    bool copied = text_equal(args->name, "unlink") && own_unless_folder(scan, args->self);
    if (fits_a_path && !copied && !value_is_number(args->self))
        own_use_path(scan, args->self, USE_DESTROY);
    if (may_be_path)
        own_use_path(scan, value_without(scan, first, VALUE_INTEGER), USE_DESTROY);
    return value_unknown(scan, 0);
}

/* Whether `save` replaces the file, or writes one at all, is not known, so it proves nothing. */
static Value use_spelled_paths(Scan *scan, const CallArgs *args, UseKind use)
{
    scan->effects++;
    for (size_t i = 0; i < args->len; i++)
        VALUE_EACH (one, args->items[i].value)
            if (fold_looks_like_a_path(*one) && !hole_holds(*one, "\n"))
                own_use_path(scan, *one, use);
    return effect_unseen_call(scan, args);
}

Value fold_guessed_save(Scan *scan, const CallArgs *args)
{
    return use_spelled_paths(scan, args, USE_WRITE);
}

Value fold_guessed_load(Scan *scan, const CallArgs *args)
{
    return use_spelled_paths(scan, args, USE_READ);
}
