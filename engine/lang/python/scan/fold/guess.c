/* Methods that files share with other things, on a receiver of unknown type, and calls that have no
 * row. The arguments tell. */
#include "engine/base/pattern.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/own.h"
#include "engine/policy/secrets/hint.h"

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
    Bytes receiver = bytes_of(text_or_empty(args->receiver));
    if (!args->discarded && hint_has_word(receiver, "DF|DATAFRAME|SERIES|COL|COLUMN") &&
        !hint_has_word(receiver, "PATH|FILE|DIR|FOLDER|CSV"))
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

/* Other text that begins with a slash is as often a route or an XPath. */
static bool is_outside_path(Scan *scan, Value text)
{
    static Pattern outside = {"^(?:~|/(?:boot|etc|home|mnt|opt|root|srv|tmp|usr|var))/[^\\n]*+$"};
    const char *home = scan->findings->policy->places.home;
    return text.flags & IS_PATH || pattern_finds(&outside, hole_bytes(text)) ||
           (text.size > strlen(home) && home[1] && !memcmp(text.text, home, strlen(home)));
}

/* A stream's `write` and a list's `remove` take any text. */
static UseKind use_by_name(const CallArgs *args, const Argument *arg, Value path, bool of_package)
{
    static Pattern writes = {"(?i)save|write|export|dump(?!s)|output|screenshot|download|backup|"
                             "^to_|^print_(?:fig|png|pdf)"},
                   destroys = {"(?i)delete|remove(?!.*fix)"},
                   reads = {"(?i)(?<!safe_)load(?!s)|read|open|attach|parse|file|from_path"};
    Bytes name = bytes_of(args->name);
    if (text_starts(args->name, "assert") ||
        (text_is_among(args->name, "write remove") && args->len == 1 && !(path.flags & IS_PATH)))
        return USE_NOTHING;
    if (pattern_finds(&writes, name) && !text_equal(args->name, "write"))
        return USE_WRITE;
    if (pattern_finds(&destroys, name))
        return USE_DESTROY;
    bool is_file = of_package && arg->keyword && strstr(arg->keyword, "file");
    /* An archive's `write` reads. */
    return is_file || text_equal(args->name, "write") || pattern_finds(&reads, name) ? USE_READ
                                                                                     : USE_NOTHING;
}

/* SQLite and DuckDB open the files that a statement names. */
static void use_files_in_sql(Scan *scan, const CallArgs *args, Value sql)
{
    enum { READS = 1, PATH, PARAMETER };
    static Pattern file = {
        "(?i)\\b(?:attach(?:\\s++database)?|vacuum(?: \\w++)? into|"
        "copy\\b(?:(?!copy)[^;]){0,999}?\\sto|(read_[a-z_]++\\(|copy \\w++ from))\\s*+"
        "(?:'([^']++)'|(\\?))"};
    PatternMatch match;
    scan->fuel -= sql.size;
    for (Bytes rest = hole_bytes(sql); pattern_take(&file, &rest, &match);) {
        Value path = match.group[PARAMETER].size
                         ? collection_element(scan, args_at(args, 1))
                         : hole_view(match.group[PATH].data, match.group[PATH].size, 0);
        if (target_is_url(path))
            effect_address(scan, RULE_NETWORK_CONNECT, path, ABSENT, false);
        else
            own_use_path(scan, path, match.group[READS].size ? USE_READ : USE_WRITE);
    }
}

/* There an unknown receiver is most likely a stand-in. */
static bool is_in_tests(const Scan *scan)
{
    return library_is_imported(scan, "unittest") || library_is_imported(scan, "pytest") ||
           (scan->root && scan->root->def->is_test);
}

void fold_guess_paths(Scan *scan, const CallArgs *args, const Library *library)
{
    size_t known = scan->notes.len;
    bool runs_sql = (args->name[0] == 'e' || args->name[0] == 's') &&
                    text_is_among(args->name, "execute executescript sql");
    VEC_EACH (arg, args) {
        VALUE_EACH (one, arg->value) {
            if (one->kind != VALUE_TEXT || !one->size || one->size > TEXT_LIMIT)
                continue;
            if (runs_sql && arg == args->items)
                use_files_in_sql(scan, args, *one);
            if ((one->text[0] != '/' && one->text[0] != '~') || !is_outside_path(scan, *one) ||
                (library ? !packages_has_gaps(library->top->name) : is_in_tests(scan)))
                continue;
            UseKind use = use_by_name(args, arg, *one, library);
            if (use)
                own_use_path(scan, *one, use);
        }
    }
    if (known < scan->notes.len)
        effect_doubt_since(scan, known);
}
