#include "engine/change/apply/head_move.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/change/apply/real.h"
#include "engine/change/stage.h"
#include "engine/git/head.h"
#include "engine/git/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define LOCKS "locks" /* in the stage: their paths */
#define LOCK_TEXT "CageCheck is merging, and removes this.\n"

enum { MOST_NAMED = 8 };

typedef struct {
    const HeadMove *move;
    Changes *changes;
    Arena *arena;
    const char *store;
    Map leaving, needed; /* by absolute path: what goes, and the folders that are to be there */
    Strings in_the_way;
} Planning;

static Content on_disk(Arena *arena, const char *file)
{
    struct stat *info = ARENA_NEW(arena, struct stat);
    if (!real_look(file, info))
        return (Content){0};
    return (Content){CONTENT_ON_DISK, info->st_mode, .file = file, .info = info,
                     .link = S_ISLNK(info->st_mode) ? file_read_link(arena, AT_FDCWD, file) : NULL};
}

static void add(Planning *planning, const char *path, Content before, Content after)
{
    if (before.place)
        map_add(planning->arena, &planning->leaving, bytes_of(path));
    changes_add(planning->changes, (Change){planning->move->top, path, before, after});
}

static void refuse(Planning *planning, const char *path)
{
    const char *top = planning->move->top;
    if (planning->in_the_way.len <= 100 * MOST_NAMED)
        strings_add_once(planning->arena, &planning->in_the_way,
                         path_within(path, top) ? path + strlen(top) + 1 : path);
}

static void need_folder(Planning *planning, const char *path)
{
    Arena *arena = planning->arena;
    if (!path[1] || !map_add(arena, &planning->needed, bytes_of(path)))
        return;
    need_folder(planning, path_folder(arena, path));
    Content now = on_disk(arena, path);
    if (S_ISDIR(now.mode))
        return;
    if (now.place && !map_get(&planning->leaving, bytes_of(path)))
        refuse(planning, path);
    Content made = on_disk(arena, planning->store);
    made.file = arena_printf(arena, "%s/folder-%zu", planning->store, planning->needed.len);
    add(planning, path, (Content){0}, made);
}

/* As git does, if nothing else lies in it. */
static void drop_folder(Planning *planning, const char *path)
{
    Arena *arena = planning->arena;
    if (text_equal(path, planning->move->top) || map_get(&planning->needed, bytes_of(path)) ||
        map_get(&planning->leaving, bytes_of(path)))
        return;
    DIR *folder = folder_open_real(path);
    bool is_emptied = folder;
    for (const struct dirent *entry; is_emptied && (entry = folder_next(folder));) {
        AUTO_FREE char *inner = mem_printf("%s/%s", path, entry->d_name);
        is_emptied = map_get(&planning->leaving, bytes_of(inner));
    }
    folder_close(&folder);
    if (!is_emptied)
        return;
    add(planning, path, on_disk(arena, path), (Content){0});
    drop_folder(planning, path_folder(arena, path));
}

static bool is_file(unsigned mode)
{
    return S_ISREG(mode) || S_ISLNK(mode);
}

/* A file that the user made private stays so. */
static unsigned mode_after(unsigned mode, const TreeChange *change)
{
    unsigned runners = change->new_mode & S_IXUSR ? (mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2 : 0;
    return S_IFREG | (change->old_mode == change->new_mode ? mode & ACCESSPERMS
                                                           : (mode & DEFFILEMODE) | runners);
}

/* A submodule is only a folder here. `olds` are the real files, as they were before git looked. */
static void add_files(Planning *planning, const TreeChanges *list, const Content *olds)
{
    Arena *arena = planning->arena;
    const char **paths = arena_alloc(arena, list->len * sizeof *paths);
    VEC_EACH (each, list) {
        const char *path = paths[each - list->items] =
            path_join(arena, planning->move->top, each->path);
        Content old = is_file(each->old_mode) ? olds[each - list->items] : (Content){0}, new = {0};
        if (is_file(each->new_mode))
            new = on_disk(arena, arena_printf(arena, "%s/files/%s", planning->store, each->path));
        if (is_file(each->old_mode) != is_file(old.mode) ||
            is_file(each->new_mode) != is_file(new.mode))
            refuse(planning, path);
        if (S_ISREG(old.mode) && S_ISREG(new.mode))
            ((struct stat *)new.info)->st_mode = new.mode = mode_after(old.mode, each);
        if (old.place || new.place)
            add(planning, path, old, new);
    }
    for (size_t at = 0; at < list->len; at++)
        if (list->items[at].new_mode)
            need_folder(planning, is_file(list->items[at].new_mode) ? path_folder(arena, paths[at])
                                                                    : paths[at]);
    for (size_t at = 0; at < list->len; at++)
        if (list->items[at].old_mode)
            drop_folder(planning, is_file(list->items[at].old_mode) ? path_folder(arena, paths[at])
                                                                    : paths[at]);
    for (size_t at = 0; at < list->len; at++)
        if (is_file(list->items[at].new_mode) && olds[at].place &&
            !map_get(&planning->leaving, bytes_of(paths[at])))
            refuse(planning, paths[at]);
}

static bool find_edited(Planning *planning, const GitCall *call, const TreeChanges *list,
                        Error *error)
{
    AUTO_ERROR Error some_differ = {0};
    TreeChanges edited = {0};
    Map changed = {0}, folders = {0};
    (void)git_call_quietly(call, GIT_WORDS("update-index", "--ignore-submodules", "--refresh"),
                           &some_differ);
    if (!objects_diff(planning->arena, call, GIT_WORDS("diff-files", "--ignore-submodules"),
                      &(Strings){0}, &edited, error) ||
        !objects_diff(planning->arena, call,
                      GIT_WORDS("diff-index", "--cached", planning->move->from), &(Strings){0},
                      &edited, error))
        return false;
    /* git drops a staged file without a word if a folder takes its place. */
    VEC_EACH (each, list) {
        map_add(planning->arena, &changed, bytes_of(each->path));
        for (const char *end = each->path; (end = strchr(end + 1, '/'));)
            map_add(planning->arena, &folders, (Bytes){each->path, (size_t)(end - each->path)});
    }
    VEC_EACH (each, &edited) {
        bool meets = each->unmerged || map_get(&changed, bytes_of(each->path)) ||
                     map_get(&folders, bytes_of(each->path));
        for (const char *end = each->path; !meets && (end = strchr(end + 1, '/'));)
            meets = map_get(&changed, (Bytes){each->path, (size_t)(end - each->path)});
        if (meets)
            refuse(planning, each->path);
    }
    return true;
}

static bool is_clear(const Planning *planning, Error *error)
{
    return !planning->in_the_way.len ||
           error_set(error,
                     "work that is not committed is in the way, in %s; commit it, stash it or move "
                     "it, and try again",
                     text_some_of(planning->arena, planning->in_the_way, MOST_NAMED));
}

/* In an empty working tree, so that git converts them by the new attributes and not the old. */
static bool write_new_files(const Planning *planning, GitCall call, TreeChanges *list,
                            const Content *olds, Error *error)
{
    AUTO_BUF Buf names = {0};
    VEC_EACH (each, list) {
        /* What is missing, and is no edit, a sparse checkout leaves out. */
        if (is_file(each->old_mode) && !olds[each - list->items].place)
            each->old_mode = each->new_mode = 0;
        if (is_file(each->new_mode))
            buf_add(&names, each->path, strlen(each->path) + 1);
    }
    call.folder = path_join(planning->arena, planning->store, "files");
    strings_printf(planning->arena, &call.variables, "GIT_WORK_TREE=%s", call.folder);
    return folder_make(call.folder, error) &&
           git_call_fed(planning->arena, &call, GIT_WORDS("checkout-index", "-z", "--stdin"),
                        buf_bytes(&names), error)
               .data;
}

static const char *ref_file(Arena *arena, const HeadMove *move)
{
    return path_join(arena, git_common_folder(arena, git_own_folder(arena, move->top)), move->ref);
}

static bool empty_stage(Arena *arena, const char *id, const char *store, Error *error)
{
    /* All that the last crossing took away, git has. */
    (void)subtree_erase(stage_path(arena, id, "held"));
    (void)subtree_erase(store);
    return mkdir(store, ACCESSPERMS) == 0 || error_set(error, "cannot make %s: %m", store);
}

bool head_move_prepare(const HeadMove *move, const GitHabits *habits, Changes *changes,
                       Error *error)
{
    Arena *arena = changes->arena;
    Planning planning = {move, changes, arena, stage_path(arena, move->id, "store")};
    GitCall call = stage_git(arena, move->id);
    TreeChanges list = {0};
    if (!empty_stage(arena, move->id, planning.store, error) ||
        !objects_diff(arena, &call, GIT_WORDS(GIT_DIFF_TREE, move->from, move->to), &(Strings){0},
                      &list, error))
        return false;
    /* Whatever changes after this look, the journal finds. */
    const char *index = path_join(arena, git_own_folder(arena, move->top), "index");
    const char *ref = ref_file(arena, move), *new_ref = path_join(arena, planning.store, "ref");
    const char *new_index = path_join(arena, planning.store, "index");
    Content old_index = on_disk(arena, index), old_ref = on_disk(arena, ref);
    Content *olds = arena_alloc(arena, list.len * sizeof *olds);
    for (size_t at = 0; at < list.len; at++)
        olds[at] = on_disk(arena, path_join(arena, move->top, list.items[at].path));

    const char *copy = borrowed_enter(arena, &call, move->top, habits, error);
    if (!copy || !find_edited(&planning, &call, &list, error) || !is_clear(&planning, error) ||
        !git_call_quietly(&call, GIT_WORDS("read-tree", "-m", move->from, move->to), error) ||
        !write_new_files(&planning, call, &list, olds, error) ||
        !file_create(new_ref, bytes_of(arena_printf(arena, "%s\n", move->to)), DEFFILEMODE, error))
        return false;
    if (rename(copy, new_index) < 0)
        return error_set(error, "cannot write %s: %m", new_index);
    add_files(&planning, &list, olds);
    add(&planning, index, old_index, on_disk(arena, new_index));
    add(&planning, ref, old_ref, on_disk(arena, new_ref));
    return is_clear(&planning, error) &&
           stage_take_digests(planning.store, changes, &(Map){0}, error);
}

void head_move_unlock(const char *id)
{
    AUTO_ARENA Arena arena = {0};
    Bytes list = file_content(&arena, stage_path(&arena, id, LOCKS), UINT16_MAX);
    Strings locks = text_split(&arena, list, '\0');
    VEC_EACH (lock, &locks)
        if (text_equal(file_content(&arena, *lock, sizeof LOCK_TEXT).data, LOCK_TEXT))
            (void)unlink(*lock);
    if (list.data)
        (void)unlink(stage_path(&arena, id, LOCKS));
}

bool head_move_lock(const HeadMove *move, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf list = {0};
    const char *own = git_own_folder(&arena, move->top);
    const char *locks[] = {path_join(&arena, own, "index.lock"),
                           path_join(&arena, own, "HEAD.lock"),
                           arena_printf(&arena, "%s.lock", ref_file(&arena, move))};
    head_move_unlock(move->id);
    for (size_t at = 0; at < ARRAY_LEN(locks); at++)
        buf_add(&list, locks[at], strlen(locks[at]) + 1);
    if (!file_save(stage_path(&arena, move->id, LOCKS), buf_bytes(&list), S_IRUSR, true, error))
        return false;
    for (size_t at = 0; at < ARRAY_LEN(locks); at++)
        if (!folder_make(path_folder(&arena, locks[at]), error) ||
            !file_create(locks[at], bytes_of(LOCK_TEXT), DEFFILEMODE, error))
            return errno == EEXIST &&
                   error_set(error, "git is at work there, since %s exists; try again", locks[at]);
    return (text_equal(git_head_ref(&arena, own), move->ref) &&
            text_equal(git_ref(&arena, own, "HEAD"), move->from)) ||
           error_set(error, "what is checked out has just changed; try again");
}

void head_move_settle(const HeadMove *move, const GitHabits *habits, const char *why)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error git_does_without = {0};
    GitCall call = stage_git(&arena, move->id);
    const char *own = git_own_folder(&arena, move->top);
    if (!borrowed_enter(&arena, &call, move->top, habits, &git_does_without))
        return;
    strings_printf(&arena, &call.variables, "GIT_INDEX_FILE=%s/index", own);
    (void)git_call_quietly(&call, GIT_WORDS("update-index", "--ignore-submodules", "--refresh"),
                           &git_does_without);
    const char *who =
        git_call_line(&arena, &call, GIT_WORDS("var", "GIT_COMMITTER_IDENT"), &git_does_without);
    const char *logs[] = {
        path_join(&arena, own, "logs/HEAD"),
        arena_printf(&arena, "%s/logs/%s", git_common_folder(&arena, own), move->ref)};
    for (size_t at = 0; who && at < ARRAY_LEN(logs); at++) {
        AUTO_CLOSE int log = open(logs[at], O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
        (void)fd_write_all(
            log, bytes_of(arena_printf(&arena, "%s %s %s\t%s\n", move->from, move->to, who, why)));
    }
}
