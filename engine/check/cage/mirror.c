#include "engine/check/cage/mirror.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MODULES = 2000, MOST_REWRITES = 1000 };

static bool has(const Map *set, const char *key)
{
    return map_get(set, bytes_of(key)) != NULL;
}

static void add(Cage *cage, Map *set, const char *key)
{
    map_add(&cage->arena, set, arena_bytes(&cage->arena, bytes_of(key)));
}

bool mirror_holds(const Cage *cage, const char *path)
{
    return has(&cage->mirrored, path);
}

/* What the path stands for. NULL where nothing is to be shown: under what is closed, and in
 * __pycache__, whose bytecode need not be that of the source that a reviewer reads. */
static const char *original(Arena *arena, const Cage *cage, const char *path)
{
    const Project *project = cage->request->project;
    if (!project || !cage->scratch.script || !path_within(path, cage->scratch.work) ||
        cage->mirrored.len > PROJECT_MOST_FILES || strstr(path, "/__pycache__"))
        return NULL;
    const char *real =
        arena_printf(arena, "%s%s", project->root, path + strlen(cage->scratch.work));
    return path_within(real, cage->scratch.base) ||
                   project_is_closed(project, path_folder(arena, real))
               ? NULL
               : real;
}

void mirror_place(Cage *cage, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = mirror_holds(cage, path) ? NULL : original(&arena, cage, path);
    struct stat info;
    if (!real || text_equal(path, cage->scratch.work) || lstat(real, &info) < 0)
        return;
    AUTO_CLOSE int folder = scratch_open(&cage->scratch, path_folder(&arena, path));
    if (folder < 0)
        return;
    /* None of these calls follows a link in the last place, or replaces what is there. */
    const char *name = path_base(path);
    bool placed;
    if (S_ISDIR(info.st_mode))
        placed = mkdirat(folder, name, S_IRWXU) == 0;
    else if (project_is_closed(cage->request->project, real))
        placed = mknodat(folder, name, S_IFREG, 0) == 0;
    else
        placed = symlinkat(real, folder, name) == 0;
    if (placed)
        add(cage, &cage->mirrored, path);
}

void mirror_fill(Cage *cage, const char *folder)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = has(&cage->filled, folder) ? NULL : original(&arena, cage, folder);
    /* It was a folder when it was placed, and someone may have put a link there since. */
    AUTO_FOLDER DIR *listing = real ? folder_open_real(real) : NULL;
    if (!listing)
        return;
    add(cage, &cage->filled, folder);
    FOLDER_EACH (entry, listing)
        mirror_place(cage, path_join(&arena, folder, entry->d_name));
}

bool mirror_is_link(const Cage *cage, const char *path)
{
    struct stat info;
    return mirror_holds(cage, path) && lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

static bool read_original(const Cage *cage, Arena *arena, const char *name, Buf *content)
{
    const Project *project = cage->request->project;
    const char *path = path_join(arena, project->root, name);
    AUTO_CLOSE int fd = project_is_closed(project, path) ? -1 : file_open_unnoticed(path);
    return fd >= 0 && fd_read_all(fd, cage->policy->limits.file_size, content);
}

bool mirror_is_copy(const Cage *cage, const char *name)
{
    VEC_EACH (rewrite, &cage->rewrites)
        if (text_equal(rewrite->name, name))
            return true;
    return false;
}

bool mirror_copy(Cage *cage, const char *name, bool anew, int line)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = path_join(&arena, cage->scratch.work, name);
    AUTO_BUF Buf content = {0};
    AUTO_CLOSE int folder = scratch_open(&cage->scratch, path_folder(&arena, path));
    if (cage->rewrites.len == MOST_REWRITES || !mirror_is_link(cage, path) ||
        (!anew && !read_original(cage, &arena, name, &content)) ||
        unlinkat(folder, path_base(path), 0) < 0)
        return false;
    *map_put(&cage->arena, &cage->mirrored, bytes_of(path)) = NULL;
    VEC_PUSH(&cage->arena, &cage->rewrites, (Rewrite){arena_strdup(&cage->arena, name), line});
    cage->wrote = true;
    AUTO_CLOSE int copy =
        openat(folder, path_base(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return copy >= 0 && fd_write_all(copy, buf_bytes(&content));
}

bool mirror_copy_output(Cage *cage, const char *path, int line)
{
    const char *name = mirror_is_link(cage, path) ? path + strlen(cage->scratch.work) + 1 : NULL;
    return name &&
           project_judge(cage->request->project, name, ACCESS_WRITE, false) ==
               RULE_BIT(RULE_DATA_LOSS) &&
           mirror_copy(cage, name, false, line);
}

void mirror_note_listing(Cage *cage, const char *folder)
{
    const Project *project = cage->request->project;
    if (project && (has(&cage->filled, folder) || path_within(folder, project->root)) &&
        cage->listed.len < PROJECT_MOST_FILES && !has(&cage->listed, folder) &&
        access(folder, F_OK) == 0)
        add(cage, &cage->listed, folder);
}

bool mirror_was_listed(const Cage *cage, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    return has(&cage->listed, path_folder(&arena, path)) && lstat(path, &info) == 0;
}

void mirror_note_module(Cage *cage, const char *name)
{
    if (cage->modules.len < MOST_MODULES && !strings_contain(&cage->modules, name))
        VEC_PUSH(&cage->arena, &cage->modules, arena_strdup(&cage->arena, name));
}
