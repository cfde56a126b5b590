#include "engine/change/tool_call/sweep.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define LEFT_OUT ".git .hg .tox .nox .cache node_modules site-packages __pycache__ .mypy_cache"

enum { MOST_ENTRIES = 1000 * 1000, LIST_LIMIT = 64 * 1024 * 1024 };

/* The list's records each begin with one of these and end with a NUL. The last is LIST_WHOLE, or
 * LIST_PARTIAL if files were left off. */
enum { LIST_FOLDER = 'd', LIST_FILE = 'f', LIST_WHOLE = 'w', LIST_PARTIAL = 'p' };

typedef struct {
    const char *path;
    int64_t time;
} Watched;

typedef struct {
    Arena *arena;
    const Sweep *sweep;
    int top;
    Strings folders;
    VEC(Watched) files;
    Map listed;
    size_t entries;
    bool is_partial, has_grown;
} Walk;

int64_t sweep_time(const struct stat *info)
{
    return info->st_ctim.tv_sec * INT64_C(1000000000) + info->st_ctim.tv_nsec;
}

bool sweep_takes(const char *name)
{
    return !strchr(path_base(name), '.') || codefile_is_named(name);
}

static bool read_list(Walk *walk, Buf *list)
{
    AUTO_ERROR Error absent = {0};
    if (!file_read(walk->sweep->list, LIST_LIMIT, list, &absent) || list->size < 2)
        return false;
    for (const char *at = list->data; at < list->data + list->size; at += strlen(at) + 1) {
        if (*at == LIST_FOLDER) {
            VEC_PUSH(walk->arena, &walk->folders, at + 1);
        } else if (*at == LIST_FILE) {
            VEC_PUSH(walk->arena, &walk->files, (Watched){at + 1});
        } else {
            walk->is_partial = *at == LIST_PARTIAL;
            return *at == LIST_WHOLE || (walk->is_partial && !walk->sweep->is_thorough);
        }
    }
    return false;
}

static int newest_first(const void *left, const void *right)
{
    const Watched *a = left, *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

/* A list that was cut short lacks its last record, and is made anew. */
static void write_list(Walk *walk)
{
    AUTO_BUF Buf list = {0};
    if (walk->files.len > SWEEP_MOST_WATCHED) {
        VEC_SORT(&walk->files, newest_first);
        walk->files.len = SWEEP_MOST_WATCHED;
        walk->is_partial = true;
    }
    VEC_EACH (folder, &walk->folders)
        if (*folder)
            buf_printf(&list, "%c%s%c", LIST_FOLDER, *folder, '\0');
    VEC_EACH (file, &walk->files)
        if (file->time)
            buf_printf(&list, "%c%s%c", LIST_FILE, file->path, '\0');
    buf_printf(&list, "%c%c", walk->is_partial ? LIST_PARTIAL : LIST_WHOLE, '\0');
    unlink(walk->sweep->list);
    int fd = open(walk->sweep->list, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        (void)fd_write_and_close(fd, buf_bytes(&list));
}

static bool is_new(Walk *walk, const char *path)
{
    if (!walk->listed.len) {
        map_reserve(walk->arena, &walk->listed, walk->folders.len + walk->files.len);
        VEC_EACH (folder, &walk->folders)
            if (*folder)
                map_add(walk->arena, &walk->listed, bytes_of(*folder));
        VEC_EACH (file, &walk->files)
            map_add(walk->arena, &walk->listed, bytes_of(file->path));
    }
    return !map_get(&walk->listed, bytes_of(path));
}

static void read_folder(Walk *walk, const char *path)
{
    int fd = openat(walk->top, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO_FOLDER DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    bool is_top = text_equal(path, ".");
    if (!folder || (!is_top && (faccessat(fd, "pyvenv.cfg", F_OK, 0) == 0 ||
                                faccessat(fd, "conda-meta", F_OK, 0) == 0)))
        return;
    FOLDER_EACH (entry, folder) {
        struct stat info;
        const char *name = entry->d_name;
        bool is_folder =
            entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN && fstatat(fd, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
             S_ISDIR(info.st_mode));
        if (++walk->entries > MOST_ENTRIES)
            return;
        if (is_folder ? text_is_among(name, LEFT_OUT) : !sweep_takes(name))
            continue;
        const char *inner =
            is_top ? arena_strdup(walk->arena, name) : path_join(walk->arena, path, name);
        if (!is_new(walk, inner))
            continue;
        walk->has_grown = true;
        if (is_folder)
            VEC_PUSH(walk->arena, &walk->folders, inner);
        else
            VEC_PUSH(walk->arena, &walk->files, (Watched){inner});
    }
}

Strings sweep_changed(Arena *arena, const Sweep *sweep)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf list = {0};
    AUTO_CLOSE int top = open(sweep->top, O_PATH | O_DIRECTORY | O_CLOEXEC);
    Walk walk = {&scratch, sweep, top};
    if (!read_list(&walk, &list))
        walk = (Walk){&scratch, sweep, top, .has_grown = true};
    size_t known = walk.folders.len;
    if (!known)
        VEC_PUSH(&scratch, &walk.folders, ".");
    struct stat info;
    for (size_t at = 0; at < walk.folders.len; at++) {
        const char *folder = walk.folders.items[at];
        if (at < known && fstatat(top, folder, &info, AT_SYMLINK_NOFOLLOW) != 0) {
            walk.folders.items[at] = NULL;
            walk.has_grown = true;
        } else if (at >= known || sweep_time(&info) >= sweep->since) {
            read_folder(&walk, folder);
        }
    }
    Strings changed = {0};
    VEC_EACH (file, &walk.files) {
        file->time =
            fstatat(top, file->path, &info, AT_SYMLINK_NOFOLLOW) == 0 ? sweep_time(&info) : 0;
        if (file->time >= sweep->since && file->time <= sweep->until && S_ISREG(info.st_mode))
            VEC_PUSH(arena, &changed, path_join(arena, sweep->top, file->path));
    }
    if (walk.has_grown)
        write_list(&walk);
    strings_sort(&changed);
    return changed;
}
