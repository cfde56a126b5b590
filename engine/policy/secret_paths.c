#include "engine/policy/secret_paths.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/expect.h"
#include "engine/policy/secrets/secrets.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LOOKED_AT = 1024 };

/* Would cover every file, or no file by name. */
static bool names_nothing(const char *glob)
{
    return !glob[strspn(glob, "/.~*?\\")];
}

static bool is_foreign(const char *value)
{
    static const char *const forms[] = {/* a list, an exception or a variable */
                                        "*{*", "!*", "\\[[\"']*", "\\[ [\"']*", "*%[A-Z]*[A-Z]%*",
                                        "*/$USER*", "*/$HOME*",
                                        /* a program's string, or other quotes */
                                        "*\"*", "*('*", "r'*", "«*", "„*",
                                        /* a regular expression, a drive, or a tilde that is none */
                                        "^*", "*$", "*(*|*)*", "[A-Z]:[\\\\/]*", "～*"};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        if (fnmatch(forms[i], value, 0) == 0)
            return true;
    return false;
}

const char *secret_paths_parse(Policy *policy, const char *key, const char *value, Error *error)
{
    Arena *arena = &policy->arena;
    const char *path = text_starts(value, "~\\") ? value : expect_path(policy, arena, value, error);
    if (!path)
        return NULL;
    if (is_foreign(value) || text_equal(path, ".") || path_climbs(path)) {
        error_set(error,
                  "%s cannot be \"%s\"; write one glob a line, such as path = ~/vault/*.json, with "
                  "*, ?, [...] and ** and with no list or variable",
                  key, value);
        return NULL;
    }
    if (value[0] == '~')
        return arena_strdup(arena, value);
    /* Given as ./~ or c$/, it must mean the same when it is read again. */
    if (text_ends(path, "$"))
        path = arena_printf(arena, "%s/", path);
    bool needs_start = strchr("~$![", path[0]) || (path[0] != '/' && is_foreign(path));
    return needs_start ? path_join(arena, "**", path) : path;
}

static const char *escaped(Arena *arena, const char *text, const char *signs)
{
    AUTO_BUF Buf out = {0};
    for (; *text; text++) {
        if (strchr(signs, *text))
            buf_add_char(&out, '\\');
        buf_add_char(&out, *text);
    }
    return arena_strdup(arena, buf_text(&out));
}

static const char *literal(Arena *arena, const char *path)
{
    return escaped(arena, path, "\\*?[");
}

const char *secret_paths_glob(const Policy *policy, Arena *arena, const char *entry)
{
    return path_within(entry, "~")
               ? places_absolute(arena, literal(arena, policy->places.home), entry)
               : path_normal(arena, entry);
}

/* Here `**` is one folder deep. */
static Strings matches_of(Arena *arena, const char *pattern)
{
    Strings paths = {0};
    glob_t found = {0};
    if (pattern[0] == '/' && glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && i < MOST_LOOKED_AT; i++)
            VEC_PUSH(arena, &paths, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static const char *unwrapped(Arena *arena, const char *word)
{
    static const char *const pairs[] = {"\"\"", "''", "``", "<>", "()", "[]"};
    size_t size = strlen(word);
    for (size_t i = 0; size > 2 && i < ARRAY_LEN(pairs); i++)
        if (word[0] == pairs[i][0] && word[size - 1] == pairs[i][1])
            return arena_copy(arena, word + 1, size - 2);
    return word;
}

Strings secret_paths_readings(const Policy *policy, Arena *arena, const char *value)
{
    Strings readings = {0};
    if (unwrapped(arena, value) == value && !strpbrk(value, SECRET_PATHS_SEPARATORS))
        return readings;
    if (matches_of(arena, secret_paths_glob(policy, arena, value)).len)
        return readings;
    const char *list = unwrapped(arena, text_until(arena, value, "#"));
    Strings items = text_words(arena, list, ";:|");
    VEC_EACH (item, &items) {
        Strings words = text_words(arena, *item, " \t");
        if (words.len > 1)
            VEC_PUSH(arena, &words, text_join_all(arena, &words, " "));
        VEC_EACH (word, &words)
            if (!names_nothing(unwrapped(arena, *word)))
                VEC_PUSH(arena, &readings, unwrapped(arena, *word));
    }
    return readings;
}

/* A history is often a link to /dev/null, and no link makes a secret of the whole home. */
static void add_real(const Policy *policy, Arena *arena, Strings *globs, const char *path,
                     bool folders)
{
    AUTO_ARENA Arena scratch = {0};
    struct stat info;
    const char *real = file_real_path(&scratch, path);
    if (real && !secrets_is_path(real, globs) && stat(real, &info) == 0 &&
        (S_ISREG(info.st_mode) ||
         (folders && S_ISDIR(info.st_mode) && !path_within(policy->real_home, real))))
        strings_add_once(arena, globs, literal(arena, real));
}

/* Where a secret leads, and the files that the links in it lead to. */
static void add_linked(const Policy *policy, Arena *arena, Strings *globs, const char *path)
{
    AUTO_ARENA Arena scratch = {0};
    add_real(policy, arena, globs, path, true);
    AUTO_FOLDER DIR *folder = folder_has(path, "pyvenv.cfg") ? NULL : opendir(path);
    size_t seen = 0;
    for (const struct dirent *entry; seen++ < MOST_LOOKED_AT && (entry = folder_next(folder));)
        if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN)
            add_real(policy, arena, globs, path_join(&scratch, path, entry->d_name), false);
}

Strings policy_secret_globs(const Policy *policy, Arena *arena, const char *entry)
{
    /* As a glob; with brackets and backslashes as parts of a name; as Windows writes a path; with
     * **.json for any depth. */
    const char *const spellings[] = {
        entry, escaped(arena, entry, "["), escaped(arena, entry, "\\["),
        text_replace(arena, bytes_of(entry), bytes_of("\\"), "/").data,
        text_replace(arena, bytes_of(entry), bytes_of("**."), "**/*.").data};
    Strings globs = {0};
    for (size_t i = 0; i < ARRAY_LEN(spellings); i++)
        if (!i || !names_nothing(spellings[i]))
            strings_add_once(arena, &globs, secret_paths_glob(policy, arena, spellings[i]));
    for (size_t i = 0, count = globs.len; i < count; i++) {
        const char *glob = globs.items[i], *rest;
        if (glob[0] != '/')
            continue;
        const char *real = link_resolve(arena, secrets_glob_top(arena, glob, &rest));
        if (!text_equal(real, "/dev/null"))
            strings_add_once(
                arena, &globs,
                path_normal(arena, arena_printf(arena, "%s/%s", literal(arena, real), rest)));
        Strings paths = matches_of(arena, glob);
        VEC_EACH (path, &paths)
            add_linked(policy, arena, &globs, *path);
    }
    return globs;
}

/* The built-in places that begin with `start`, as they are under `base`. Most do not exist, and one
 * listing is quicker than asking for each. */
static void add_places_in(Policy *policy, const char *start, const char *base)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_FOLDER DIR *folder = opendir(base);
    Map names = {0};
    for (const struct dirent *entry; names.len < MOST_LOOKED_AT && (entry = folder_next(folder));)
        map_add(&arena, &names, arena_bytes(&arena, bytes_of(entry->d_name)));
    bool listed = folder && names.len < MOST_LOOKED_AT;
    Strings places = secrets_places(&arena);
    VEC_EACH (place, &places) {
        if (**place == '/' || !text_starts(*place, start))
            continue;
        const char *name = *place + strlen(start);
        if (listed && !map_get(&names, (Bytes){name, strcspn(name, "/")}))
            continue;
        const char *path = path_join(&arena, base, name);
        if (access(path, F_OK) == 0)
            add_linked(policy, &policy->arena, &policy->secret_paths, path);
    }
}

/* ~/.netrc may be a link into a folder of dotfiles, and ~/.config may be kept elsewhere. */
static void add_moved_places(Policy *policy)
{
    AUTO_ARENA Arena arena = {0};
    const Places *own = &policy->places;
    const char *const moved[][2] = {{".config/", path_folder(&arena, own->config)},
                                    {".local/share/", path_folder(&arena, own->data)}};
    add_places_in(policy, "", own->home);
    for (size_t i = 0; i < ARRAY_LEN(moved); i++)
        if (!text_equal(moved[i][1],
                        path_normal(&arena, path_join(&arena, own->home, moved[i][0]))))
            add_places_in(policy, moved[i][0], moved[i][1]);
}

void secret_paths_resolve(Policy *policy)
{
    VEC_EACH (entry, &policy->secret_entries) {
        Strings globs = policy_secret_globs(policy, &policy->arena, *entry);
        strings_add_all(&policy->arena, &policy->secret_globs, &globs);
    }
    strings_add_all(&policy->arena, &policy->secret_paths, &policy->secret_globs);
    add_moved_places(policy);
}
