#include "engine/change/from_git.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/git/objects.h"
#include "engine/lang/codefile.h"

#include <sys/param.h>

static Content in_git(unsigned mode, const char *id)
{
    return (Content){mode ? CONTENT_IN_GIT : CONTENT_NONE, mode, .blob = id};
}

static Map by_path(Arena *arena, const TreeChanges *list)
{
    Map map = {0};
    VEC_EACH (each, list)
        *map_put(arena, &map, bytes_of(each->path)) = each;
    return map;
}

/* `second` is the list from a second parent, or NULL. A file that it lacks is as that parent has
 * it, and so is no change. */
static void add_list(Changes *changes, const char *root, const TreeChanges *list,
                     const TreeChanges *second)
{
    Map twins = second ? by_path(changes->arena, second) : (Map){0};
    VEC_EACH (each, list) {
        const TreeChange *twin = map_get(&twins, bytes_of(each->path));
        if (!second || twin || !each->new_mode)
            changes_add(changes,
                        (Change){root, each->path, in_git(each->old_mode, each->old_id),
                                 in_git(each->new_mode, each->new_id),
                                 twin ? in_git(twin->old_mode, twin->old_id) : (Content){0},
                                 each->from});
    }
}

#define GIT_DIFF "diff", "--no-renames", "--no-color", "--ignore-submodules"

static bool ask_diff(Changes *changes, const char *const *words, TreeChanges *list, Error *error)
{
    if (!objects_diff(changes->arena, &changes->git, words, &(Strings){0}, list, error))
        return false;
    VEC_EACH (each, list)
        if (each->unmerged && codefile_is_named(each->path))
            return error_set(error, "%s has a merge conflict; resolve it, and stage it",
                             each->path);
    return true;
}

bool changes_of_commits(Changes *changes, const char *root, const char *before, const char *after,
                        Error *error)
{
    TreeChanges list = {0};
    if (!ask_diff(changes, GIT_WORDS(GIT_DIFF_TREE, "-M", before, after), &list, error))
        return false;
    add_list(changes, root, &list, NULL);
    return true;
}

static const char *find_object(Changes *changes, const char *name, Error *error)
{
    return git_line(changes->arena, changes->git.folder,
                    GIT_WORDS("rev-parse", "--verify", "--end-of-options", name), error);
}

static const char *find_commit(Changes *changes, const char *ref, Error *error)
{
    const char *object = find_object(changes, ref, error);
    return object ? find_object(changes, arena_printf(changes->arena, "%s^{commit}", object), error)
                  : NULL;
}

static const char *find_base(Changes *changes, const char *ref, Error *error)
{
    const char *commit = find_commit(changes, ref, error);
    if (!commit)
        error_set(error,
                  "%s has no commit '%s'; check the name, or fetch it if the clone is shallow",
                  changes->git.folder, ref);
    return commit;
}

bool changes_of_index(Changes *changes, const char *ref, Error *error)
{
    TreeChanges staged = {0}, second = {0};
    const char *root = git_root(changes->arena, ".", error);
    changes->git = GIT_AS_USER(root);
    const char *base = root && ref ? find_base(changes, ref, error) : NULL;
    if (!root || (ref && !base) ||
        !ask_diff(changes, GIT_WORDS(GIT_DIFF, "--cached", base ? base : "--"), &staged, error))
        return false;
    AUTO_ERROR Error no_merge = {0};
    const char *merged = staged.len ? find_commit(changes, "MERGE_HEAD", &no_merge) : NULL;
    if (merged && !ask_diff(changes, GIT_WORDS(GIT_DIFF, "--cached", merged, "--"), &second, error))
        return false;
    changes->source = CHANGES_OF_INDEX;
    changes->base = base ? base : "HEAD";
    add_list(changes, root, &staged, merged ? &second : NULL);
    return true;
}

static void add_working_file(Changes *changes, const char *path, Content before, bool untracked)
{
    const char *root = changes->git.folder, *file = path_join(changes->arena, root, path);
    struct stat status;
    Content after = lstat(file, &status) == 0
                        ? (Content){CONTENT_ON_DISK, status.st_mode, .file = file}
                        : (Content){0};
    changes_add(changes, (Change){root, path, before, after, .untracked = untracked});
}

static bool add_working_tree(Changes *changes, const char *commit, Error *error)
{
    TreeChanges list = {0};
    Strings untracked = {0};
    if (!ask_diff(changes, GIT_WORDS(GIT_DIFF, commit, "--"), &list, error) ||
        (list.len && !git_fields(changes->arena, changes->git.folder,
                                 GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"),
                                 &untracked, error)))
        return false;
    Map listed = by_path(changes->arena, &list);
    VEC_EACH (each, &list)
        add_working_file(changes, each->path, in_git(each->old_mode, each->old_id), false);
    VEC_EACH (path, &untracked)
        if (!map_get(&listed, bytes_of(*path)))
            add_working_file(changes, *path, (Content){0}, true);
    return true;
}

const char *changes_of_working_tree(Changes *changes, const char *path, const char *ref,
                                    Error *error)
{
    Arena *arena = changes->arena;
    const char *root =
        git_root(arena, folder_exists(path) ? path : path_folder(arena, path), error);
    changes->git = GIT_AS_USER(root);
    changes->base = root ? find_base(changes, ref, error) : NULL;
    if (!root)
        error_set(error, "nothing to compare with: %s", error->message);
    return changes->base && add_working_tree(changes, changes->base, error) ? changes->base : NULL;
}

enum { MOST_FETCHED = 512 << 20 };

typedef VEC(Content *) Sides;

static bool fetch_sides(Arena *arena, ObjectReader *reader, const Sides *sides, size_t limit,
                        size_t *room, Error *error)
{
    Sides wanted = {0};
    VEC_EACH (side, sides)
        if ((size_t)(*side)->info->st_size <= MIN(limit, *room)) {
            *room -= (size_t)(*side)->info->st_size;
            VEC_PUSH(arena, &wanted, *side);
            VEC_PUSH(arena, &reader->names, (*side)->blob);
        }
    VEC_EACH (side, &wanted) {
        GitObject object;
        if (!objects_next(reader, limit, &object) || !objects_is_whole_blob(&object))
            return error_set(error, "git cannot read the object %s", (*side)->blob);
        Bytes bytes = arena_bytes(arena, object.bytes);
        **side = (Content){CONTENT_IN_MEMORY, (*side)->mode, .bytes = bytes, (*side)->info,
                           S_ISLNK((*side)->mode) ? bytes.data : NULL};
    }
    return true;
}

static bool is_blob(const Change *change, const Content *side)
{
    return side->place == CONTENT_IN_GIT && !change->is_secret &&
           (S_ISREG(side->mode) || S_ISLNK(side->mode));
}

static bool find_sizes(Arena *arena, const GitCall *git, Change *list, size_t count, Error *error)
{
    Sides sides = {0};
    Strings ids = {0};
    GitObjects found = {0};
    for (size_t at = 0; at < 2 * count; at++) {
        Content *side = at % 2 ? &list[at / 2].before : &list[at / 2].after;
        if (is_blob(&list[at / 2], side)) {
            VEC_PUSH(arena, &sides, side);
            VEC_PUSH(arena, &ids, side->blob);
        } else if (side->place == CONTENT_IN_GIT && !list[at / 2].is_secret) {
            side->link = arena_printf(arena, "the commit %s of a submodule", side->blob);
        }
    }
    if (!objects_find(arena, git, &ids, &found, error))
        return false;
    for (size_t at = 0; found.len == sides.len && at < sides.len; at++) {
        struct stat *info = ARENA_NEW(arena, struct stat);
        info->st_size = (off_t)found.items[at].size;
        sides.items[at]->info = info;
    }
    return found.len == sides.len || error_set(error, "git lacks some of its files; fetch them");
}

bool changes_fetch(Arena *arena, const GitCall *git, Change *list, size_t count, size_t limit,
                   bool (*needs_old)(const Change *change), Error *error)
{
    AUTO_OBJECTS ObjectReader reader = {git};
    size_t room = MOST_FETCHED;
    Sides new = {0}, old = {0};
    for (Change *change = list; change < list + count; change++)
        if (is_blob(change, &change->after))
            VEC_PUSH(arena, &new, &change->after);
    if (!find_sizes(arena, git, list, count, error) ||
        !fetch_sides(arena, &reader, &new, limit, &room, error))
        return false;
    for (Change *change = list; change < list + count; change++)
        if (is_blob(change, &change->before) && (!needs_old || needs_old(change)))
            VEC_PUSH(arena, &old, &change->before);
    return fetch_sides(arena, &reader, &old, limit, &room, error);
}
