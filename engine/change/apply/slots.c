#include "engine/change/apply/slots.h"

#include "engine/base/copy.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/apply/real.h"
#include "engine/change/stage.h"
#include "engine/git/index.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/limits.h>
#include <linux/xattr.h>
#include <signal.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
    Journal *journal;
    Map first;     /* by what tells a file from others: its first copy, which the rest link to */
    Map survivors; /* the same: a name that it still has in the folders */
    bool has_searched;
} Copier;

static bool copy_attribute(const char *from, const char *name, int to, const char *new_name)
{
    AUTO_ARENA Arena arena = {0};
    ssize_t size = lgetxattr(from, name, NULL, 0);
    char *value = size > 0 ? arena_alloc(&arena, (size_t)size) : NULL;
    return !value || ((size = lgetxattr(from, name, value, (size_t)size)) >= 0 &&
                      setxattr(fd_path(&arena, to), new_name, value, (size_t)size, 0) == 0);
}

/* Not every user may set a label, and the file then has the one that its folder gives. */
static bool copy_access(const char *from, int to)
{
    (void)copy_attribute(from, XATTR_NAME_SELINUX, to, XATTR_NAME_SELINUX);
    return copy_attribute(from, XATTR_NAME_POSIX_ACL_ACCESS, to, XATTR_NAME_POSIX_ACL_ACCESS) &&
           copy_attribute(from, XATTR_NAME_POSIX_ACL_DEFAULT, to, XATTR_NAME_POSIX_ACL_DEFAULT);
}

/* As if it were made in its folder, or in the nearest that is there yet. */
static bool inherit_access(const Journal *journal, const JournalItem *item, int to)
{
    const char *path = item->path[SIDE_NEW], *folder = NULL;
    while (!folder)
        folder = journal_across(journal, SIDE_NEW, path = path_folder(journal->arena, path));
    mode_t mode = item->info[SIDE_NEW].st_mode;
    return S_ISLNK(mode) ||
           (copy_attribute(folder, XATTR_NAME_POSIX_ACL_DEFAULT, to, XATTR_NAME_POSIX_ACL_ACCESS) &&
            (!S_ISDIR(mode) || copy_attribute(folder, XATTR_NAME_POSIX_ACL_DEFAULT, to,
                                              XATTR_NAME_POSIX_ACL_DEFAULT)));
}

/* Gives it as real_open does, private and with its bytes; or -1. */
static int make_copy(const char *from, const char *to, const struct stat *info, const char *link)
{
    AUTO_ARENA Arena arena = {0};
    int handle = real_make(to, info, link) ? real_open(to) : -1;
    bool is_file = S_ISREG(info->st_mode);
    if (handle < 0 || !(is_file || S_ISDIR(info->st_mode)))
        return handle;
    AUTO_CLOSE int source = from ? file_open_unnoticed(from) : -1;
    if (source < 0 && !is_file)
        return handle;
    AUTO_CLOSE int target =
        source < 0 ? -1 : open(fd_path(&arena, handle), (is_file ? O_WRONLY : 0) | O_CLOEXEC);
    if (target < 0 || (is_file && !copy_bytes(source, target)) ||
        !copy_attributes(source, target, XATTR_USER_PREFIX))
        fd_close(&handle);
    return handle;
}

static bool set_owner(int handle, uid_t user, gid_t group)
{
    struct stat now;
    return fstat(handle, &now) == 0 && ((now.st_uid == user && now.st_gid == group) ||
                                        fchownat(handle, "", user, group, AT_EMPTY_PATH) == 0);
}

/* A file system that has no modes refuses even an owner. */
static bool set_mode_and_times(int handle, const struct stat *info)
{
    return (real_set_mode(handle, info->st_mode | (S_ISDIR(info->st_mode) ? S_IRWXU : 0)) ||
            errno == EPERM) &&
           real_set_times(handle, info);
}

bool slots_copy_old(const JournalItem *item, const char *from, const char *to)
{
    const struct stat *info = &item->info[SIDE_OLD];
    AUTO_CLOSE int copy = make_copy(from, to, info, item->link);
    return copy >= 0 && set_owner(copy, info->st_uid, info->st_gid) && copy_access(from, copy) &&
           set_mode_and_times(copy, info);
}

static bool make_new(const Journal *journal, JournalItem *item, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    struct stat *info = &item->info[SIDE_NEW];
    const char *path = item->path[SIDE_NEW];
    bool is_file = S_ISREG(info->st_mode);
    AUTO_CLOSE int copy = make_copy(is_file ? item->source : NULL, item->slot, info, item->link);
    if (copy < 0)
        return error_set(error, "cannot write %s: %m", path);
    if (is_file && !text_equal(stage_digest(&arena, item->slot), item->digest))
        return error_set(error, "the staged bytes of %s are not those that were reviewed", path);
    /* An owner or a group that cannot be given becomes ours, as the receipt said. Our group gets no
     * right that it did not have. */
    bool has_group = set_owner(copy, info->st_uid, info->st_gid) ||
                     (errno == EPERM && set_owner(copy, geteuid(), info->st_gid));
    if (!has_group && !S_ISDIR(info->st_mode))
        info->st_mode &= ~(mode_t)(S_ISGID | S_IRWXG) | (info->st_mode & S_IRWXO) << 3;
    return ((has_group || errno == EPERM) &&
            (item->model ? copy_access(item->model, copy) : inherit_access(journal, item, copy)) &&
            set_mode_and_times(copy, info)) ||
           error_set(error, "cannot give %s its owner, mode and time: %m", path);
}

static Bytes identity_of(Arena *arena, const struct stat *info)
{
    return bytes_of(
        arena_printf(arena, "%jx:%jx", (uintmax_t)info->st_dev, (uintmax_t)info->st_ino));
}

/* A copy in the stage has lost its tie to the names that the file kept. */
static const char *find_survivor(Copier *copier, const JournalItem *item)
{
    Arena *arena = copier->journal->arena;
    if (!copier->has_searched) {
        Strings roots = {0};
        strings_add_all(arena, &roots, &copier->journal->roots);
        VEC_PUSH(arena, &roots, NULL);
        FTS *walk = fts_open((char *const *)roots.items, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
        Map wanted = {0};
        VEC_EACH (each, &copier->journal->items)
            if (each->kind == ITEM_OLD && each->info[SIDE_OLD].st_nlink > 1)
                *map_put(arena, &wanted, identity_of(arena, &each->info[SIDE_OLD])) = each;
        for (FTSENT *entry; walk && (entry = fts_read(walk));) {
            AUTO_ARENA Arena brief = {0};
            bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SL ||
                           entry->fts_info == FTS_DEFAULT;
            if (is_file && map_get(&wanted, identity_of(&brief, entry->fts_statp)))
                *map_put(arena, &copier->survivors, identity_of(arena, entry->fts_statp)) =
                    arena_strdup(arena, entry->fts_path);
        }
        if (walk)
            fts_close(walk);
        copier->has_searched = true;
    }
    /* The number may since have gone to another file. */
    const struct stat *old = &item->info[SIDE_OLD];
    const char *path = map_get(&copier->survivors, identity_of(arena, old));
    const JournalItem *named = journal_find(copier->journal, SIDE_NEW, path);
    struct stat now;
    if (!path || (named && named->kind == ITEM_NEW) || !real_look(path, &now) ||
        ((now.st_mode ^ old->st_mode) & S_IFMT))
        return NULL;
    if (!S_ISREG(now.st_mode))
        return text_equal(file_read_link(arena, AT_FDCWD, path), item->link) ? path : NULL;
    AUTO_CLOSE int ours = file_open_unnoticed(item->source);
    AUTO_CLOSE int theirs = file_open_unnoticed(path);
    return (theirs < 0 && named) || copy_is_same(ours, theirs) ? path : NULL;
}

static bool copy_old(Copier *copier, const JournalItem *item, Error *error)
{
    const Journal *journal = copier->journal;
    const struct stat *info = &item->info[SIDE_OLD];
    bool is_undo = journal->goal == SIDE_OLD;
    const char *to = is_undo ? item->slot : item->source;
    void **first = map_put(journal->arena, &copier->first, identity_of(journal->arena, info));
    const char *twin = *first;
    if (!twin && is_undo && info->st_nlink > 1 && !S_ISDIR(info->st_mode))
        twin = find_survivor(copier, item);
    *first = (char *)to;
    return (twin ? real_link(twin, to)
                 : slots_copy_old(item, is_undo ? item->source : item->path[SIDE_OLD], to)) ||
           error_set(error, is_undo ? "cannot write %s: %m" : "cannot keep a way back for %s: %m",
                     item->path[SIDE_OLD]);
}

static bool copy_new(Copier *copier, JournalItem *item, Error *error)
{
    Arena *arena = copier->journal->arena;
    const char *path = item->path[SIDE_NEW];
    struct stat *info = &item->info[SIDE_NEW];
    void **first = map_put(arena, &copier->first, bytes_of(item->source));
    const char *twin = item->kind == ITEM_LINKED ? item->source
                       : S_ISDIR(info->st_mode)  ? NULL
                                                 : *first;
    *first = (char *)item->slot;
    if (twin ? !real_link(twin, item->slot) && !error_set(error, "cannot write %s: %m", path)
             : !make_new(copier->journal, item, error))
        return false;
    /* It is known from now on by what its file system made of it. */
    if (item->digest && git_index_has_path(path))
        item->digest = stage_fingerprint(arena, item->source, path);
    return item->kind == ITEM_LINKED || S_ISDIR(info->st_mode) || real_look(item->slot, info) ||
           error_set(error, "cannot write %s: %m", path);
}

/* It is to keep nothing that it inherits from its folder. */
static bool make_hold(const char *hold, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info = {.st_mode = S_IFDIR};
    AUTO_CLOSE int handle = real_make(hold, &info, NULL) || errno == EEXIST ? real_open(hold) : -1;
    return (handle >= 0 && (real_set_mode(handle, S_IRWXU) || errno == EPERM) &&
            (removexattr(fd_path(&arena, handle), XATTR_NAME_POSIX_ACL_DEFAULT) == 0 ||
             errno == ENODATA || errno == ENOTSUP)) ||
           error_set(error, "cannot make the folder %s: %m", hold);
}

static bool is_interrupted(void)
{
    sigset_t waiting;
    return sigpending(&waiting) == 0 &&
           (sigismember(&waiting, SIGINT) == 1 || sigismember(&waiting, SIGTERM) == 1);
}

bool slots_fill(Journal *journal, Error *error)
{
    Copier copier = {journal};
    bool ok = make_hold(stage_path(journal->arena, journal->id, "held"), error);
    VEC_EACH (hold, &journal->holds)
        ok = ok && make_hold(*hold, error);
    VEC_EACH (item, &journal->items) {
        ok = ok && (!is_interrupted() || error_set(error, "it was interrupted"));
        if (item->kind == ITEM_OLD)
            ok = ok && (text_equal(item->slot, item->source) || copy_old(&copier, item, error));
        else if (!item->path[SIDE_OLD] && journal->goal == SIDE_NEW)
            ok = ok && copy_new(&copier, item, error);
    }
    return ok;
}
