#include "engine/run/hidden.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/secrets/secrets.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 500000 };

typedef struct {
    Arena *arena;
    const Policy *policy;
    Strings *found;
    size_t entries;
    const char *too_large;
} Search;

/* A history is often a link to /dev/null, and a virtual environment may be called .env. */
static void take(Search *search, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    if (stat(path, &info) != 0 || text_starts(path, "/proc/"))
        return;
    bool is_folder = S_ISDIR(info.st_mode);
    /* An owner can change the mode that closes it. */
    bool in_reach = info.st_uid == geteuid() || access(path, is_folder ? X_OK : R_OK) == 0;
    if (!in_reach || (is_folder ? folder_has(path, "pyvenv.cfg") : !S_ISREG(info.st_mode)))
        return;
    const char *real = file_real_path(&arena, path);
    if (!real || path_within_any(real, search->found))
        return;
    VEC_PUSH(search->arena, search->found, arena_strdup(search->arena, real));
    /* What it holds may be links to keys that are kept elsewhere. */
    AUTO_FOLDER DIR *folder = is_folder ? opendir(path) : NULL;
    FOLDER_EACH (entry, folder)
        if (entry->d_type == DT_LNK)
            take(search, path_join(&arena, path, entry->d_name));
}

/* Installed packages are full of sample keys, and a package manager must be able to remove them. */
static bool is_worth_entering(const char *name)
{
    static const char *const skipped[] = {"node_modules", "site-packages", "dist-packages",
                                          ".git",         ".cache",        "__pycache__"};
    for (size_t at = 0; at < ARRAY_LEN(skipped); at++)
        if (text_equal(name, skipped[at]))
            return false;
    return true;
}

static void look_in(Search *search, const char *folder, int depth)
{
    AUTO_FOLDER DIR *listing = depth > 0 ? opendir(folder) : NULL;
    for (const struct dirent *entry; !search->too_large && (entry = folder_next(listing));) {
        AUTO_FREE char *path = mem_printf("%s/%s", folder[1] ? folder : "", entry->d_name);
        struct stat info;
        if (++search->entries > MOST_ENTRIES)
            search->too_large = "";
        else if (secrets_is_path(path, &search->policy->secret_paths))
            take(search, path);
        else if ((entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN &&
                                              lstat(path, &info) == 0 && S_ISDIR(info.st_mode))) &&
                 is_worth_entering(entry->d_name) && !text_equal(path, "/proc") &&
                 !text_equal(path, "/sys"))
            look_in(search, path, depth - 1);
    }
}

static void search_from(Search *search, const char *folder, int depth)
{
    search->entries = 0;
    if (search->too_large)
        return;
    look_in(search, folder, depth);
    if (search->too_large)
        search->too_large = folder;
}

/* A home that is kept in git is no project. */
static const char *working_tree(Arena *arena, const char *folder, const char *home)
{
    for (const char *top = folder; !path_within(home, top); top = path_folder(arena, top))
        if (folder_has(top, ".git"))
            return top;
    return folder;
}

static void search_glob(Search *search, const char *glob)
{
    size_t plain = strcspn(glob, "*?[");
    if (!glob[plain])
        take(search, glob);
    else
        search_from(search, path_folder(search->arena, arena_copy(search->arena, glob, plain + 1)),
                    HIDDEN_WHOLE);
}

static const char *real_home(Arena *arena, const Policy *policy)
{
    const char *home = file_real_path(arena, policy->places.home);
    return home ? home : "/";
}

static bool conclude(Search *search, Error *error)
{
    strings_sort(search->found);
    return !search->too_large ||
           error_set(error, "%s holds more than %d files, too many to search for secrets",
                     search->too_large, MOST_ENTRIES);
}

bool hidden_find_known(Arena *arena, const Policy *policy, Strings *found, Error *error)
{
    Search search = {arena, policy, found};
    const char *home = real_home(arena, policy),
               *config = path_folder(arena, policy->places.config),
               *data = path_folder(arena, policy->places.data);
    Strings places = secrets_places(arena);
    VEC_EACH (place, &places) {
        take(&search, path_join(arena, home, *place));
        if (text_starts(*place, ".config/"))
            take(&search, path_join(arena, config, *place + strlen(".config/")));
        if (text_starts(*place, ".local/share/"))
            take(&search, path_join(arena, data, *place + strlen(".local/share/")));
    }
    search_from(&search, "/etc/ssh", 1);
    VEC_EACH (glob, &policy->secret_paths)
        if (**glob == '/')
            search_glob(&search, *glob);
    return conclude(&search, error);
}

bool hidden_find_under(Arena *arena, const Policy *policy, const char *folder, int depth,
                       Strings *found, Error *error)
{
    Search search = {arena, policy, found};
    if (secrets_is_path(folder, &policy->secret_paths))
        take(&search, folder);
    else
        search_from(&search, folder, depth);
    return conclude(&search, error);
}

bool hidden_find(Arena *arena, const Policy *policy, const char *folder, const Strings *writable,
                 Strings *found, Error *error)
{
    const char *home = real_home(arena, policy), *tree = working_tree(arena, folder, home);
    Search search = {arena, policy, found};
    bool ok = hidden_find_known(arena, policy, found, error);
    search_from(&search, home, HIDDEN_NEAR);
    search_from(&search, tree, path_within(home, tree) ? HIDDEN_NEAR : HIDDEN_WHOLE);
    ok = ok && conclude(&search, error);
    VEC_EACH (path, writable)
        ok = ok && hidden_find_under(arena, policy, *path, HIDDEN_NEAR, found, error);
    return ok || error_set(error, "%s; start in a smaller folder, or leave out --hide-secrets",
                           error->message);
}

/* An agent's socket lends the use of keys, and a URL may hold a password under any name. */
bool hidden_is_variable(const char *entry)
{
    AUTO_ARENA Arena arena = {0};
    const char *name = arena_copy(&arena, entry, strcspn(entry, "="));
    return text_equal(name, "SSH_AUTH_SOCK") || text_equal(name, "GPG_AGENT_INFO") ||
           secrets_is_name(name) || secrets_find(&arena, bytes_of(entry)).len;
}
