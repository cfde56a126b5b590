#include "engine/change/apply/conflicts.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/change/apply/real.h"
#include "engine/change/stage.h"
#include "engine/git/index.h"
#include "engine/policy/places.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <unistd.h>

typedef struct {
    Journal *journal;
    JournalSide side;
    struct timespec since; /* the rehearsal, or the last apply or undo */
    Strings found;
    Map named;
    const char *refs; /* of the repository that was checked last */
} ConflictSearch;

static const char CHANGED[] = "has changed";

/* What lies under a path that is named follows from it. */
static void report(ConflictSearch *search, const char *path, const char *what)
{
    Arena *arena = search->journal->arena;
    for (const char *end = path + strlen(path); end && end > path;
         end = memrchr(path, '/', (size_t)(end - path)))
        if (map_get(&search->named, (Bytes){path, (size_t)(end - path)}))
            return;
    map_add(arena, &search->named, bytes_of(path));
    strings_printf(arena, &search->found, "%s %s", path, what);
}

static void report_unreachable(ConflictSearch *search, const char *path)
{
    int cause = errno;
    Arena *arena = search->journal->arena;
    struct stat info;
    while (cause == ELOOP && !real_look(path, &info) && errno == ELOOP)
        path = path_folder(arena, path);
    /* Below a folder that the apply closed, only what is taken out can be looked at. */
    if (cause != EACCES || search->side == SIDE_OLD)
        report(search, path,
               cause == ELOOP ? "is now a link"
               : real_is_absent(cause)
                   ? "is gone"
                   : arena_printf(arena, "cannot be reached (%s)", strerror(cause)));
}

static bool looks_the_same(const JournalItem *item, const struct stat *seen, const char *path,
                           const struct stat *now)
{
    AUTO_ARENA Arena arena = {0};
    if (S_ISLNK(now->st_mode))
        return text_equal(file_read_link(&arena, AT_FDCWD, path), item->link);
    return !S_ISREG(now->st_mode) ||
           (now->st_size == seen->st_size && !clock_compare(now->st_mtim, seen->st_mtim));
}

/* Whether its bytes say that it is the same; `otherwise` where they cannot be compared. */
static bool has_digest(const JournalItem *item, JournalSide side, const char *path, bool otherwise)
{
    AUTO_ARENA Arena arena = {0};
    const char *digest = item->digest ? stage_fingerprint(&arena, path, item->path[side]) : NULL;
    return digest ? text_equal(digest, item->digest) : otherwise;
}

/* Git writes its index anew whenever it has looked at the files. */
static bool is_refreshed_index(const JournalItem *item, JournalSide side, const char *path)
{
    return git_index_has_path(item->path[side]) && has_digest(item, side, path, false);
}

/* Without it, a linked item may be the last name of its bytes. */
static bool has_first_name(const Journal *journal, const JournalItem *item, const struct stat *now)
{
    const char *path = journal_across(journal, SIDE_OLD, item->source);
    struct stat first;
    return !path || (real_look(path, &first) ? first.st_ino == now->st_ino : errno == EACCES);
}

static bool is_unchanged(const ConflictSearch *search, const JournalItem *item,
                         const struct stat *now)
{
    JournalSide side = search->side;
    const struct stat *seen = &item->info[side];
    const char *path = item->path[side];
    bool has_mode = now->st_mode == seen->st_mode, has_group = now->st_gid == seen->st_gid;
    bool has_time = !clock_compare(now->st_mtim, seen->st_mtim);
    bool gains_rights =
        item->info[journal_other(side)].st_mode & ~now->st_mode & (S_ISUID | S_ISGID);
    if (item->kind == ITEM_LINKED)
        return has_first_name(search->journal, item, now);
    if (S_ISDIR(now->st_mode) || (item->kind == ITEM_STAYS && !gains_rights))
        return (has_mode || !item->sets_mode) && (has_group || !item->sets_group) &&
               (has_time || !item->sets_time || S_ISDIR(now->st_mode));
    if (is_refreshed_index(item, side, path))
        return true;
    if (!has_mode || !has_group || !looks_the_same(item, seen, path, now))
        return false;
    /* An edit can keep the size and put the time back. Only ctime shows that, and a move too. */
    if (!S_ISREG(now->st_mode) || item->kind == ITEM_MOVED ||
        (side == SIDE_OLD && now->st_ino == seen->st_ino &&
         !clock_compare(now->st_ctim, seen->st_ctim)))
        return true;
    return has_digest(item, side, path,
                      search->journal->has_run && clock_compare(now->st_ctim, search->since) <= 0);
}

/* A lease is refused while another has the file open so. Only an owner can ask for one, and a
 * network file system refuses it for reasons of its own. */
static bool is_open_elsewhere(int fd, int lease)
{
    /* The signal for a lease that somebody waits on would otherwise end this process. */
    bool is_open =
        fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, lease) < 0 && errno == EAGAIN;
    (void)fcntl(fd, F_SETLEASE, F_UNLCK);
    struct statfs system;
    return is_open && fstatfs(fd, &system) == 0 && system.f_type != NFS_SUPER_MAGIC &&
           system.f_type != CIFS_SUPER_MAGIC && system.f_type != SMB2_SUPER_MAGIC;
}

static bool is_database(int fd)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    return pread(fd, start, sizeof start, 0) == sizeof start && !memcmp(start, magic, sizeof start);
}

static void check_use(ConflictSearch *search, const char *path, bool is_rewritten)
{
    AUTO_CLOSE int fd = file_open_unnoticed(path);
    struct flock lock = {.l_type = F_WRLCK};
    bool is_locked = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd < 0 || !(is_locked || is_open_elsewhere(fd, F_WRLCK)))
        return;
    bool is_written = is_open_elsewhere(fd, F_RDLCK);
    if ((is_locked || is_written) && is_database(fd))
        report(search, path, "is a database that another program has open");
    else if (is_rewritten && is_written)
        report(search, path, "is open in another program, whose next writes would be lost");
}

/* A database and its journals are one thing, of which the set may name only a part. */
static void check_database(ConflictSearch *search, const char *path)
{
    Arena *arena = search->journal->arena;
    Strings parts = places_database_files(arena, real_database_of(arena, path));
    VEC_EACH (part, &parts) {
        struct stat info;
        if (journal_find(search->journal, search->side, *part) || lstat(*part, &info) < 0 ||
            !S_ISREG(info.st_mode) || !info.st_size || text_ends(*part, "-shm"))
            continue;
        check_use(search, *part, false);
        if (clock_compare(info.st_mtim, search->since) > 0)
            report(search, *part, "was written since, by a program that uses the database");
    }
}

static bool check_ref(const char *name, const struct stat *info, void *context)
{
    ConflictSearch *search = context;
    Arena *arena = search->journal->arena;
    const char *path = path_join(arena, search->refs, name);
    if (S_ISREG(info->st_mode) && clock_compare(info->st_mtim, search->since) > 0 &&
        !journal_find(search->journal, search->side, path))
        report(search, path, "was written, and may need a commit that is to go");
    return true;
}

/* A tag or a push leaves every file of the set as it was. */
static void check_repository(ConflictSearch *search, const char *path)
{
    Arena *arena = search->journal->arena;
    const char *objects = strstr(path, "/.git/objects/");
    const char *refs =
        objects ? arena_printf(arena, "%.*s/.git/refs", (int)(objects - path), path) : NULL;
    if (!refs || text_equal(refs, search->refs))
        return;
    search->refs = refs;
    (void)subtree_walk(refs, check_ref, search);
}

static void check_names_in(ConflictSearch *search, const char *path)
{
    Arena *arena = search->journal->arena;
    AUTO_FOLDER DIR *folder = folder_open_real(path);
    FOLDER_EACH (entry, folder) {
        const char *inner = path_join(arena, path, entry->d_name);
        if (!journal_find(search->journal, search->side, inner))
            report(search, inner, "is new, in a folder that is to go");
    }
}

static void take_on(const ConflictSearch *search, JournalItem *item, const struct stat *now)
{
    struct stat *there = &item->info[journal_other(search->side)];
    if (item->kind != ITEM_LINKED)
        item->info[search->side] = *now;
    if (!journal_has_both_sides(item))
        return;
    there->st_mode = item->sets_mode ? there->st_mode : now->st_mode;
    there->st_gid = item->sets_group ? there->st_gid : now->st_gid;
    /* An undo gives a folder its time back, unless somebody else has worked in it. */
    if (S_ISDIR(now->st_mode) && !item->sets_time &&
        (search->side == SIDE_OLD || clock_compare(now->st_mtim, search->since) > 0)) {
        there->st_atim = now->st_atim;
        there->st_mtim = item->gets_names ? (struct timespec){.tv_nsec = UTIME_OMIT} : now->st_mtim;
    }
}

static void check_present(ConflictSearch *search, JournalItem *item)
{
    const char *path = item->path[search->side];
    struct stat now;
    if (!real_look(path, &now)) {
        report_unreachable(search, path);
    } else if ((now.st_mode ^ item->info[search->side].st_mode) & S_IFMT) {
        report(search, path, S_ISLNK(now.st_mode) ? "is now a link" : "is now of another type");
    } else {
        if (S_ISREG(now.st_mode) && item->kind != ITEM_STAYS) {
            check_use(search, path, item->model);
            check_database(search, path);
        }
        if (S_ISREG(now.st_mode) && !journal_has_both_sides(item))
            check_repository(search, path);
        if (S_ISDIR(now.st_mode) && !journal_has_both_sides(item))
            check_names_in(search, path);
        if (is_unchanged(search, item, &now))
            take_on(search, item, &now);
        else
            report(search, path, CHANGED);
    }
}

static void check_arriving(ConflictSearch *search, const JournalItem *item)
{
    const Journal *journal = search->journal;
    const char *rival = journal_rival(journal, journal->goal, item);
    const struct stat *seen = &item->info[search->side];
    struct stat now;
    /* Where case does not count, a file may be found under the name that it is to get. */
    if (rival && !journal_find(journal, search->side, rival) && real_look(rival, &now) &&
        !(item->kind == ITEM_MOVED && now.st_ino == seen->st_ino &&
          !strcasecmp(rival, item->path[search->side])))
        report(search, rival, "now exists");
    if (rival && !text_equal(real_database_of(journal->arena, rival), rival))
        check_database(search, rival);
    if (item->kind == ITEM_OLD && !real_look(item->source, &now))
        report(search, item->path[SIDE_OLD], "is missing from the way back");
    if (item->kind == ITEM_LINKED && !real_look(item->source, &now))
        report_unreachable(search, item->source);
    else if (item->kind == ITEM_LINKED &&
             (now.st_mode != seen->st_mode || !looks_the_same(item, seen, item->source, &now)))
        report(search, item->source, CHANGED);
}

bool conflicts_check(Journal *journal, Error *error)
{
    enum { MOST_NAMED = 8 };
    Arena *arena = journal->arena;
    struct stat manifest = {0};
    (void)stat(stage_path(arena, journal->id, "manifest"), &manifest);
    ConflictSearch search = {journal, journal_other(journal->goal), manifest.st_mtim};
    VEC_EACH (item, &journal->order[search.side])
        check_present(&search, *item);
    VEC_EACH (item, &journal->order[journal->goal])
        if ((*item)->kind != ITEM_STAYS)
            check_arriving(&search, *item);
    return !search.found.len ||
           error_set(error,
                     search.side == SIDE_OLD
                         ? "since the rehearsal, %s; rehearse it again"
                         : "since the apply, %s; put that back as it was, and undo again",
                     text_some_of(arena, search.found, MOST_NAMED));
}

static bool is_empty(const char *path)
{
    AUTO_FOLDER DIR *folder = opendir(path);
    return folder && !folder_next(folder) && !errno;
}

bool conflicts_check_taken(const Journal *journal, JournalSide side, const JournalItem *item,
                           Error *error)
{
    const struct stat *seen = &item->info[side];
    struct stat now;
    bool is_same = real_look(item->slot, &now) && !((now.st_mode ^ seen->st_mode) & S_IFMT);
    if (is_same && S_ISDIR(now.st_mode))
        is_same = is_empty(item->slot);
    else if (is_same && item->kind == ITEM_LINKED)
        is_same = now.st_nlink > 1;
    else if (is_same && !is_refreshed_index(item, side, item->slot))
        /* On the way back from the goal, there was no first check. */
        is_same = looks_the_same(item, seen, item->slot, &now) &&
                  (side != journal->goal || has_digest(item, side, item->slot, true));
    return is_same || error_set(error, "%s %s", item->path[side], CHANGED);
}
