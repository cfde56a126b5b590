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

static int open_beneath(int folder, const char *path, uint64_t flags)
{
    return file_open_resolving(folder, path, O_PATH | flags,
                               RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS);
}

bool root_fail(RootFile *file, const char *fault, const char *advice)
{
    file->fault = fault;
    file->advice = advice;
    return false;
}

static bool refuse(RootFile *file, const char *fault, const char *advice)
{
    file->refused = true;
    return root_fail(file, fault, advice);
}

static bool refuse_escape(RootFile *file)
{
    return refuse(file, "path escapes sandbox",
                  "Give a path from the root that stays inside it. A link is followed only if it "
                  "is relative and stays inside too.");
}

static bool fail_by_errno(RootFile *file, int cause)
{
    return cause == EXDEV
               ? refuse_escape(file)
               : root_fail(file, strerror(cause),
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
        if (text_is_among(base, "bin lib lib64") &&
            (folder_has(folder, "pyvenv.cfg") || folder_has(folder, "conda-meta")))
            return true;
    }
    return false;
}

static bool refuse_secret(RootFile *file)
{
    return refuse(file, "secret file is closed",
                  "It may hold credentials. Work without it, or ask the user for what you need "
                  "to know.");
}

static bool is_open(Arena *arena, const Root *root, const Policy *policy, const char *path,
                    RootUse use, RootFile *file)
{
    static const char *const ask = "Ask the user to make this change.";
    OwnFiles guard = own_files_make(arena, policy);
    if (own_files_holds(&guard, path) && !places_in_workspace(root->path))
        return refuse(file, "CageCheck's own file is closed",
                      "Only a person reads or changes the policy and the record.");
    if (secrets_is_path(path, &policy->secret_paths) || is_git_config(path))
        return refuse_secret(file);
    if (use == ROOT_READ)
        return true;
    if (runs_later_matches(path) || strcasestr(arena_printf(arena, "%s/", path), "/.git/"))
        return refuse(file, "file that runs later is closed to writing", ask);
    return !is_interpreter(arena, root, path) ||
           refuse(file, "Python's environment is closed to writing", ask);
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
static bool is_no_alias(Arena *arena, const Root *root, const Policy *policy, RootFile *file)
{
    AUTO_ERROR Error error = {0};
    Strings secrets = {0};
    bool shared = file->fd >= 0 && S_ISREG(file->info.st_mode) && file->info.st_nlink > 1;
    if (!secret_files_find_under(arena, policy, root->path, SECRET_FILES_WHOLE, &secrets, &error) ||
        (shared && !secret_files_find_known(arena, policy, &secrets, &error)))
        return refuse(file, "the root could not be searched for secrets",
                      arena_printf(arena, "Tell the user: %s.", error.message));
    VEC_EACH (secret, &secrets)
        if (path_within(file->real, *secret) || (shared && holds_file(*secret, &file->info)))
            return refuse_secret(file);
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
static bool find_new(Arena *arena, const Root *root, const char *path, RootFile *file)
{
    const char *rest = NULL;
    for (; !text_equal(path, "."); path = path_folder(arena, path)) {
        const char *base = path_base(path);
        if (text_equal(base, "..") || (!rest && (!*base || text_equal(base, "."))))
            break;
        rest = rest ? arena_printf(arena, "%s/%s", base, rest) : base;
        AUTO_CLOSE int folder = open_beneath(root->fd, path_folder(arena, path), O_DIRECTORY);
        if (folder < 0 && errno == ENOENT)
            continue;
        const char *real = folder < 0 ? NULL : fd_real_path(arena, folder);
        if (!real)
            return fail_by_errno(file, errno);
        struct stat link;
        if (fstatat(folder, base, &link, AT_SYMLINK_NOFOLLOW) == 0)
            return root_fail(file, "link leads nowhere", "Write to the path that it names.");
        file->real = path_normal(arena, path_join(arena, real, rest));
        return true;
    }
    return fail_by_errno(file, ENOENT);
}

static bool find_old(Arena *arena, RootFile *file)
{
    /* The path of a file that was removed in between has a suffix that no rule would match. */
    file->real = fd_real_path(arena, file->fd);
    struct stat named;
    if (!file->real || fstat(file->fd, &file->info) < 0 || lstat(file->real, &named) < 0)
        return fail_by_errno(file, file->real ? errno : ENAMETOOLONG);
    return true;
}

bool root_find(Arena *arena, const Root *root, const Policy *policy, const char *path, RootUse use,
               RootFile *file)
{
    path = from_root(root, path);
    *file = (RootFile){.fd = open_beneath(root->fd, path, 0)};
    int cause = file->fd < 0 ? errno : 0;
    if (cause == ENAMETOOLONG)
        return fail_by_errno(file, cause);
    if (cause == EXDEV || (cause && path_climbs(path_normal(arena, path))))
        return refuse_escape(file);
    if (!is_open(arena, root, policy, path_normal(arena, path_join(arena, root->path, path)), use,
                 file))
        return false;
    if (cause && (cause != ENOENT || use == ROOT_READ))
        return fail_by_errno(file, cause);
    if (!(cause ? find_new(arena, root, path, file) : find_old(arena, file)))
        return false;
    if (!path_within(file->real, root->path))
        return root_fail(file, "the root was moved", "Ask the user to start the server again.");
    file->name = from_root(root, file->real);
    return is_open(arena, root, policy, file->real, use, file) &&
           is_no_alias(arena, root, policy, file);
}

int root_file_open(const RootFile *file, int flags)
{
    AUTO_ARENA Arena arena = {0};
    return open(fd_path(&arena, file->fd), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

void root_file_close(RootFile *file)
{
    fd_close(&file->fd);
}
