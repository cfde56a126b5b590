/* os.path and pathlib, as operations on partly known text. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/fold/fold.h"

enum { MOST_PARENTS = 6 };

static bool is_method(const CallArgs *args)
{
    return args->self.kind != VALUE_ABSENT;
}

bool fold_looks_like_a_path(Value value)
{
    return value.kind == VALUE_TEXT && value.size &&
           (value.flags & IS_PATH || strchr("/~.", value.text[0]));
}

Value fold_subject(Scan *scan, const CallArgs *args)
{
    Value path = args_subject(args, "path");
    path = hole_text_of(scan, path.kind == VALUE_ABSENT ? hole_literal(".") : path);
    return path.kind == VALUE_TEXT && path.size <= TEXT_LIMIT ? path : hole_new(scan, HOLE_LOST, 0);
}

Value fold_flagged(Value value, unsigned flags)
{
    if (value.kind == VALUE_TEXT)
        value.flags = (uint16_t)((value.flags & IS_OWN) | flags);
    return value;
}

/* A method gives a Path, and a function a str. */
static Value like(const CallArgs *args, Value path)
{
    return fold_flagged(path, is_method(args) ? IS_PATH : 0);
}

static Value joined(Scan *scan, Value head, const char *between, Value tail)
{
    AUTO_BUF Buf out = {0};
    hole_add_value(scan, &out, head);
    buf_add_text(&out, between);
    hole_add_value(scan, &out, tail);
    return hole_finish(scan, &out, 0);
}

Value fold_join(Scan *scan, Value folder, Value path)
{
    bool known = folder.kind == VALUE_TEXT;
    if ((path.kind == VALUE_TEXT && hole_starts_absolute(hole_bytes(path))) ||
        (known && !folder.size))
        return hole_text_of(scan, path);
    return joined(scan, folder, known && folder.text[folder.size - 1] == '/' ? "" : "/", path);
}

/* Another user's home is taken to lie beside the usual ones. */
Value fold_expand_home(Scan *scan, Value text)
{
    if (text.kind != VALUE_TEXT || !text.size || text.text[0] != '~')
        return text;
    Value rest = hole_view(text.text + 1, text.size - 1, 0);
    if (!rest.size || rest.text[0] == '/')
        return joined(scan, hole_literal(scan->findings->policy->places.home), "", rest);
    return hole_holds(rest, "/") ? joined(scan, hole_literal("/home"), "/", rest) : text;
}

Value fold_path_join(Scan *scan, const CallArgs *args)
{
    Value path = fold_subject(scan, args);
    for (size_t i = !is_method(args); i < args->len; i++)
        path = fold_join(scan, path, args->items[i].value);
    if (args->rest.kind != VALUE_ABSENT && (args->len || is_method(args)))
        path = fold_join(scan, path, value_derived(scan, args->rest));
    return like(args, path);
}

Value fold_path(Scan *scan, const CallArgs *args)
{
    Value path = fold_path_join(scan, &(CallArgs){args->items, args->len, .rest = args->rest});
    if (path.kind != VALUE_TEXT)
        path = hole_new(scan, HOLE_LOST, 0);
    while (path.size > 1 && path.text[path.size - 1] == '/')
        path.size--;
    path.flags |= IS_PATH;
    return path;
}

Value fold_same_path(Scan *scan, const CallArgs *args)
{
    return like(args, fold_subject(scan, args));
}

Value fold_expanduser(Scan *scan, const CallArgs *args)
{
    return like(args, fold_expand_home(scan, fold_subject(scan, args)));
}

Value fold_absolute(Scan *scan, const CallArgs *args)
{
    Value path = fold_subject(scan, args), result = ABSENT;
    HoleKind first = hole_first(hole_bytes(path));
    if (first <= HOLE_LOST || (path.size && path.text[0] == '~'))
        return like(args, path);
    Value folders = fold_working_folder(scan, NO_ARGS);
    VALUE_EACH (folder, folders)
        result = value_add(scan, result, like(args, fold_join(scan, *folder, path)));
    return result;
}

static Value last_part(Value path)
{
    const char *slash = memrchr(path.text, '/', path.size);
    return slash ? hole_view(slash + 1, (size_t)(path.text + path.size - slash - 1), 0)
                 : hole_view(path.text, path.size, 0);
}

static Value parent_of(Scan *scan, Value path)
{
    Value last = last_part(path);
    bool alone = last.size == path.size;
    if (hole_equals(last, "..") || (hole_equals(last, ".") && !alone) ||
        hole_starts_absolute(hole_bytes(last)))
        return joined(scan, path, "/", hole_literal(".."));
    if (!alone)
        return hole_view(path.text, path.size - last.size - (path.size - last.size > 1), 0);
    HoleKind first = hole_first(hole_bytes(path));
    return first <= HOLE_LOST ? hole_new(scan, first, 0) : hole_literal(".");
}

/* Whatever slashes a hole held, none is left in a name. */
static Value name_of(Scan *scan, Value path)
{
    Value last = last_part(path);
    unsigned named = 1U << HOLE_ENTRY | 1U << HOLE_PID;
    if (value_taint(last) & IS_MADE) /* it may be a secret's */
        return hole_renew(scan, last);
    return hole_kinds(hole_bytes(last)) & ~named ? hole_new(scan, HOLE_ENTRY, 0) : last;
}

/* The path up to its suffix. */
static Value stem_of(Scan *scan, Value path)
{
    Value last = last_part(path);
    const char *dot = last.size > 1 ? memrchr(last.text + 1, '.', last.size - 1) : NULL;
    if (dot)
        return hole_view(path.text, (size_t)(dot - path.text), 0);
    Value whole = hole_view(path.text, path.size, 0);
    return hole_kinds(hole_bytes(last)) ? hole_renew(scan, whole) : whole;
}

static Value suffix_of(Scan *scan, Value path)
{
    size_t stem = stem_of(scan, path).size;
    if (stem == path.size && hole_kinds(hole_bytes(last_part(path))))
        return hole_new(scan, HOLE_ENTRY, 0);
    return hole_view(path.text + stem, path.size - stem, 0);
}

Value fold_dirname(Scan *scan, const CallArgs *args)
{
    return parent_of(scan, fold_subject(scan, args));
}

Value fold_basename(Scan *scan, const CallArgs *args)
{
    return name_of(scan, fold_subject(scan, args));
}

Value fold_split(Scan *scan, const CallArgs *args)
{
    Value folder = fold_dirname(scan, args);
    return collection_pair(scan, folder, fold_basename(scan, args));
}

Value fold_splitext(Scan *scan, const CallArgs *args)
{
    Value path = fold_subject(scan, args), stem = stem_of(scan, path);
    return collection_pair(scan, stem, suffix_of(scan, path));
}

Value fold_with_name(Scan *scan, const CallArgs *args)
{
    Value path = fold_subject(scan, args), name = args_get(args, 0, "name");
    if (text_equal(args->name, "with_stem"))
        name = joined(scan, args_get(args, 0, "stem"), "", suffix_of(scan, path));
    return like(args, fold_join(scan, parent_of(scan, path), name));
}

Value fold_with_suffix(Scan *scan, const CallArgs *args)
{
    return like(args, joined(scan, stem_of(scan, fold_subject(scan, args)), "",
                             args_get(args, 0, "suffix")));
}

/* Path.relative_to and os.path.relpath. From the working folder, it leads where it did. */
Value fold_relative(Scan *scan, const CallArgs *args)
{
    Value path = fold_subject(scan, args), start = args_get(args, !is_method(args), "start");
    if (start.kind == VALUE_ABSENT)
        return like(args, path);
    if (start.kind != VALUE_TEXT || start.size >= path.size || path.text[start.size] != '/' ||
        memcmp(path.text, start.text, start.size) != 0)
        return value_unknown(scan, value_taint(path) | value_taint(start));
    return like(args, hole_view(path.text + start.size + 1, path.size - start.size - 1, 0));
}

Value fold_path_attribute(Scan *scan, Value path, const char *name)
{
    /* An enumeration's member, a folder's entry, a Template, and an open or temporary file. */
    if (text_is_among(name, "value path template") ||
        (path.flags & IS_STREAM && text_equal(name, "name"))) {
        path.flags &= IS_OWN;
        return path;
    }
    if (!(path.flags & IS_PATH) || path.size > TEXT_LIMIT)
        return ABSENT;
    if (text_equal(name, "parent"))
        return fold_path(scan, ONE_ARG(parent_of(scan, path)));
    if (text_equal(name, "parents")) {
        Value parents = collection_new(scan, true);
        for (int i = 0; i < MOST_PARENTS; i++) {
            path = fold_path(scan, ONE_ARG(parent_of(scan, path)));
            collection_add(scan, parents.list, path);
        }
        return parents;
    }
    if (text_equal(name, "name"))
        return name_of(scan, path);
    if (text_equal(name, "stem"))
        return stem_of(scan, name_of(scan, path));
    if (text_equal(name, "suffix"))
        return suffix_of(scan, path);
    if (text_is_among(name, "anchor root") && hole_starts_absolute(hole_bytes(path)))
        return hole_literal("/");
    return text_is_among(name, "parts suffixes anchor root drive") ? value_derived(scan, path)
                                                                   : ABSENT;
}
