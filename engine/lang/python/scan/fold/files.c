/* What the calls give that open, list and make files, and the places that a program starts from. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/own.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>

static const struct {
    const char *name, *text;
    int number;
} constants[] = {
    {"sep", "/"},
    {"curdir", "."},
    {"pardir", ".."},
    {"extsep", "."},
    {"devnull", "/dev/null"},
    {"executable", "python"},
    {"__name__", "__main__"},
    {"O_WRONLY", NULL, O_WRONLY},
    {"O_RDWR", NULL, O_RDWR},
    {"O_CREAT", NULL, O_CREAT},
    {"O_EXCL", NULL, O_EXCL},
    {"O_TRUNC", NULL, O_TRUNC},
};

/* The flags of os.open that are not listed change nothing about its access. */
Value fold_constant(Scan *scan, const CallArgs *args)
{
    const char *script = scan->findings->place ? scan->findings->place : INPUTS_SNIPPET_NAME;
    if (text_equal(args->name, "__file__"))
        return fold_join(scan, hole_new(scan, HOLE_WORKING_FOLDER, 0),
                         hole_literal(scan->file ? scan->file : script));
    for (size_t i = 0; i < ARRAY_LEN(constants); i++)
        if (text_equal(args->name, constants[i].name))
            return constants[i].text ? hole_literal(constants[i].text)
                                     : value_integer(constants[i].number);
    return value_integer(0);
}

Value fold_home(Scan *scan, const CallArgs *args)
{
    return fold_flagged(hole_literal(scan->findings->policy->places.home),
                        text_equal(args->name, "pw_dir") ? 0 : IS_PATH);
}

/* By a word in the name of the function or variable. An argument is the application's name. */
Value fold_user_folder(Scan *scan, const CallArgs *args)
{
    static const char *const folders[][2] = {{"data", "~/.local/share"},
                                             {"state", "~/.local/state"},
                                             {"log", "~/.local/state"},
                                             {"documents", "~/Documents"},
                                             {"downloads", "~/Downloads"},
                                             {"desktop", "~/Desktop"},
                                             {"", "~/.config"}};
    size_t at = 0;
    while (!strcasestr(args->name, folders[at][0]))
        at++;
    Value folder = fold_expand_home(scan, hole_literal(folders[at][1]));
    Value name = args_get(args, 0, "appname");
    return fold_flagged(value_is_nothing(name) ? folder : fold_join(scan, folder, name),
                        text_ends(args->name, "_path") ? IS_PATH : 0);
}

/* Wherever packages really lie, code may read there and may not write. */
Value fold_packages_folder(Scan *scan, const CallArgs *args)
{
    Value version = hole_new(scan, HOLE_ENTRY, 0);
    Value folder = fold_join(scan, fold_join(scan, hole_literal("/usr/lib"), version),
                             hole_literal("site-packages"));
    if (text_equal(args->name, "__file__"))
        return fold_join(scan, fold_join(scan, folder, version), hole_literal("__init__.py"));
    if (text_is_among(args->name, "getsitepackages get_paths"))
        return collection_of_any(scan, folder);
    const char *kind = hole_known(scan, args_at(args, 0));
    return !args->len || (args->len == 1 && kind && text_ends(kind, "lib"))
               ? folder
               : value_unknown(scan, IS_STRING);
}

Value fold_working_folder(Scan *scan, const CallArgs *args)
{
    Value folders = ABSENT;
    VALUE_EACH (folder, scan->folder.value) {
        Value one = folder->kind == VALUE_ABSENT ? hole_new(scan, HOLE_WORKING_FOLDER, 0) : *folder;
        folders = value_add(scan, folders,
                            fold_flagged(one, text_equal(args->name, "cwd") ? IS_PATH : 0));
    }
    return folders;
}

Value fold_change_folder(Scan *scan, const CallArgs *args)
{
    scan->stores++;
    scope_write(scan, &scan->folder, args_fold(scan, fold_absolute, args));
    return NONE_VALUE;
}

Value fold_temp_folder(Scan *scan, const CallArgs *args)
{
    (void)args;
    return hole_new(scan, HOLE_TEMP_FOLDER, 0);
}

Value fold_own_pid(Scan *scan, const CallArgs *args)
{
    (void)scan;
    (void)args;
    return (Value){.kind = VALUE_UNKNOWN, .flags = IS_OWN_PID | IS_NUMBER};
}

Value fold_opened(Scan *scan, const CallArgs *args)
{
    Value file = args_subject(args, "file");
    if (file.kind == VALUE_INTEGER || value_is_nothing(file))
        return value_unknown(scan, 0);
    return fold_flagged(hole_text_of(scan, file), IS_STREAM);
}

Value fold_names_in(Scan *scan, const CallArgs *args)
{
    (void)args;
    return collection_of_any(scan, hole_new(scan, HOLE_ENTRY, 0));
}

static Value entry_in(Scan *scan, Value folder, unsigned flags)
{
    return fold_flagged(fold_join(scan, folder, hole_new(scan, HOLE_ENTRY, 0)), flags);
}

Value fold_paths_in(Scan *scan, const CallArgs *args)
{
    return collection_of_any(scan, entry_in(scan, fold_subject(scan, args), IS_PATH));
}

Value fold_walk(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT;
    Value top = args_subject(args, "top");
    Value folder =
        entry_in(scan, top.kind == VALUE_ABSENT ? hole_literal(".") : top, method ? IS_PATH : 0);
    Value step = collection_pair(scan, folder, fold_names_in(scan, args));
    collection_add(scan, step.list, fold_names_in(scan, args));
    return collection_of_any(scan, step);
}

/* The pattern with a hole for each wildcard. */
static Value matches_of(Scan *scan, Value pattern)
{
    if (pattern.kind != VALUE_TEXT || pattern.size > TEXT_LIMIT)
        return pattern;
    AUTO_BUF Buf out = {0};
    for (size_t i = 0; i < pattern.size; i++) {
        const char *at = pattern.text + i;
        const char *close = *at == '[' ? memchr(at, ']', MIN(pattern.size - i, NAME_MAX)) : NULL;
        if (close && hole_kinds((Bytes){at, (size_t)(close - at)}))
            close = NULL;
        if (*at != '*' && *at != '?' && !close)
            buf_add_char(&out, *at);
        else if (!i || at[-1] != '*')
            hole_add_value(scan, &out, value_unknown(scan, IS_NUMBER));
        i += close ? (size_t)(close - at) : 0;
    }
    return hole_finish(scan, &out, 0);
}

static Value whole_pattern(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT;
    Value folder = method ? args->self : args_get(args, -1, "root_dir");
    Value pattern = hole_text_of(scan, args_get(args, 0, method ? "pattern" : "pathname"));
    return value_is_nothing(folder) ? pattern : fold_join(scan, folder, pattern);
}

static Value glob_matches(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT;
    Value pattern =
        method ? whole_pattern(scan, args) : hole_text_of(scan, args_get(args, 0, "pathname"));
    return collection_of_any(scan, fold_flagged(matches_of(scan, pattern), method ? IS_PATH : 0));
}

/* The possible patterns are judged together, since one can show that another lacks its folder. */
Value fold_glob(Scan *scan, const CallArgs *args)
{
    own_use_path(scan, args_fold(scan, whole_pattern, args), USE_READ);
    return args_fold(scan, glob_matches, args);
}

Value fold_temporary(Scan *scan, const CallArgs *args)
{
    enum { DIR_OF_FOLDERS = 2, DIR_OF_FILES = 6 };
    bool file = text_ends(args->name, "File");
    Value folder = args_get(args, file ? DIR_OF_FILES : DIR_OF_FOLDERS, "dir");
    if (!value_is_nothing(folder))
        own_use_path(scan, entry_in(scan, folder, 0), USE_WRITE);
    Value path = hole_new(scan, HOLE_OWN_TEMP, 0);
    if (text_equal(args->name, "mkstemp"))
        return collection_pair(scan, fold_flagged(path, IS_STREAM), path);
    return text_starts(args->name, "mk") ? path : fold_flagged(path, IS_STREAM);
}

/* removedirs and renames go on to remove each folder in the path that is left empty. */
Value fold_pruned(Scan *scan, const CallArgs *args)
{
    Value path = args_get(args, 0, text_equal(args->name, "renames") ? "old" : "name");
    while (own_kind(scan, path) && scan_can_go_on(scan)) {
        Value parent = fold_dirname(scan, ONE_ARG(path));
        if (value_same(parent, path) || hole_equals(parent, "."))
            break;
        own_use_path(scan, parent, USE_DESTROY);
        path = parent;
    }
    return NONE_VALUE;
}

/* It can stand where a path does, and is none. */
Value fold_in_memory(Scan *scan, const CallArgs *args)
{
    Value stream = hole_new(scan, HOLE_OWN_TEMP, IS_STREAM);
    if (args->len && !text_equal(args->items->keyword, "newline"))
        origin_write(scan, stream, args->items->value);
    return stream;
}

/* write_text and write_bytes */
Value fold_written(Scan *scan, const CallArgs *args)
{
    origin_write(scan, args->self, args_get(args, 0, "data"));
    return value_unknown(scan, IS_NUMBER);
}

/* Path.touch(exist_ok=False) proves what making a folder does. */
Value fold_touched(Scan *scan, const CallArgs *args)
{
    if (value_same(args_get(args, 1, "exist_ok"), value_integer(0)))
        own_claim(scan, args->self, IS_OWN_FOLDER);
    return NONE_VALUE;
}

Value fold_archive(Scan *scan, const CallArgs *args)
{
    static const char *const suffixes[][2] = {{"zip", ".zip"},
                                              {"tar", ".tar"},
                                              {"gztar", ".tar.gz"},
                                              {"bztar", ".tar.bz2"},
                                              {"xztar", ".tar.xz"}};
    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++) {
        if (!hole_equals(args_get(args, 1, "format"), suffixes[i][0]))
            continue;
        Value name = args_get(args, 0, "base_name"), suffix = hole_literal(suffixes[i][1]);
        Value path = args_fold(scan, fold_concatenate, TWO_ARGS(name, suffix));
        own_claim(scan, path, IS_OWN_FILE);
        return path;
    }
    return value_derived_from_args(scan, args);
}

/* A date cannot climb out of a folder unless its format does. */
Value fold_date(Scan *scan, const CallArgs *args)
{
    const char *format = hole_known(scan, args_at(args, 0));
    return format && format[0] == '%' && !strstr(format, "..") ? value_unknown(scan, IS_NUMBER)
                                                               : origin_mixed_from_args(scan, args);
}
