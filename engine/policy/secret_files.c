#include "engine/policy/secret_files.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/samples.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 500000 };

typedef struct {
    Arena *arena;
    const Policy *policy;
    Strings *found;
    const char *top; /* of the present walk */
    size_t entries;
    const char *failed; /* the folder that could not be searched, or NULL */
    int cause;          /* errno, or 0 if it holds too much */
} SecretSearch;

/* What this user cannot list is left to secret_files_is_met. */
static void note_failure(SecretSearch *search, const char *path)
{
    if (errno && !folder_is_unreachable(errno) && errno != EPERM && errno != ENOTCONN &&
        !search->failed) {
        search->cause = errno;
        search->failed = arena_strdup(search->arena, path);
    }
}

/* A history is often a link to /dev/null, and a virtual environment may be called .env. */
static void take(SecretSearch *search, const char *path)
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
    if (!real)
        note_failure(search, path);
    if (!real || path_within_any(real, search->found))
        return;
    VEC_PUSH(search->arena, search->found, arena_strdup(search->arena, real));
    /* What it holds may be links to keys that are kept elsewhere. */
    AUTO_FOLDER DIR *folder = is_folder ? opendir(path) : NULL;
    FOLDER_EACH (entry, folder)
        if (entry->d_type == DT_LNK)
            take(search, path_join(&arena, path, entry->d_name));
    if (is_folder)
        note_failure(search, path);
}

/* Installed packages are full of sample keys, and a package manager must be able to remove them. */
static bool is_worth_entering(const char *name)
{
    return !text_is_among(name, "node_modules site-packages dist-packages .git .cache __pycache__");
}

static void look_in(SecretSearch *search, const char *folder, int depth)
{
    if (!depth || path_within(folder, "/proc") || path_within(folder, "/sys"))
        return;
    AUTO_FOLDER DIR *listing = opendir(folder);
    for (const struct dirent *entry; !search->failed && (entry = folder_next(listing));) {
        AUTO_ARENA Arena arena = {0};
        const char *path = path_join(&arena, folder, entry->d_name);
        struct stat info;
        if (++search->entries > MOST_ENTRIES)
            search->failed = search->top;
        else if (secrets_is_path(path, &search->policy->secret_paths))
            take(search, path);
        else if ((entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN &&
                                              lstat(path, &info) == 0 && S_ISDIR(info.st_mode))) &&
                 is_worth_entering(entry->d_name))
            look_in(search, path, depth - 1);
    }
    note_failure(search, folder);
}

static void search_from(SecretSearch *search, const char *folder, int depth)
{
    search->entries = 0;
    search->top = folder;
    if (!search->failed)
        look_in(search, folder, depth);
}

/* A home that is kept in git is no project. */
static const char *working_tree(Arena *arena, const char *folder, const char *home)
{
    for (const char *top = folder; !path_within(home, top); top = path_folder(arena, top))
        if (folder_has(top, ".git"))
            return top;
    return folder;
}

static void search_glob(SecretSearch *search, const char *glob)
{
    const char *rest, *top = secrets_glob_top(search->arena, glob, &rest);
    if (*rest)
        search_from(search, top, SECRET_FILES_WHOLE);
    else
        take(search, top);
}

static bool conclude(SecretSearch *search, Error *error)
{
    strings_sort(search->found);
    errno = search->cause;
    if (errno)
        return error_set(error, "cannot search %s for secrets: %m", search->failed);
    return !search->failed ||
           error_set(error, "%s holds more than %d files, too many to search for secrets",
                     search->failed, MOST_ENTRIES);
}

bool secret_files_find_known(Arena *arena, const Policy *policy, Strings *found, Error *error)
{
    SecretSearch search = {arena, policy, found};
    const char *home = policy->real_home, *config = path_folder(arena, policy->places.config),
               *data = path_folder(arena, policy->places.data);
    Strings places = secrets_places(arena);
    VEC_EACH (place, &places) {
        const char *usual = path_join(arena, home, *place), *moved = usual;
        if (text_starts(*place, ".config/"))
            moved = path_join(arena, config, *place + strlen(".config/"));
        if (text_starts(*place, ".local/share/"))
            moved = path_join(arena, data, *place + strlen(".local/share/"));
        take(&search, usual);
        if (!text_equal(moved, usual))
            take(&search, moved);
    }
    search_from(&search, "/etc/ssh", 1);
    VEC_EACH (glob, &policy->secret_paths)
        if (**glob == '/')
            search_glob(&search, *glob);
    return conclude(&search, error);
}

bool secret_files_find_under(Arena *arena, const Policy *policy, const char *folder, int depth,
                             Strings *found, Error *error)
{
    SecretSearch search = {arena, policy, found};
    if (secrets_is_path(folder, &policy->secret_paths))
        take(&search, folder);
    else
        search_from(&search, folder, depth);
    return conclude(&search, error);
}

bool secret_files_find(Arena *arena, const Policy *policy, const char *folder,
                       const Strings *writable, Strings *found, Strings *samples, Error *error)
{
    const char *home = policy->real_home, *tree = working_tree(arena, folder, home);
    SecretSearch search = {arena, policy, found};
    bool ok = secret_files_find_known(arena, policy, found, error);
    search_from(&search, home, SECRET_FILES_NEAR);
    search_from(&search, tree, path_within(home, tree) ? SECRET_FILES_NEAR : SECRET_FILES_WHOLE);
    ok = ok && conclude(&search, error);
    VEC_EACH (path, writable)
        ok = ok && secret_files_find_under(arena, policy, *path, SECRET_FILES_NEAR, found, error);
    if (!ok)
        return error_advise(error, REMEDY_WITH_SECRETS,
                            "%s; start in another folder, or leave secrets in its reach",
                            error->message);
    const char *git_settings[] = {path_join(arena, tree, ".git/config"),
                                  path_join(arena, home, ".gitconfig"),
                                  path_join(arena, home, ".config/git/config")};
    for (size_t at = 0; at < ARRAY_LEN(git_settings); at++)
        if (samples_git_settings(arena, git_settings[at]))
            take(&search, git_settings[at]);
    take(&search, path_join(arena, policy->places.data, "rehearsals"));
    Strings all = *found;
    *samples = samples_committed(arena, tree, found);
    found->len = 0;
    VEC_EACH (path, &all)
        if (secrets_matches(*path, &policy->secret_globs) ||
            !(strings_contain(samples, *path) || samples_is_plain_settings(*path)))
            found->items[found->len++] = *path;
    return true;
}

/* Installed software is not searched, and brings sample keys. */
bool secret_files_is_installed(const char *path)
{
    static const char *const stores[] = {
        "/pkg/mod/", "/.cargo/registry/", "/.cargo/git/", "/.rustup/",
        "/vendor/",  "/.m2/repository/",  "/gems/",       NULL};
    AUTO_ARENA Arena arena = {0};
    Strings parts = text_words(&arena, path, "/");
    VEC_EACH (part, &parts)
        if (!is_worth_entering(*part))
            return true;
    return !parts.len || text_has_any(path, stores) ||
           text_is_among(parts.items[0], "usr nix gnu snap proc sys");
}

bool secret_files_is_installed_in(const Strings *folders, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    VEC_EACH (folder, folders)
        if (path_within(path, *folder) &&
            !secret_files_is_installed(arena_printf(&arena, ".%s", path + strlen(*folder))))
            return false;
    return secret_files_is_installed(path);
}

static bool is_born_since(int handle, const struct timespec *moment)
{
    struct statx info = {0};
    (void)statx(handle, "", AT_EMPTY_PATH, STATX_BTIME | STATX_CTIME, &info);
    struct statx_timestamp birth = info.stx_mask & STATX_BTIME ? info.stx_btime : info.stx_ctime;
    return clock_compare((struct timespec){birth.tv_sec, birth.tv_nsec}, *moment) >= 0;
}

bool secret_files_is_met(const Policy *policy, const char *path, int handle,
                         const struct timespec *own_since)
{
    AUTO_ARENA Arena arena = {0};
    return secrets_is_path(path, &policy->secret_paths) &&
           !(own_since && is_born_since(handle, own_since)) &&
           (secrets_matches(path, &policy->secret_globs) ||
            !(secret_files_is_installed(path) || samples_is_plain_settings(path) ||
              samples_is_named_so(path, path_folder(&arena, path_folder(&arena, path)))));
}
