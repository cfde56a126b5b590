#include "app/root.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/own_files.h"
#include "engine/policy/runs_later.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <unistd.h>

bool root_open(Arena *arena, const char *path, Root *root, Error *error)
{
    *root = (Root){.alias = places_absolute(arena, places_find(arena).home, path)};
    root->fd = open(path[0] == '~' ? root->alias : path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root->fd >= 0 && (root->path = fd_real_path(arena, root->fd)))
        return true;
    fd_close(&root->fd);
    return error_advise(error, REMEDY_ROOT, "cannot use '%s' as the root: %m; name a folder", path);
}

static int open_beneath(int folder, const char *path, uint64_t flags, uint64_t resolve)
{
    return file_open_resolving(folder, path, O_PATH | flags,
                               RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS | resolve);
}

static bool fail(Spot *spot, const char *fault, const char *advice)
{
    spot->fault = fault;
    spot->advice = advice;
    return false;
}

static bool refuse(Spot *spot, const char *fault, const char *advice)
{
    spot->refused = true;
    return fail(spot, fault, advice);
}

static bool refuse_escape(Spot *spot)
{
    return refuse(spot, "path escapes sandbox",
                  "Give a path from the root that stays inside it. A link is followed only if it "
                  "is relative and stays inside too.");
}

static bool fail_by_errno(Spot *spot, int cause)
{
    return cause == EXDEV ? refuse_escape(spot)
                          : fail(spot, strerror(cause),
                                 cause == ENOENT ? "list_dir shows what a folder holds." : NULL);
}

/* A remote's address may hold a token. */
static bool is_git_config(const char *path)
{
    const char *base = path_base(path);
    return text_equal(base, ".gitconfig") ||
           ((text_equal(base, "config") || text_starts(base, "config.")) &&
            (strcasestr(path, ".git/") || text_ends(path, "/.config/git/config")));
}

/* What a check's interpreter is made of, some of which runs before the walls stand. */
static bool is_interpreter(Arena *arena, const Root *root, const char *path)
{
    if (text_equal(path_base(path), "pyvenv.cfg") || text_ends(path, "._pth") ||
        text_equal(path, root->python))
        return true;
    for (; !text_equal(path, "/"); path = path_folder(arena, path)) {
        const char *base = path_base(path), *folder = path_folder(arena, path);
        if ((text_equal(base, "bin") || text_equal(base, "lib") || text_equal(base, "lib64")) &&
            (folder_has(folder, "pyvenv.cfg") || folder_has(folder, "conda-meta")))
            return true;
    }
    return false;
}

static bool refuse_secret(Spot *spot)
{
    return refuse(spot, "secret file is closed",
                  "It may hold credentials. Work without it, or ask the user for what you need "
                  "to know.");
}

static bool is_open(Arena *arena, const Root *root, const Policy *policy, const char *path,
                    RootUse use, Spot *spot)
{
    static const char *const ask = "Ask the user to make this change.";
    OwnFiles guard = own_files_make(arena, policy);
    if (own_files_holds(&guard, path) && !places_in_workspace(root->path))
        return refuse(spot, "CageCheck's own file is closed",
                      "Only a person reads or changes the policy and the record.");
    if (secrets_is_path(path, &policy->secret_paths) || is_git_config(path))
        return refuse_secret(spot);
    if (use == ROOT_READ)
        return true;
    if (runs_later_matches(path) || strcasestr(arena_printf(arena, "%s/", path), "/.git/"))
        return refuse(spot, "file that runs later is closed to writing", ask);
    return !is_interpreter(arena, root, path) ||
           refuse(spot, "Python's environment is closed to writing", ask);
}

/* Whether the path is that file, or a folder that has it as an entry. */
static bool holds_file(const char *path, const struct stat *file)
{
    struct stat info;
    if (stat(path, &info) != 0 || info.st_dev != file->st_dev)
        return false;
    AUTO_FOLDER DIR *folder = S_ISDIR(info.st_mode) ? opendir(path) : NULL;
    FOLDER_EACH (entry, folder)
        if (entry->d_ino == file->st_ino)
            return true;
    return info.st_ino == file->st_ino;
}

/* A link named .env makes a secret of what it leads to, and a hard link is the same file. */
static bool is_no_alias(Arena *arena, const Root *root, const Policy *policy, Spot *spot)
{
    AUTO_ERROR Error error = {0};
    Strings secrets = {0};
    bool shared = spot->fd >= 0 && S_ISREG(spot->info.st_mode) && spot->info.st_nlink > 1;
    if (!secret_files_find_under(arena, policy, root->path, SECRET_FILES_WHOLE, &secrets, &error) ||
        (shared && !secret_files_find_known(arena, policy, &secrets, &error)))
        return refuse(spot, "the root could not be searched for secrets",
                      arena_printf(arena, "Tell the user: %s.", error.message));
    VEC_EACH (secret, &secrets)
        if (path_within(spot->real, *secret) || (shared && holds_file(*secret, &spot->info)))
            return refuse_secret(spot);
    return true;
}

static const char *from_root(const Root *root, const char *path)
{
    const char *const starts[] = {root->path, root->alias};
    for (size_t at = 0; at < ARRAY_LEN(starts); at++) {
        size_t size = text_equal(starts[at], "/") ? 0 : strlen(starts[at]);
        if (path[0] == '/' && strncmp(path, starts[at], size) == 0 &&
            (path[size] == '/' || !path[size])) {
            path += size + strspn(path + size, "/");
            break;
        }
    }
    return *path ? path : ".";
}

/* Finds the last folder on the way that exists. What follows it must be plain names. */
static bool find_new(Arena *arena, const Root *root, const char *path, Spot *spot)
{
    const char *rest = NULL;
    for (; !text_equal(path, "."); path = path_folder(arena, path)) {
        const char *base = path_base(path);
        if (text_equal(base, "..") || (!rest && (!*base || text_equal(base, "."))))
            break;
        rest = rest ? arena_printf(arena, "%s/%s", base, rest) : base;
        AUTO_CLOSE int folder = open_beneath(root->fd, path_folder(arena, path), O_DIRECTORY, 0);
        if (folder < 0 && errno == ENOENT)
            continue;
        const char *real = folder < 0 ? NULL : fd_real_path(arena, folder);
        if (!real)
            return fail_by_errno(spot, errno);
        struct stat link;
        if (fstatat(folder, base, &link, AT_SYMLINK_NOFOLLOW) == 0)
            return fail(spot, "link leads nowhere", "Write to the path that it names.");
        spot->real = path_normal(arena, path_join(arena, real, rest));
        return true;
    }
    return fail_by_errno(spot, ENOENT);
}

static bool find_old(Arena *arena, Spot *spot)
{
    /* The path of a file that was removed in between has a suffix that no rule would match. */
    spot->real = fd_real_path(arena, spot->fd);
    struct stat named;
    if (!spot->real || fstat(spot->fd, &spot->info) < 0 || lstat(spot->real, &named) < 0)
        return fail_by_errno(spot, spot->real ? errno : ENAMETOOLONG);
    return true;
}

bool root_find(Arena *arena, const Root *root, const Policy *policy, const char *path, RootUse use,
               Spot *spot)
{
    path = from_root(root, path);
    *spot = (Spot){.fd = open_beneath(root->fd, path, 0, 0)};
    int cause = spot->fd < 0 ? errno : 0;
    if (cause == ENAMETOOLONG)
        return fail_by_errno(spot, cause);
    if (cause == EXDEV || (cause && path_climbs(path_normal(arena, path))))
        return refuse_escape(spot);
    if (!is_open(arena, root, policy, path_normal(arena, path_join(arena, root->path, path)), use,
                 spot))
        return false;
    if (cause && (cause != ENOENT || use == ROOT_READ))
        return fail_by_errno(spot, cause);
    if (!(cause ? find_new(arena, root, path, spot) : find_old(arena, spot)))
        return false;
    if (!path_within(spot->real, root->path))
        return fail(spot, "the root was moved", "Ask the user to start the server again.");
    spot->name = from_root(root, spot->real);
    return is_open(arena, root, policy, spot->real, use, spot) &&
           is_no_alias(arena, root, policy, spot);
}

int spot_open(const Spot *spot, int flags)
{
    AUTO_ARENA Arena arena = {0};
    return open(fd_path(&arena, spot->fd), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

int root_make_folder(const Root *root, const Spot *spot)
{
    AUTO_ARENA Arena arena = {0};
    int folder = open_beneath(root->fd, ".", O_DIRECTORY, 0);
    char *rest = path_folder(&arena, spot->name);
    for (const char *part; folder >= 0 && (part = strsep(&rest, "/"));) {
        AUTO_CLOSE int parent = folder;
        folder = mkdirat(parent, part, ACCESSPERMS) == 0 || errno == EEXIST
                     ? open_beneath(parent, part, O_DIRECTORY, RESOLVE_NO_SYMLINKS)
                     : -1;
    }
    return folder;
}

void spot_close(Spot *spot)
{
    fd_close(&spot->fd);
}
