#include "engine/workspace/home.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOTES "given.json"

Home home_open(Arena *arena, const Workspace *workspace)
{
    json_t *before = json_load_file(path_join(arena, workspace->folder, NOTES), 0, NULL);
    return (Home){arena, workspace, before ? before : mem_require(json_object()),
                  mem_require(json_object())};
}

void home_close(Home *home)
{
    json_decref(home->before);
    json_decref(home->now);
}

static bool read_file(const Home *home, const char *name, Buf *content)
{
    AUTO_CLOSE int fd = file_open_unnoticed(path_join(home->arena, home->workspace->home, name));
    struct stat info;
    return fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
           fd_read_all(fd, 2 * HOME_LARGEST_FILE, content);
}

bool home_is_given(const Home *home, const char *name)
{
    const char *hash = json_text_at(home->before, name);
    AUTO_BUF Buf content = {0};
    return hash && read_file(home, name, &content) &&
           text_equal(hash, digest_sha256(home->arena, buf_bytes(&content)));
}

static int open_folder_of(const Home *home, const char *name)
{
    AUTO_CLOSE int top = open(home->workspace->home, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return top < 0 ? -1 : folder_make_beneath(top, path_folder(home->arena, name));
}

static bool put(Home *home, const char *name, Bytes content, mode_t mode, bool keeps_old)
{
    Arena *arena = home->arena;
    const char *base = path_base(name), *id = digest_random_id(arena);
    const char *draft = arena_printf(arena, ".new-%s", id);
    AUTO_CLOSE int folder = open_folder_of(home, name);
    int fd = folder < 0 ? -1 : openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return false;
    if (fd_write_and_close(fd, content) &&
        (!keeps_old ||
         renameat(folder, base, folder, arena_printf(arena, "%s.old-%.8s", base, id)) == 0 ||
         errno == ENOENT) &&
        renameat(folder, draft, folder, base) == 0) {
        json_object_set_new(home->now, name, json_string(digest_sha256(arena, content)));
        return true;
    }
    int cause = errno;
    unlinkat(folder, draft, 0);
    errno = cause;
    return false;
}

bool home_give(Home *home, const char *name, Bytes content, mode_t mode)
{
    json_t *before = json_object_get(home->before, name);
    if (text_equal(json_string_value(before), digest_sha256(home->arena, content)) &&
        lstat(path_join(home->arena, home->workspace->home, name), &(struct stat){0}) == 0)
        return json_object_set(home->now, name, before) == 0;
    return put(home, name, content, mode, !home_is_given(home, name));
}

bool home_give_anew(Home *home, const char *name, Bytes content)
{
    AUTO_BUF Buf old = {0};
    bool is_ours = read_file(home, name, &old) && strstr(buf_text(&old), PLACEHOLDER_START);
    return put(home, name, content, 0600, !is_ours);
}

void home_take_back(Home *home, const char *folder)
{
    const char *name;
    json_t *hash;
    void *next;
    json_object_foreach_safe(home->before, next, name, hash)
    {
        if (!path_within(name, folder) || json_object_get(home->now, name))
            continue;
        AUTO_CLOSE int holder = home_is_given(home, name) ? open_folder_of(home, name) : -1;
        if (holder >= 0)
            unlinkat(holder, path_base(name), 0);
        json_object_del(home->before, name);
    }
}

bool home_save(Home *home, Error *error)
{
    const char *path = path_join(home->arena, home->workspace->folder, NOTES);
    AUTO_JSON json_t *saved = json_load_file(path, 0, NULL);
    json_object_update(home->before, home->now);
    AUTO_FREE char *text = json_compact(home->before);
    return (saved ? json_equal(saved, home->before) : !json_object_size(home->before)) ||
           file_save(path, bytes_of(text), 0600, true, error);
}
