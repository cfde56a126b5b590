/* Opening, making, removing and moving. Landlock is the wall for these, so each call continues and
 * gets the kernel's own answer. The witness only foresees what Landlock will refuse, and leaves out
 * what would have failed anyway. Where Landlock's refusal would come first and hide the true cause
 * of that, the witness answers with the cause, since programs go on from it to another call. */
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/run/watch.h"
#include "engine/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <unistd.h>

enum { ABI_WITH_TRUNCATION = 3 };

static bool could_write(const char *path)
{
    return access(path, W_OK) == 0;
}

/* For a call that changes what a folder holds. Returns whether an --allow is all that it lacks. */
static bool lacks_allow(Attempt *attempt, const Place *place, const char *act)
{
    Watch *watch = attempt->watch;
    if (!place->folder)
        return false;
    bool writable = place_is_writable(watch, place->folder);
    if (!writable && !could_write(place->folder))
        return false;
    if (place_is_hidden(watch, place)) {
        refusals_add(watch, RULE_SECRET_PATH_READ, act, place->path, NULL);
        return false;
    }
    if (writable)
        refusals_note_change(watch, place->path);
    return !writable;
}

static void judge_entry(Attempt *attempt, const Place *place, RuleId rule, const char *act)
{
    if (lacks_allow(attempt, place, act))
        refusals_add(attempt->watch, rule, act, place->path, place->folder);
}

void writes_judge_making(Attempt *attempt, const Place *place, bool may_be_there)
{
    if (place->fd >= 0)
        return;
    if (!may_be_there)
        judge_entry(attempt, place, RULE_OUTSIDE_WRITE, "create");
    else if (lacks_allow(attempt, place, "create"))
        refusals_add_making(attempt->watch, place->path, place->folder);
}

/* A pipe or a memory file has a label for a path, and Landlock leaves it alone. */
static bool is_always_open(const Watch *watch, const Place *place)
{
    return *place->path != '/' || !place->info.st_nlink ||
           strings_contain(&watch->streams, place->path);
}

static void judge_read(Watch *watch, const Place *place)
{
    if (place_is_readable(watch, place->path) || is_always_open(watch, place) ||
        S_ISLNK(place->info.st_mode) || access(place->path, R_OK) != 0)
        return;
    bool is_secret = secrets_is_path(place->path, &watch->policy->secret_paths);
    refusals_add(watch, is_secret ? RULE_SECRET_PATH_READ : RULE_OUTSIDE_READ,
                 S_ISDIR(place->info.st_mode) ? "list" : "read", place->path, NULL);
}

static void judge_open(Attempt *attempt, const Place *place, uint64_t flags)
{
    Watch *watch = attempt->watch;
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
    bool is_folder = place->fd >= 0 && S_ISDIR(place->info.st_mode);
    if (place_is_hidden(watch, place) && !is_folder && (place->fd >= 0 || !place->folder))
        refusals_add(watch, RULE_SECRET_PATH_READ, writes ? "write" : "read", place->path, NULL);
    else if (place->fd < 0 && (flags & O_CREAT))
        writes_judge_making(attempt, place, !(flags & O_EXCL));
    else if (place->fd >= 0 && !writes)
        judge_read(watch, place);
    else if (place->fd < 0 || (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL) ||
             (is_folder && (flags & O_TMPFILE) != O_TMPFILE) || S_ISLNK(place->info.st_mode))
        return;
    else if (place_is_writable(watch, place->path))
        refusals_note_change(watch, place->path);
    else if (!is_always_open(watch, place) && could_write(place->path))
        refusals_add(watch, RULE_OUTSIDE_WRITE, is_folder ? "create in" : "write", place->path,
                     place->path);
}

Answer writes_open(Attempt *attempt)
{
    const WatchedCall *row = attempt->row;
    bool truncation_is_open = attempt->watch->run->landlock_abi < ABI_WITH_TRUNCATION;
    struct open_how how = {row->kind == CALL_CREAT ? O_WRONLY | O_CREAT | O_TRUNC
                                                   : attempt_argument(attempt, row->flags)};
    if (row->kind == CALL_OPENAT2) {
        /* Its flags are in memory, where they can change after a look. */
        if (truncation_is_open)
            return answer_return(ENOSYS);
        memory_read(attempt->notice.thread, attempt_argument(attempt, row->value), &how.flags,
                    sizeof how.flags);
    }
    AUTO_PLACE Place place = {-1};
    bool exclusive = (how.flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
    if (!(how.flags & O_PATH) &&
        place_of_call(attempt, false, !(how.flags & O_NOFOLLOW) && !exclusive, &place)) {
        Answer answer;
        if (standins_open(attempt, &place, how.flags, &answer) && answer.kind != ANSWER_CONTINUE)
            return answer;
        if (!attempt->watch->enclosure || !place_is_about_a_process(place.path))
            judge_open(attempt, &place, how.flags);
    }
    uint64_t mode = how.flags & O_ACCMODE;
    bool truncates_unasked = (how.flags & O_TRUNC) && mode != O_WRONLY && mode != O_RDWR;
    return truncation_is_open && truncates_unasked ? answer_return(EACCES) : answer_continue();
}

Answer writes_make(Attempt *attempt)
{
    AUTO_PLACE Place place = {-1};
    if (place_of_call(attempt, false, false, &place))
        writes_judge_making(attempt, &place, text_starts(attempt->row->name, "mkdir"));
    return answer_continue();
}

static bool holds_entries(const char *folder)
{
    AUTO_FOLDER DIR *listing = opendir(folder);
    return folder_next(listing) != NULL;
}

/* The errno with which removing or replacing it fails even with no cage, or 0. */
static int why_it_stays(const Place *place, bool as_folder)
{
    if (!S_ISDIR(place->info.st_mode))
        return as_folder ? ENOTDIR : 0;
    if (!as_folder)
        return EISDIR;
    return holds_entries(place->path) ? ENOTEMPTY : 0;
}

Answer writes_remove(Attempt *attempt)
{
    const char *call = attempt->row->name;
    AUTO_PLACE Place place = {-1};
    Answer answer = answer_continue();
    if (!place_of_call(attempt, false, false, &place) ||
        standins_remove(attempt, &place, &answer) || place.fd < 0)
        return answer;
    if (!place_is_writable(attempt->watch, place.folder) && could_write(place.folder)) {
        int cause = why_it_stays(&place, text_equal(call, "rmdir") ||
                                             (text_equal(call, "unlinkat") &&
                                              (attempt_argument(attempt, 3) & AT_REMOVEDIR)));
        if (cause)
            return answer_return(cause);
    }
    judge_entry(attempt, &place, RULE_DESTRUCTIVE_CALL, "delete");
    return answer_continue();
}

static uint64_t mount_of(const char *folder)
{
    struct statx info = {0};
    statx(AT_FDCWD, folder, 0, STATX_MNT_ID, &info);
    return info.stx_mnt_id;
}

/* The errno with which it fails even with no cage, or 0. `mv` first tries to move a file onto the
 * folder that it is to go into. */
static int why_it_cannot_move(const Attempt *attempt, const Place *from, const Place *to)
{
    bool links = attempt->row->kind == CALL_LINK, is_folder = S_ISDIR(from->info.st_mode);
    uint64_t flags = text_equal(attempt->row->name, "renameat2") ? attempt_argument(attempt, 5) : 0;
    if (to->fd >= 0 && (links || (flags & RENAME_NOREPLACE)))
        return EEXIST;
    if (mount_of(from->folder) != mount_of(to->folder))
        return EXDEV;
    if (links)
        return is_folder ? EPERM : 0;
    if (flags & RENAME_EXCHANGE)
        return to->fd < 0 ? ENOENT : 0;
    return to->fd < 0 || text_equal(from->path, to->path) ? 0 : why_it_stays(to, is_folder);
}

/* A hard link from outside would be a writable name for a file that is not. */
Answer writes_move(Attempt *attempt)
{
    Watch *watch = attempt->watch;
    AUTO_PLACE Place from = {-1};
    AUTO_PLACE Place to = {-1};
    bool links = attempt->row->kind == CALL_LINK;
    bool follow = links && (attempt_argument(attempt, attempt->row->flags) & AT_SYMLINK_FOLLOW);
    Answer answer = answer_continue();
    if (!place_of_call(attempt, false, follow, &from) ||
        !place_of_call(attempt, true, false, &to) ||
        (links && standins_link(attempt, &from, &to, &answer)) || from.fd < 0 || !to.folder)
        return answer;
    bool from_inside = place_is_writable(watch, from.folder);
    int cause = from_inside && place_is_writable(watch, to.folder)
                    ? 0
                    : why_it_cannot_move(attempt, &from, &to);
    if (cause)
        return answer_return(cause);
    if (!links)
        judge_entry(attempt, &from, RULE_DESTRUCTIVE_CALL, "rename");
    else if (!from_inside && !text_equal(from.folder, to.folder))
        judge_entry(attempt, &from, RULE_OUTSIDE_WRITE, "link");
    if (!links || to.fd < 0)
        judge_entry(attempt, &to, RULE_OUTSIDE_WRITE, to.fd >= 0 ? "replace" : "create");
    return answer_continue();
}
