/* Puts a diff into a rehearsal's view. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/from_shadow.h"
#include "engine/change/patch_fit.h"
#include "engine/rehearsal/state.h"
#include "engine/shadow/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

enum { LARGEST_FILE = 64 << 20, EXECUTE_BITS = S_IXUSR | S_IXGRP | S_IXOTH };

/* One file's change. */
typedef struct {
    Patch *patch;
    const FilePatch *file;
    const char *from, *to; /* absolute and normal */
    Node *node;            /* that it starts from, or NULL */
    Bytes after;           /* NULL data if that one's bytes stay */
    mode_t mode;
} Step;

typedef VEC(Step) Steps;

/* Which of two names `diff -u` means: what they have in common, as for old/x and new/x, or for x
 * and x.orig; or one of them. */
typedef enum { NAME_IN_COMMON, NAME_OLD, NAME_NEW, NAME_CHOICES } NameChoice;

static bool refuse(Rehearsal *rehearsal, const char *path, const char *why)
{
    const char *start = rehearsal->request->start;
    path += path_within(path, start) && path[strlen(start)] ? strlen(start) + 1 : 0;
    return error_set(rehearsal->error, "the patch does not fit %s: %s", path, why);
}

/* Whatever the policy says of it, no change is made. */
static bool block(Rehearsal *rehearsal, RuleId rule, const char *path, const char *message)
{
    findings_add_within(rehearsal->findings, (Finding){rule, .target = path, .message = message},
                        ACTION_HOLD, ACTION_BLOCK);
    rehearsal->refused = true;
    return false;
}

static bool block_link(Rehearsal *rehearsal, const char *path)
{
    return block(rehearsal, RULE_OUTSIDE_WRITE, path,
                 "The patch goes through a link, which could lead anywhere.");
}

static const char *in_common(const FilePatch *file)
{
    const char *old = file->old, *new = file->new;
    if (text_starts(old, new) || text_starts(new, old))
        return strlen(old) < strlen(new) ? old : new;
    const char *common = file->kind == PATCH_ADD ? new : old;
    for (const char *a = old + strlen(old), *b = new + strlen(new);; a--, b--) {
        if ((a == old || a[-1] == '/') && (b == new || b[-1] == '/'))
            common = b;
        if (a == old || b == new || a[-1] != b[-1])
            return common;
    }
}

/* git names files from the top of the repository, wherever it ran. */
static const char *base_of(Rehearsal *rehearsal, Patch *patch)
{
    Arena *arena = &rehearsal->arena;
    const char *start = rehearsal->request->start, *top = git_nearest_root(arena, start);
    VEC_EACH (file, &patch->files)
        if (top && file->form == PATCH_GIT && path_within(path_join(arena, top, file->new), start))
            return top;
    return start;
}

/* Only git can mean a folder that is named ~. */
static const char *path_of(Rehearsal *rehearsal, const char *base, const FilePatch *file,
                           const char *name)
{
    Arena *arena = &rehearsal->arena;
    bool in_home = file->form != PATCH_GIT && text_starts(name, "~/");
    return path_normal(arena, in_home ? path_join(arena, rehearsal->policy->real_home, name + 2)
                                      : path_join(arena, base, name));
}

/* Says whether every file that needed the choice is there by it. */
static bool name_files(Rehearsal *rehearsal, Patch *patch, Steps *steps, NameChoice choice)
{
    Arena *arena = &rehearsal->arena;
    const char *base = base_of(rehearsal, patch);
    bool are_there = true;
    steps->len = 0;
    VEC_EACH (file, &patch->files) {
        const char *names[] = {in_common(file), file->old, file->new};
        bool moves = file->kind == PATCH_RENAME || file->kind == PATCH_COPY;
        Step step = {patch, file, path_of(rehearsal, base, file, names[moves ? NAME_OLD : choice]),
                     path_of(rehearsal, base, file, names[moves ? NAME_NEW : choice])};
        are_there &= moves || file->kind == PATCH_ADD || text_equal(file->old, file->new) ||
                     tree_find(&rehearsal->shadow, step.from);
        VEC_PUSH(arena, steps, step);
    }
    return are_there;
}

static void judge_path(Rehearsal *rehearsal, const char *path, bool only_reads)
{
    if (own_files_holds(&rehearsal->own, path) || strings_contain(&rehearsal->own.ways, path))
        block(rehearsal, RULE_POLICY_TAMPER, path, NULL);
    else if (!path_within_any(path, &rehearsal->request->folders))
        block(rehearsal, only_reads ? RULE_OUTSIDE_READ : RULE_OUTSIDE_WRITE, path,
              "The patch names a file outside the folders.");
}

/* Finds the name, by folders alone; with `makes`, those that are missing are made. Where there is
 * no such folder, the place stays empty. */
static bool reach(Rehearsal *rehearsal, const char *path, bool makes, Place *place)
{
    Shadow *shadow = &rehearsal->shadow;
    AUTO_ARENA Arena arena = {0};
    Strings names = text_words(&arena, path, "/");
    Node *folder = shadow->top;
    for (size_t at = 0; at < names.len; at++) {
        Entry *entry;
        errno = ENAMETOOLONG;
        if (strlen(path) >= PATH_MAX || strlen(names.items[at]) > NAME_MAX ||
            (!folder->is_way && (errno = tree_denies(shadow, folder, X_OK))) ||
            !(entry = tree_entry(shadow, folder, names.items[at])))
            return refuse(rehearsal, path, strerror(errno));
        bool is_last = at + 1 == names.len;
        if (entry->now && entry->now->is_private)
            return refuse(rehearsal, path, "it lies in a cache, and those are never applied");
        if (makes && (is_last || !entry->now) &&
            ((errno = tree_denies(shadow, folder, W_OK)) ||
             (!is_last &&
              (errno = tree_add(shadow, folder, entry,
                                S_IFDIR | tree_masked(folder, ACCESSPERMS, shadow->umask), NULL)))))
            return refuse(rehearsal, path, strerror(errno));
        if (is_last) {
            *place = (Place){.node = entry->now, .folder = folder, .entry = entry};
            return true;
        }
        if ((folder = entry->now) && folder->link)
            return block_link(rehearsal, path);
        if (!folder || !S_ISDIR(folder->info.st_mode))
            break;
    }
    return !makes || refuse(rehearsal, path, "a file has the name of one of its folders");
}

static bool read_node(Rehearsal *rehearsal, const Step *step, Buf *bytes)
{
    Node *node = step->node;
    if (!node || node->link) {
        buf_add_text(bytes, node ? node->link : "");
        return true;
    }
    if (tree_is_secret(&rehearsal->shadow, node))
        return block(rehearsal, RULE_SECRET_PATH_READ, step->from,
                     "The patch needs the content of a secret file, which is never read.");
    AUTO_CLOSE int fd = contents_open(&rehearsal->shadow, &(Place){.node = node}, O_RDONLY);
    return (fd >= 0 && fd_read_all(fd, LARGEST_FILE, bytes)) ||
           refuse(rehearsal, step->from, strerror(errno));
}

/* A file keeps its mode, but for whether those who may read it may run it. */
static mode_t mode_after(const Step *step)
{
    mode_t wanted = step->file->new_mode;
    mode_t mode = step->node ? step->node->info.st_mode : S_IFREG | DEFFILEMODE;
    if (S_ISLNK(wanted ? wanted : mode))
        return S_IFLNK | ACCESSPERMS;
    if (!wanted)
        return mode;
    return (mode & ~(mode_t)EXECUTE_BITS) | (wanted & S_IXUSR ? (mode >> 2) & EXECUTE_BITS : 0);
}

/* Some diffs show a new file only by a hunk at its start that adds to nothing. */
static bool may_add(const FilePatch *file)
{
    const Hunk *hunk = file->hunks.items;
    bool only_adds = file->kind == PATCH_EDIT && file->form != PATCH_CODEX &&
                     file->hunks.len == 1 && hunk->header.size && !hunk->start;
    for (size_t at = 0; only_adds && at < hunk->lines.len; at++)
        only_adds = hunk->lines.items[at].sign == '+';
    return only_adds || file->kind == PATCH_ADD;
}

/* Works out what the file is to be, and changes nothing. */
static bool prepare(Rehearsal *rehearsal, Step *step)
{
    const FilePatch *file = step->file;
    Place place = {0};
    if (file->kind != PATCH_ADD && !reach(rehearsal, step->from, false, &place))
        return false;
    Node *node = step->node = place.node;
    if (!node && !may_add(file))
        return refuse(rehearsal, step->from,
                      arena_printf(&rehearsal->arena, "there is no such file in %s",
                                   rehearsal->request->start));
    if (node && node->link &&
        (S_ISREG(file->new_mode) || (file->hunks.len && !S_ISLNK(file->old_mode))))
        return block_link(rehearsal, step->from);
    if (node && ((node->info.st_mode | file->old_mode | file->new_mode) & S_IFMT) !=
                    (node->link ? S_IFLNK : S_IFREG))
        return refuse(rehearsal, step->from, "it is of another type than the patch says");
    step->mode = mode_after(step);
    if (node && !file->hunks.len && file->kind != PATCH_COPY)
        return file->kind || file->new_mode ||
               refuse(rehearsal, step->from, "it has no hunk for it");
    AUTO_BUF Buf before = {0}, after = {0};
    if (!read_node(rehearsal, step, &before))
        return false;
    if (!patch_fit(step->patch, file, FIT_SURELY, buf_bytes(&before), &after, rehearsal->error))
        return refuse(rehearsal, step->from, rehearsal->error->message);
    if (file->kind == PATCH_DELETE)
        return !after.size ||
               refuse(rehearsal, step->from, "it has more lines than the patch deletes");
    if (S_ISLNK(step->mode) &&
        (!after.size || after.size >= PATH_MAX || strlen(after.data) != after.size))
        return refuse(rehearsal, step->to, "no link can hold that text");
    if (!node || file->kind == PATCH_COPY || !bytes_equal(buf_bytes(&before), buf_bytes(&after)))
        step->after = arena_bytes(&rehearsal->arena, buf_bytes(&after));
    return true;
}

/* As git and patch do, it takes along the folders that this leaves empty. */
static bool take_away(Rehearsal *rehearsal, const Step *step)
{
    Shadow *shadow = &rehearsal->shadow;
    Place place = {0};
    if (!reach(rehearsal, step->from, true, &place) || !place.folder)
        return false;
    Node *folder = place.folder;
    tree_set(shadow, folder, place.entry, NULL);
    for (const char *path = path_folder(&rehearsal->arena, step->from);
         step->file->form != PATCH_CODEX && !path_within(rehearsal->request->start, path) &&
         !strings_contain(&rehearsal->request->folders, path) && !folder->is_pinned &&
         !tree_load(shadow, folder) && !folder->count && !tree_denies(shadow, folder->folder, W_OK);
         path = path_folder(&rehearsal->arena, path)) {
        tree_set(shadow, folder->folder, tree_entry(shadow, folder->folder, folder->name), NULL);
        folder = folder->folder;
    }
    return true;
}

/* A file is written in place, so that a renamed one is still known as that. But its other names,
 * and another user's file, are left alone. */
static bool put(Rehearsal *rehearsal, const Step *step)
{
    Shadow *shadow = &rehearsal->shadow;
    Place place = {0};
    if (!reach(rehearsal, step->to, true, &place) || !place.folder)
        return false;
    Node *node = step->node, *there = place.node;
    bool overwrites = step->file->form == PATCH_CODEX && there && S_ISREG(there->info.st_mode);
    if (there && !overwrites && (there != node || step->file->kind == PATCH_COPY))
        return refuse(rehearsal, step->to, "it exists already");
    bool is_own = node && node->info.st_uid == shadow->user;
    if (node && !is_own && !step->after.data && step->mode != node->info.st_mode)
        return refuse(rehearsal, step->to, "it is another user's");
    if (step->after.data &&
        (!is_own || node->link || step->file->kind == PATCH_COPY || tree_seen(node)->st_nlink > 1))
        node = tree_make(shadow, place.folder, step->mode,
                         S_ISLNK(step->mode) ? step->after.data : NULL);
    if (!node)
        return refuse(rehearsal, step->to, strerror(errno));
    if (node != there)
        tree_set(shadow, place.folder, place.entry, node);
    tree_touch(shadow, node);
    node->info.st_mode = step->node || node->link
                             ? step->mode
                             : S_IFREG | tree_masked(place.folder, step->mode, shadow->umask);
    if (!step->after.data || node->link)
        return true;
    int fd = (errno = contents_store(shadow, node, true))
                 ? -1
                 : open(node->stored, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return (fd >= 0 && fd_write_and_close(fd, step->after)) ||
           error_set(rehearsal->error, "cannot stage %s: %m", step->to);
}

/* The files of one commit all start from what was there before it. A second change to one file
 * starts from the first. */
static Step *end_of_commit(Step *first, const Step *end)
{
    AUTO_ARENA Arena arena = {0};
    Map changed = {0};
    Step *step = first;
    for (; step < end && (step == first || !step->file->begins_commit); step++) {
        PatchKind kind = step->file->kind;
        const Step *earlier = map_get(&changed, bytes_of(step->from));
        bool swaps = earlier && kind == PATCH_RENAME && !text_equal(earlier->from, step->from);
        if (earlier && kind != PATCH_COPY && !swaps)
            break;
        *map_put(&arena, &changed, bytes_of(step->to)) = step;
        if (kind == PATCH_RENAME)
            *map_put(&arena, &changed, bytes_of(step->from)) = step;
    }
    return step;
}

static bool apply_commit(Rehearsal *rehearsal, Step *first, const Step *end)
{
    for (Step *step = first; step < end; step++)
        if (!prepare(rehearsal, step))
            return false;
    for (Step *step = first; step < end; step++)
        if ((step->file->kind == PATCH_DELETE || step->file->kind == PATCH_RENAME) &&
            !take_away(rehearsal, step))
            return false;
    for (Step *step = first; step < end; step++)
        if (step->file->kind != PATCH_DELETE && !put(rehearsal, step))
            return false;
    return true;
}

static bool apply_all(Rehearsal *rehearsal, Patch *patch)
{
    Steps steps = {0};
    NameChoice choice = NAME_IN_COMMON;
    while (choice < NAME_CHOICES && !name_files(rehearsal, patch, &steps, choice))
        choice++;
    if (choice == NAME_CHOICES)
        name_files(rehearsal, patch, &steps, NAME_IN_COMMON);
    VEC_EACH (step, &steps) {
        judge_path(rehearsal, step->from, step->file->kind == PATCH_COPY);
        judge_path(rehearsal, step->to, false);
    }
    const Step *end = steps.items + steps.len;
    for (Step *step = steps.items, *next; !rehearsal->refused && step < end; step = next) {
        next = end_of_commit(step, end);
        if (!apply_commit(rehearsal, step, next))
            return false;
    }
    return !rehearsal->refused;
}

bool rehearsal_patch(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                     Error *error)
{
    RehearsalRequest idle = *request;
    idle.argv = (Strings){(const char *[]){"true"}, 1};
    Rehearsal *rehearsal = &(Rehearsal){&idle, request->policy, findings, result, error};
    Patch patch;
    bool fits = patch_read(&rehearsal->arena, request->text, &patch, error) &&
                rehearsal_plan(rehearsal) && apply_all(rehearsal, &patch);
    if (fits)
        changes_from_shadow(&result->changes, &rehearsal->shadow);
    rehearsal_close(rehearsal);
    return fits || rehearsal->refused;
}
