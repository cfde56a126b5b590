#include "engine/change/apply/moves.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/apply/conflicts.h"
#include "engine/change/apply/real.h"
#include "engine/change/apply/slots.h"
#include "engine/change/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A folder that stays closed makes a later step fail, which names the file. */
void moves_open_folders(const Journal *journal)
{
    JournalSide side = journal->state.side;
    VEC_EACH (each, &journal->order[side]) {
        AUTO_CLOSE int folder =
            S_ISDIR((*each)->info[side].st_mode) ? real_open((*each)->path[side]) : -1;
        struct stat now;
        if (folder >= 0 && fstat(folder, &now) == 0 && S_ISDIR(now.st_mode) &&
            now.st_uid == geteuid() && (now.st_mode & S_IRWXU) != S_IRWXU)
            (void)real_set_mode(folder, now.st_mode | S_IRWXU);
    }
}

static bool take_out(const Journal *journal, const JournalItem *item, Error *error)
{
    JournalSide side = journal->state.side;
    const char *path = item->path[side];
    struct stat info;
    bool is_out = real_look(item->slot, &info) || (errno == ENOENT && real_move(path, item->slot));
    /* overlayfs renames no folder of a lower layer. */
    if (!is_out && errno == EXDEV && item->kind == ITEM_OLD && S_ISDIR(item->info[side].st_mode))
        is_out = slots_copy_old(item, path, item->slot) && real_remove(path);
    if (!is_out)
        return error_set(error, "cannot move %s: %m", path);
    return item->kind == ITEM_MOVED || conflicts_check_taken(journal, side, item, error);
}

bool moves_take_out(const Journal *journal, Error *error)
{
    JournalSide side = journal->state.side;
    moves_open_folders(journal);
    for (size_t at = journal->order[side].len; at--;) {
        const JournalItem *item = journal->order[side].items[at];
        if (item->slot && !take_out(journal, item, error))
            return false;
    }
    return true;
}

static bool put_in(const JournalItem *item, JournalSide side, Error *error)
{
    const char *path = item->path[side];
    struct stat info;
    if (real_look(item->slot, &info) ? real_move(item->slot, path) : errno == ENOENT)
        return true;
    if (errno != EEXIST)
        return error_set(error, "cannot move %s to %s: %m", item->slot, path);
    /* An old folder waits empty, so one that is there serves as well. */
    if (item->kind == ITEM_OLD && S_ISDIR(info.st_mode) && real_look(path, &info) &&
        S_ISDIR(info.st_mode) && real_remove(item->slot))
        return true;
    return error_set(error, "%s now exists, in the way of %s", path, item->slot);
}

/* A new file got all this when it was made, and what the set does not alter is left alone. */
static bool settle(const JournalItem *item, JournalSide side, Error *error)
{
    const struct stat *wanted = &item->info[side];
    bool is_folder = S_ISDIR(wanted->st_mode);
    if (!is_folder && !item->sets_mode && !item->sets_group && !item->sets_time)
        return true;
    AUTO_CLOSE int file = real_open(item->path[side]);
    struct stat now;
    if (file < 0 || fstat(file, &now) < 0)
        return real_is_absent(errno) || error_set(error, "cannot reach %s: %m", item->path[side]);
    if ((now.st_mode ^ wanted->st_mode) & S_IFMT)
        return true;
    bool needs_group = item->sets_group && now.st_gid != wanted->st_gid;
    bool was_opened = is_folder && now.st_mode == (wanted->st_mode | S_IRWXU);
    /* A change of group takes the setuid bit away. */
    bool needs_mode =
        needs_group || ((item->sets_mode || was_opened) && now.st_mode != wanted->st_mode);
    bool needs_time = (item->sets_time || (is_folder && wanted->st_mtim.tv_nsec != UTIME_OMIT)) &&
                      clock_compare(now.st_mtim, wanted->st_mtim);
    /* Only its owner can give a folder its time back. */
    return ((!needs_group || fchownat(file, "", (uid_t)-1, wanted->st_gid, AT_EMPTY_PATH) == 0) &&
            (!needs_mode || real_set_mode(file, wanted->st_mode)) &&
            (!needs_time || real_set_times(file, wanted) ||
             (errno == EPERM && !item->sets_time))) ||
           error_set(error, "cannot set the mode, group or time of %s: %m", item->path[side]);
}

/* A folder comes after what it holds, since its mode may close it. */
static bool settle_all(const Journal *journal, bool ok, Error *error)
{
    AUTO_ERROR Error later = {0};
    JournalSide side = journal->state.side;
    for (size_t at = journal->order[side].len; at--;)
        ok &= settle(journal->order[side].items[at], side, ok ? error : &later);
    return ok;
}

/* A disk may be unplugged, and an empty slot then proves nothing. */
static bool can_reach(const Strings *folders, Error *error)
{
    struct stat info;
    VEC_EACH (folder, folders)
        if (!real_look(*folder, &info))
            return error_set(error, "cannot reach %s: %m", *folder);
    return true;
}

bool moves_put_in(const Journal *journal, Error *error)
{
    AUTO_ERROR Error later = {0};
    JournalSide side = journal->state.side;
    moves_open_folders(journal);
    if (!can_reach(&journal->roots, error) || !can_reach(&journal->holds, error))
        return false;
    bool ok = true;
    VEC_EACH (item, &journal->order[side])
        ok &= !(*item)->slot || put_in(*item, side, ok ? error : &later);
    return settle_all(journal, ok, error);
}

bool moves_clear(const Journal *journal, Error *error)
{
    JournalSide side = journal->state.side;
    if (journal->holds.len)
        moves_open_folders(journal);
    VEC_EACH (item, &journal->items) {
        if (item->kind == ITEM_OLD && text_equal(item->slot, item->source))
            continue;
        const char *spare = !item->path[side]        ? item->slot
                            : item->kind == ITEM_OLD ? item->source
                                                     : NULL;
        if (spare && !real_remove(spare))
            return error_set(error, "cannot remove %s: %m", spare);
    }
    VEC_EACH (hold, &journal->holds)
        if (!real_remove(*hold))
            return error_set(error, "cannot remove %s: %m", *hold);
    /* Folders were opened for the holds, and for the copies if nothing came to be moved. */
    return !journal->holds.len || (settle_all(journal, true, error) && moves_sync(journal, error));
}

typedef struct {
    Arena arena;
    bool is_wide;      /* each file system is synced whole, and once */
    VEC(dev_t) synced; /* those that were */
} Syncing;

static bool sync_path(Syncing *syncing, const char *path, Error *error)
{
    struct stat info;
    if (!path || !real_look(path, &info) || !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        return true;
    if (VEC_HAS(&syncing->synced, info.st_dev))
        return true;
    AUTO_CLOSE int fd = file_open_unnoticed(path);
    bool is_wide = syncing->is_wide || fd < 0;
    /* What its mode closes is synced with all its file system, through a folder above. */
    for (const char *above = path; fd < 0 && errno == EACCES && above[1];)
        fd = file_open_unnoticed(above = path_folder(&syncing->arena, above));
    if (is_wide)
        VEC_PUSH(&syncing->arena, &syncing->synced, info.st_dev);
    return (fd >= 0 && ((is_wide ? syncfs(fd) : fsync(fd)) == 0 || errno == EINVAL)) ||
           error_set(error, "cannot write %s: %m", path);
}

/* To sync a file system waits for every other program's writes, so a few files go one by one. */
bool moves_sync(const Journal *journal, Error *error)
{
    enum { FEW = 32 };
    JournalSide side = journal->state.side;
    Syncing syncing = {.is_wide = journal->items.len > FEW};
    bool ok = sync_path(&syncing, stage_path(&syncing.arena, journal->id, "held"), error) &&
              sync_path(&syncing, stage_path(&syncing.arena, journal->id, ""), error);
    VEC_EACH (hold, &journal->holds)
        ok = ok && sync_path(&syncing, *hold, error);
    VEC_EACH (item, &journal->items) {
        if (syncing.is_wide && item->slot)
            continue;
        bool is_copy = item->kind == ITEM_NEW ||
                       (item->kind == ITEM_OLD && !text_equal(item->slot, item->source));
        bool is_altered = S_ISDIR(item->info[side].st_mode) || item->sets_mode ||
                          item->sets_group || item->sets_time;
        ok = ok && sync_path(&syncing, is_copy ? item->slot : NULL, error) &&
             sync_path(&syncing, is_copy && item->kind == ITEM_OLD ? item->source : NULL, error) &&
             sync_path(&syncing, is_altered ? item->path[side] : NULL, error);
    }
    arena_free(&syncing.arena);
    return ok;
}
