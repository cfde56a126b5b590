#include "engine/base/subtree.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { DEEPEST = 128, FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

/* Its maker may have taken our rights to a folder away, to hide or keep what is in it. This
 * takes back the `needed` ones, and gives the mode that it had. */
static DIR *open_folder(int parent, const char *name, mode_t needed, mode_t *mode)
{
    AUTO_CLOSE int handle = openat(parent, name, FOLDER_FLAGS | O_PATH);
    struct stat info;
    if (handle < 0 || fstat(handle, &info) < 0)
        return NULL;
    AUTO_ARENA Arena arena = {0};
    const char *path = fd_path(&arena, handle);
    *mode = info.st_mode & ALLPERMS;
    if ((*mode & needed) != needed)
        (void)chmod(path, *mode | needed);
    return opendir(path);
}

/* What lies too deep is moved up to `top`. Returns whether anything was. */
static bool empty_folder(int top, int parent, const char *name, int depth)
{
    mode_t mode;
    AUTO_FOLDER DIR *folder = open_folder(parent, name, S_IRWXU, &mode);
    if (!folder)
        return false;
    bool moved = false;
    if (depth > DEEPEST) {
        AUTO_ARENA Arena arena = {0};
        moved = renameat(parent, name, top, digest_random_id(&arena)) == 0;
    }
    for (const struct dirent *entry; depth <= DEEPEST && (entry = folder_next(folder));) {
        if (unlinkat(dirfd(folder), entry->d_name, 0) == 0 ||
            unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR) == 0)
            continue;
        moved |= empty_folder(top, dirfd(folder), entry->d_name, depth + 1);
        (void)unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    }
    return moved;
}

void subtree_erase_at(int top, int parent, const char *name)
{
    while (empty_folder(top, parent, name, 0))
        continue;
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

bool subtree_erase(const char *folder)
{
    AUTO_CLOSE int top = open(folder, FOLDER_FLAGS | O_PATH);
    if (top >= 0)
        subtree_erase_at(top, AT_FDCWD, folder);
    return access(folder, F_OK) < 0 && errno == ENOENT;
}

typedef struct {
    SubtreeVisit *visit;
    void *context;
    Buf name;
} Walk;

static bool walk_folder(Walk *walk, int parent, const char *name, int depth)
{
    if (depth > DEEPEST)
        return false;
    const mode_t needed = S_IRUSR | S_IXUSR;
    mode_t mode;
    AUTO_FOLDER DIR *folder = open_folder(parent, name, needed, &mode);
    if (!folder)
        return folder_is_unreachable(errno);
    bool going = true;
    size_t stem = walk->name.size;
    for (const struct dirent *entry; going && (entry = folder_next(folder));) {
        struct stat info;
        if (fstatat(dirfd(folder), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) < 0) {
            going = folder_is_unreachable(errno);
            continue;
        }
        buf_add_text(&walk->name, entry->d_name);
        going = walk->visit(walk->name.data, &info, walk->context);
        buf_add_char(&walk->name, '/');
        if (going && S_ISDIR(info.st_mode))
            going = walk_folder(walk, dirfd(folder), entry->d_name, depth + 1);
        buf_resize(&walk->name, stem);
    }
    going = going && (!errno || folder_is_unreachable(errno));
    /* Its maker may still be running, and must find its folder as it left it. */
    if ((mode & needed) != needed)
        (void)fchmod(dirfd(folder), mode);
    return going;
}

bool subtree_walk(const char *folder, SubtreeVisit *visit, void *context)
{
    Walk walk = {visit, context};
    bool whole = walk_folder(&walk, AT_FDCWD, folder, 0);
    buf_free(&walk.name);
    return whole;
}
