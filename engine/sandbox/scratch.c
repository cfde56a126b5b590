#include "engine/sandbox/scratch.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static void sweep(const char *base)
{
    AUTO_FOLDER DIR *folder = opendir(base);
    FOLDER_EACH (entry, folder) {
        AUTO_CLOSE int run = openat(dirfd(folder), entry->d_name, FOLDER_FLAGS);
        if (run >= 0 && flock(run, LOCK_EX | LOCK_NB) == 0)
            subtree_erase_at(run, dirfd(folder), entry->d_name);
    }
}

static const char *base_in(Arena *arena, const char *temp, Error *error)
{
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

const char *scratch_base(Arena *arena, Error *error)
{
    return base_in(arena, getenv("TMPDIR"), error);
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

/* A program may already run there, and have put links in the way. */
static bool put_file(Arena *arena, const Scratch *scratch, const InputFile *file, Error *error)
{
    const char *name = path_normal(arena, path_join(arena, path_base(scratch->work), file->name));
    if (!path_within(name, path_base(scratch->work)))
        return error_set(error, "the input %s lies outside the working folder", file->name);
    AUTO_CLOSE int folder = folder_make_beneath(scratch->fd, path_folder(arena, name));
    const char *path = path_join(arena, fd_path(arena, folder), path_base(name));
    if (folder < 0 || !file_create(path, file->content, 0644, error))
        return error_set(error, "cannot make %s/%s: %m", scratch->root, name);
    return inputs_restore_time(file, path, error);
}

bool scratch_fill(Arena *arena, Scratch *scratch, const char *script, Bytes source,
                  const Inputs *inputs, Error *error)
{
    scratch->script = path_join(arena, scratch->work, script);
    if (!put_file(arena, scratch, &(InputFile){script, source}, error))
        return false;
    VEC_EACH (input, &inputs->files) {
        if (text_equal(path_normal(arena, input->name), script))
            return error_set(error, "the input %s is the code being checked; leave it out",
                             input->name);
        if (!put_file(arena, scratch, input, error))
            return false;
    }
    return true;
}

bool scratch_make_in(Arena *arena, const char *folder, Scratch *scratch, Error *error)
{
    *scratch = (Scratch){.base = base_in(arena, folder, error), .fd = -1};
    if (!scratch->base)
        return false;
    sweep(scratch->base);
    return make_root(arena, scratch, error);
}

bool scratch_is_cache(const char *name)
{
    return path_matches_any(name, "pytest-of-* hsperfdata_* node-compile-cache* v8-compile-cache-* "
                                  "jest_* tsx-* torchinductor_*");
}

/* Its name is short, since a socket's path has about 100 bytes. */
bool scratch_make_temp(Arena *arena, Scratch *scratch, Error *error)
{
    if (!scratch_make_in(arena, getenv("TMPDIR"), scratch, error))
        return false;
    scratch->temp = path_join(arena, scratch->root, "t");
    return folder_make(scratch->temp, error);
}

bool scratch_make_empty(Arena *arena, Scratch *scratch, Error *error)
{
    if (!scratch_make_in(arena, getenv("TMPDIR"), scratch, error))
        return false;
    scratch->work = path_join(arena, scratch->root, "cage");
    scratch->temp = path_join(arena, scratch->root, digest_random_id(arena));
    scratch->decoy = path_join(arena, scratch->root, "decoy");
    return folder_make(scratch->work, error) && folder_make(scratch->temp, error) &&
           file_create(scratch->decoy, bytes_of(""), 0600, error);
}

bool scratch_make(Arena *arena, const char *script, Bytes source, const Inputs *inputs,
                  Scratch *scratch, Error *error)
{
    if (scratch_make_empty(arena, scratch, error) &&
        scratch_fill(arena, scratch, script, source, inputs, error))
        return true;
    scratch_remove(scratch);
    return false;
}

void scratch_remove(Scratch *scratch)
{
    if (scratch->fd >= 0)
        subtree_erase_at(scratch->fd, AT_FDCWD, scratch->root);
    fd_close(&scratch->fd);
}

int scratch_open(const Scratch *scratch, const char *path)
{
    return file_open_resolving(scratch->fd, path + strlen(scratch->root) + 1, O_PATH | O_NOFOLLOW,
                               RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS);
}

bool scratch_read(const Scratch *scratch, const char *path, size_t limit, Buf *content)
{
    AUTO_CLOSE int handle = scratch_open(scratch, path);
    struct stat info;
    if (handle < 0 || fstat(handle, &info) < 0 || !S_ISREG(info.st_mode) ||
        (size_t)info.st_size > limit)
        return false;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unreadable = {0};
    return file_read(fd_path(&arena, handle), limit, content, &unreadable);
}

bool scratch_holds(const Scratch *scratch, const char *path, Bytes bytes)
{
    AUTO_BUF Buf content = {0};
    return scratch_read(scratch, path, bytes.size, &content) &&
           bytes_equal(buf_bytes(&content), bytes);
}

Bytes scratch_anonymous(Arena *arena, const Scratch *scratch, Bytes text)
{
    text = text_replace(arena, text, bytes_of(scratch->work), "/cage");
    text = text_replace(arena, text, bytes_of(scratch->temp), "/cage/.tmp");
    text = text_replace(arena, text, bytes_of(scratch->root), "/cage/..");
    return text_replace(arena, text, bytes_of(scratch->base), "/cage/../..");
}

bool scratch_had_room(const Scratch *scratch, Error *error)
{
    enum { FEWEST_BLOCKS = 4 };
    struct statvfs disk;
    if (fstatvfs(scratch->fd, &disk) != 0)
        return true;
    fsblkcnt_t left = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    return ((!disk.f_blocks || left >= FEWEST_BLOCKS) && (!disk.f_files || disk.f_favail)) ||
           error_set(error,
                     "the disk of %s is full, so there is no verdict; make room, or set TMPDIR",
                     scratch->base);
}
