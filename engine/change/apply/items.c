#include "engine/change/apply/items.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"

#include <fcntl.h>
#include <unistd.h>

void items_add_one(Journal *journal, const Change *change, size_t index)
{
    Arena *arena = journal->arena;
    const Content *before = &change->before, *after = &change->after, *linked = &change->linked;
    const char *path = path_normal(arena, path_join(arena, change->root, change->path));
    const Content *real = before->place ? before : linked;
    bool keeps_file = real->place && after->place && text_equal(real->file, after->file);
    journal->changes++;
    const char *model = change->in_place ? real->file : NULL;
    if (before->place && keeps_file) {
        const struct stat *old = before->info, *new = after->info;
        VEC_PUSH(arena, &journal->items,
                 (JournalItem){change->kind == CHANGE_RENAMED ? ITEM_MOVED : ITEM_STAYS,
                               {before->file, path},
                               {*old, *new},
                               .link = before->link,
                               .change = index,
                               .sets_mode = old->st_mode != new->st_mode,
                               .sets_group = old->st_gid != new->st_gid,
                               .sets_time = clock_compare(old->st_mtim, new->st_mtim)});
        return;
    }
    if (before->place)
        VEC_PUSH(arena, &journal->items,
                 (JournalItem){ITEM_OLD,
                               {before->file},
                               {*before->info},
                               .link = before->link,
                               .digest = before->digest,
                               .model = model,
                               .change = index});
    if (after->place)
        VEC_PUSH(arena, &journal->items,
                 (JournalItem){keeps_file ? ITEM_LINKED : ITEM_NEW,
                               {NULL, path},
                               {keeps_file ? *linked->info : (struct stat){0}, *after->info},
                               .source = after->file,
                               .link = after->link,
                               .digest = after->digest,
                               .model = model,
                               .change = index});
}

/* What they are like is filled in by the check for conflicts. */
static void add_folders(Journal *journal)
{
    Arena *arena = journal->arena;
    __typeof__(journal->items) folders = {0};
    Map known = {0};
    for (JournalSide side = SIDE_OLD; side <= SIDE_NEW; side++)
        VEC_EACH (each, &journal->order[side]) {
            JournalItem folder = {ITEM_STAYS, .info = {{.st_mode = S_IFDIR}, {.st_mode = S_IFDIR}}};
            const char *here = folder.path[side] = path_folder(arena, (*each)->path[side]);
            if ((*each)->kind == ITEM_STAYS || journal_find(journal, side, here) ||
                !(folder.path[journal_other(side)] = journal_across(journal, side, here)))
                continue;
            if (map_add(arena, &known, bytes_of(folder.path[SIDE_OLD])))
                VEC_PUSH(arena, &folders, folder);
        }
    VEC_EACH (folder, &folders)
        VEC_PUSH(arena, &journal->items, *folder);
}

void items_add(Journal *journal, const Changes *changes, const bool *chosen)
{
    for (size_t at = 0; at < changes->list.len; at++) {
        const Change *change = &changes->list.items[at];
        if (chosen && !chosen[at])
            continue;
        items_add_one(journal, change, at);
        strings_add_once(journal->arena, &journal->roots, change->root);
    }
    journal_index(journal);
    add_folders(journal);
    journal_index(journal);
    for (JournalSide side = SIDE_OLD; side <= SIDE_NEW; side++)
        VEC_EACH (each, &journal->order[side]) {
            const JournalItem *item = *each;
            JournalItem *folder =
                journal_find(journal, side, path_folder(journal->arena, item->path[side]));
            if (folder && item->kind != ITEM_STAYS)
                folder->gets_names |=
                    !item->model || changes->list.items[item->change].kind != CHANGE_CHANGED;
        }
}

/* Names all the folders between which a file can be renamed; NULL if this one is not there. */
static const char *mount_of(Arena *arena, const char *folder)
{
    struct statx info;
    return statx(AT_FDCWD, folder, 0, STATX_MNT_ID, &info) < 0
               ? NULL
               : arena_printf(arena, "%llu %u:%u", (unsigned long long)info.stx_mnt_id,
                              info.stx_dev_major, info.stx_dev_minor);
}

/* The nearest folder above it that has the same path all along. */
static const char *anchor_of(const Journal *journal, const JournalItem *item)
{
    JournalSide side = item->path[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
    const char *folder = NULL;
    for (; item; item = journal_carrier(journal, side, folder))
        folder = path_folder(journal->arena, item->path[side]);
    return folder;
}

/* Another user's folder can be renamed, but not moved to another folder. */
static bool must_stay_in(const JournalItem *item, const char *anchor)
{
    const char *path = item->path[SIDE_OLD];
    const struct stat *info = &item->info[SIDE_OLD];
    return item->kind == ITEM_MOVED && S_ISDIR(info->st_mode) && info->st_uid != geteuid() &&
           path_base(path) == path + strlen(anchor) + 1;
}

static char *hidden_name(Arena *arena, const char *folder)
{
    return arena_printf(arena, "%s/.cagecheck-%s", folder, digest_random_id(arena));
}

bool items_place_slots(Journal *journal, Error *error)
{
    Arena *arena = journal->arena;
    char *held = stage_path(arena, journal->id, "held");
    const char *own = mount_of(arena, path_folder(arena, held));
    Map holds = {0}; /* by mount, and by anchor */
    *map_put(arena, &holds, bytes_of(text_or_empty(own))) = held;
    VEC_EACH (item, &journal->items) {
        if (item->kind == ITEM_STAYS)
            continue;
        const char *anchor = anchor_of(journal, item);
        char *hold = map_get(&holds, bytes_of(anchor));
        const char *mount = hold ? NULL : mount_of(arena, anchor);
        if (!hold && !mount)
            return error_set(error, "cannot look at %s: %m", anchor);
        if (!hold && !(hold = map_get(&holds, bytes_of(mount)))) {
            hold = hidden_name(arena, anchor);
            *map_put(arena, &holds, bytes_of(mount)) = hold;
            VEC_PUSH(arena, &journal->holds, hold);
        }
        *map_put(arena, &holds, bytes_of(anchor)) = hold;
        const char *name = item->kind == ITEM_OLD ? stage_old_name(arena, item->change)
                                                  : arena_printf(arena, "%zu", item->change);
        item->slot = path_join(arena, hold, name);
        if (must_stay_in(item, anchor))
            item->slot = hidden_name(arena, anchor);
        if (item->kind == ITEM_OLD)
            item->source = path_join(arena, held, name);
    }
    return true;
}
