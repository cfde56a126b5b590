#include "engine/cage/scratch.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEEPEST = 128, FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static const struct dirent *next_entry(DIR *folder)
{
    const struct dirent *entry = readdir(folder);
    while (entry && (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")))
        entry = readdir(folder);
    return entry;
}

/* The snippet may have taken our rights to a folder away, to hide or keep what is in it. This
 * takes back the `needed` ones, and gives the mode that it had. */
static DIR *open_folder(int parent, const char *name, mode_t needed, mode_t *mode)
{
    AUTO_CLOSE int handle = openat(parent, name, FOLDER_FLAGS | O_PATH);
    struct stat info;
    if (handle < 0 || fstat(handle, &info) < 0)
        return NULL;
    AUTO_FREE char *path = mem_printf("/proc/self/fd/%d", handle);
    *mode = info.st_mode & ALLPERMS;
    if ((*mode & needed) != needed)
        (void)chmod(path, *mode | needed);
    return opendir(path);
}

/* What lies too deep is moved up to `top`. Returns whether anything was. */
static bool empty_folder(int top, int parent, const char *name, int depth)
{
    mode_t mode;
    DIR *folder = open_folder(parent, name, S_IRWXU, &mode);
    if (!folder)
        return false;
    bool moved = false;
    if (depth > DEEPEST) {
        AUTO_ARENA Arena arena = {0};
        moved = renameat(parent, name, top, digest_random_id(&arena)) == 0;
    }
    for (const struct dirent *entry; depth <= DEEPEST && (entry = next_entry(folder));) {
        if (unlinkat(dirfd(folder), entry->d_name, 0) == 0 ||
            unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR) == 0)
            continue;
        moved |= empty_folder(top, dirfd(folder), entry->d_name, depth + 1);
        (void)unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    }
    closedir(folder);
    return moved;
}

static void remove_run(int run, int parent, const char *name)
{
    while (empty_folder(run, parent, name, 0))
        continue;
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

static void sweep(const char *base)
{
    DIR *folder = opendir(base);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = next_entry(folder));) {
        AUTO_CLOSE int run = openat(dirfd(folder), entry->d_name, FOLDER_FLAGS);
        if (run >= 0 && flock(run, LOCK_EX | LOCK_NB) == 0)
            remove_run(run, dirfd(folder), entry->d_name);
    }
    closedir(folder);
}

const char *scratch_base(Arena *arena, Error *error)
{
    const char *temp = getenv("TMPDIR");
    temp = temp && temp[0] == '/' ? temp : "/tmp";
    const char *real = file_real_path(arena, temp);
    const char *base =
        path_join(arena, real ? real : temp, arena_printf(arena, "cagecheck-%u", geteuid()));
    struct stat info;
    if ((mkdir(base, 0700) < 0 && errno != EEXIST) || lstat(base, &info) < 0)
        error_set(
            error,
            "cannot make a scratch folder in %s: %m; set TMPDIR to a folder that you can write",
            temp);
    else if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() ||
             (info.st_mode & (S_IRWXG | S_IRWXO)))
        error_set(error,
                  "%s is not a private folder of yours; remove it, or set TMPDIR to another folder",
                  base);
    else
        return base;
    return NULL;
}

/* Another run's sweep can take a new folder before it is locked. */
static bool make_root(Arena *arena, Scratch *scratch, Error *error)
{
    enum { TRIES = 100 };
    for (int tries = 0; tries < TRIES; tries++) {
        scratch->root = path_join(arena, scratch->base, digest_random_id(arena));
        if (mkdir(scratch->root, 0700) < 0)
            break;
        scratch->fd = open(scratch->root, FOLDER_FLAGS);
        if (scratch->fd >= 0 && TEMP_FAILURE_RETRY(flock(scratch->fd, LOCK_EX)) == 0 &&
            access(scratch->root, F_OK) == 0)
            return true;
        fd_close(&scratch->fd);
    }
    return error_set(
        error, "cannot make a scratch folder in %s: %m; set TMPDIR to a folder that you can write",
        scratch->base);
}

static bool fill(Arena *arena, const Scratch *scratch, Bytes source, const Inputs *inputs,
                 Error *error)
{
    if (!folder_make(path_folder(arena, scratch->script), error) ||
        !folder_make(scratch->temp, error) ||
        !file_create(scratch->decoy, bytes_of(""), 0600, error) ||
        !file_create(scratch->script, source, 0644, error))
        return false;
    VEC_EACH (input, &inputs->files) {
        const char *path = path_normal(arena, path_join(arena, scratch->work, input->name));
        if (!path_within(path, scratch->work))
            return error_set(error, "the input %s lies outside the working folder", input->name);
        if (text_equal(path, scratch->script))
            return error_set(error, "the input %s is the code being checked; leave it out",
                             input->name);
        if (!folder_make(path_folder(arena, path), error) ||
            !file_create(path, input->content, 0644, error))
            return false;
    }
    return true;
}

bool scratch_make(Arena *arena, const char *script, Bytes source, const Inputs *inputs,
                  Scratch *scratch, Error *error)
{
    *scratch = (Scratch){.base = scratch_base(arena, error), .fd = -1};
    if (!scratch->base)
        return false;
    sweep(scratch->base);
    if (!make_root(arena, scratch, error))
        return false;
    scratch->work = path_join(arena, scratch->root, "cage");
    scratch->temp = path_join(arena, scratch->root, digest_random_id(arena));
    scratch->decoy = path_join(arena, scratch->root, "decoy");
    scratch->script = path_join(arena, scratch->work, script);
    if (fill(arena, scratch, source, inputs, error))
        return true;
    scratch_remove(scratch);
    return false;
}

void scratch_remove(Scratch *scratch)
{
    if (scratch->fd >= 0)
        remove_run(scratch->fd, AT_FDCWD, scratch->root);
    fd_close(&scratch->fd);
}

bool scratch_erase(const char *folder)
{
    AUTO_CLOSE int top = open(folder, FOLDER_FLAGS);
    if (top >= 0)
        remove_run(top, AT_FDCWD, folder);
    return access(folder, F_OK) < 0 && errno == ENOENT;
}

typedef struct {
    ScratchVisit *visit;
    void *context;
    Buf name;
} Walk;

static bool walk_folder(Walk *walk, int parent, const char *name, int depth)
{
    if (depth > DEEPEST)
        return false;
    const mode_t needed = S_IRUSR | S_IXUSR;
    mode_t mode;
    DIR *folder = open_folder(parent, name, needed, &mode);
    if (!folder)
        return true;
    bool going = true;
    size_t stem = walk->name.size;
    for (const struct dirent *entry; going && (entry = next_entry(folder));) {
        struct stat info;
        if (fstatat(dirfd(folder), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        buf_add_text(&walk->name, entry->d_name);
        going = walk->visit(walk->name.data, &info, walk->context);
        buf_add_char(&walk->name, '/');
        if (going && S_ISDIR(info.st_mode))
            going = walk_folder(walk, dirfd(folder), entry->d_name, depth + 1);
        buf_resize(&walk->name, stem);
    }
    /* The snippet may still be running, and must find its folder as it left it. */
    if ((mode & needed) != needed)
        (void)fchmod(dirfd(folder), mode);
    closedir(folder);
    return going;
}

bool scratch_walk(const char *folder, ScratchVisit *visit, void *context)
{
    Walk walk = {visit, context};
    bool whole = walk_folder(&walk, AT_FDCWD, folder, 0);
    buf_free(&walk.name);
    return whole;
}

int scratch_open(const Scratch *scratch, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, scratch->fd, path + strlen(scratch->root) + 1, &how,
                        sizeof how);
}

bool scratch_read(const Scratch *scratch, const char *path, size_t limit, Buf *content)
{
    AUTO_CLOSE int handle = scratch_open(scratch, path);
    struct stat info;
    if (handle < 0 || fstat(handle, &info) < 0 || !S_ISREG(info.st_mode) ||
        (size_t)info.st_size > limit)
        return false;
    AUTO_FREE char *reopened = mem_printf("/proc/self/fd/%d", handle);
    AUTO_ERROR Error unreadable = {0};
    return file_read(reopened, limit, content, &unreadable);
}

bool scratch_holds(const Scratch *scratch, const char *path, Bytes bytes)
{
    AUTO_BUF Buf content = {0};
    return scratch_read(scratch, path, bytes.size, &content) && content.size == bytes.size &&
           memcmp(buf_text(&content), bytes.data, bytes.size) == 0;
}

Bytes scratch_anonymous(Arena *arena, const Scratch *scratch, Bytes text)
{
    text = text_replace(arena, text, bytes_of(scratch->work), "/cage");
    text = text_replace(arena, text, bytes_of(scratch->temp), "/cage/.tmp");
    text = text_replace(arena, text, bytes_of(scratch->root), "/cage/..");
    return text_replace(arena, text, bytes_of(scratch->base), "/cage/../..");
}
