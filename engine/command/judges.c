/* Foresees what the walls will refuse a command, and leaves out what would have failed anyway.
 * Where Landlock's refusal would come first and hide the true cause of that, it answers with the
 * cause, since programs go on from it to another call. */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/command/own_tmp.h"
#include "engine/command/refusals.h"
#include "engine/git/git.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"
#include "engine/sandbox/address.h"
#include "engine/sandbox/command_calls.h"

#include <asm/ioctls.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool could_write(const char *path)
{
    return access(path, W_OK) == 0;
}

static const char *folder_of(Call *call, const Target *target)
{
    return path_folder(&call->arena, target->path);
}

static bool is_shared_memory(Call *call, const Target *target)
{
    return call->plan->shared_memory && text_equal(folder_of(call, target), "/dev/shm");
}

/* A secret that the search did not reach is known by its name as it is met. */
static bool is_hidden(Call *call, const Target *target)
{
    const Refusals *refusals = call->context;
    const RunBoundary *boundary = &refusals->run->boundary;
    if (plan_is_secret(call->plan, target->path))
        return true;
    return boundary->hide_secrets && !refusals->enclosure && target->fd >= 0 &&
           S_ISREG(target->info.st_mode) && !target->is_nameless &&
           !path_within_any(target->path, &boundary->granted) &&
           !strings_contain(&boundary->samples, target->path) &&
           secret_files_is_met(refusals->policy, target->path, target->fd,
                               plan_is_writable(call->plan, target->path) ? &refusals->started
                                                                          : NULL);
}

static int refuse_secret(Call *call, const Target *target, const char *act, bool only_reads)
{
    refusals_add_secret(call->context, act, target->path,
                        only_reads || plan_is_writable(call->plan, target->path));
    return EACCES;
}

/* The shared approvals of the repository in which it starts, unless they are allowed by name. git
 * has to check them out. No wall rests on this: their signatures are what vouches for them. */
static int judge_shared(Call *call, const Target *target, const char *act)
{
    if (!shared_files_holds(target->path))
        return 0;
    Arena *arena = &call->arena;
    const char *start = call->plan->folder ? call->plan->folder : file_real_path(arena, ".");
    const char *root = start ? git_nearest_root(arena, start) : NULL;
    const char *shared = root ? path_join(arena, root, SHARED_FOLDER) : NULL;
    if (!shared || !path_within(target->path, shared) ||
        path_deepest(target->path, &call->plan->writable) >= strlen(shared) ||
        text_equal(proc_read(arena, call->notice.thread, "comm"), "git\n"))
        return 0;
    refusals_add(call->context, RULE_OUTSIDE_WRITE, act, target->path, shared);
    return EACCES;
}

static int judge_allowed(Call *call, const Target *target, const char *act)
{
    int cause = judge_shared(call, target, act);
    if (!cause)
        refusals_note_change(call->context, target->path);
    return cause;
}

/* For a call that changes what a folder holds. `may_be_there` is for one that makes the entry, and
 * is content to find it. Returns the errno to refuse it with, or 0 to leave it to Landlock. */
static int judge_entry(Call *call, const Target *target, RuleId rule, const char *act,
                       bool may_be_there)
{
    const char *folder = folder_of(call, target);
    bool writable = plan_is_writable(call->plan, folder);
    if ((target->fd < 0 && target->cause != ENOENT) || (!writable && !could_write(folder)))
        return 0;
    if (is_hidden(call, target))
        return refuse_secret(call, target, act, false);
    if (writable)
        return judge_allowed(call, target, act);
    if (may_be_there)
        refusals_add_making(call->context, target->path, folder);
    else
        refusals_add(call->context, rule, act, target->path, folder);
    return 0;
}

static int judge_making(Call *call, const Target *target, bool may_be_there)
{
    /* Java goes on without its statistics. */
    return target && target->fd < 0 && !text_starts(target->path, "/tmp/hsperfdata_")
               ? judge_entry(call, target, RULE_OUTSIDE_WRITE, "create", may_be_there)
               : 0;
}

/* Landlock leaves a pipe or a memory file alone, and the witness has stand-ins for some others. */
static bool is_always_open(Call *call, const Target *target)
{
    return target->is_nameless || !target->info.st_nlink ||
           (call->plan->own_tmp && text_equal(target->path, "/tmp") && (call->flags & O_ACCMODE)) ||
           strings_contain(&call->plan->streams, target->path) ||
           stand_ins_has_terminal(call, target);
}

/* Programs such as ps look at every process, and that is no news. */
static void judge_process_entry(Call *call, const Target *target, pid_t process, const char *entry)
{
    if (target->fd >= 0 && text_is_among(path_base(entry), "environ mem") &&
        !sandbox_holds(call->sandbox, process) && access(target->path, R_OK) == 0 &&
        !text_is_among(proc_read(&call->arena, call->notice.thread, "comm"),
                       "ps\n pgrep\n pkill\n top\n"))
        refusals_add_secret(call->context, "read", target->path, false);
}

static void judge_read(Call *call, const Target *target)
{
    const Refusals *refusals = call->context;
    if (plan_is_readable(call->plan, target->path) || is_always_open(call, target) ||
        S_ISLNK(target->info.st_mode) || (S_ISDIR(target->info.st_mode) && !refusals->enclosure) ||
        access(target->path, R_OK) != 0)
        return;
    bool is_secret = secrets_is_path(target->path, &refusals->policy->secret_paths);
    refusals_add(call->context, is_secret ? RULE_SECRET_PATH_READ : RULE_OUTSIDE_READ,
                 S_ISDIR(target->info.st_mode) ? "list" : "read", target->path, NULL);
}

static int on_open(Call *call)
{
    uint64_t flags = call->flags;
    const Target *target = flags & O_PATH ? NULL : call_target(call, false);
    if (!target || is_shared_memory(call, target) || stand_ins_text(call, target))
        return 0;
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
    bool is_folder = S_ISDIR(target->info.st_mode);
    pid_t process;
    const char *entry = target_proc_entry(target->path, &process);
    /* Java and debuggers try these two, and go on without. */
    if (entry &&
        (call->plan->own_processes || !writes || text_is_among(entry, "coredump_filter mem")))
        judge_process_entry(call, target, process, entry);
    else if (target->fd < 0)
        return flags & O_CREAT ? judge_making(call, target, !(flags & O_EXCL)) : 0;
    else if (S_ISLNK(target->info.st_mode) || !(~flags & (O_CREAT | O_EXCL)) ||
             (is_folder && writes && (flags & O_TMPFILE) != O_TMPFILE))
        return 0;
    else if (!is_folder && is_hidden(call, target))
        return refuse_secret(call, target, writes ? "write" : "read", !writes);
    else if (!writes)
        judge_read(call, target);
    else if (plan_is_writable(call->plan, target->path))
        return judge_allowed(call, target, "write");
    else if (!is_always_open(call, target) && could_write(target->path))
        refusals_add(call->context, RULE_OUTSIDE_WRITE, is_folder ? "create in" : "write",
                     target->path, target->path);
    return 0;
}

static int on_make(Call *call)
{
    return judge_making(call, call_target(call, false), text_starts(call->row->name, "mkdir"));
}

/* The errno with which removing or replacing it fails even with no cage, or 0. */
static int why_it_stays(const Target *target, bool as_folder)
{
    if (!S_ISDIR(target->info.st_mode))
        return as_folder ? ENOTDIR : 0;
    if (!as_folder)
        return EISDIR;
    AUTO_FOLDER DIR *listing = opendir(target->path);
    return folder_next(listing) ? ENOTEMPTY : 0;
}

static int on_remove(Call *call)
{
    const Target *target = call_target(call, false);
    if (!target || target->fd < 0 || is_shared_memory(call, target))
        return 0;
    const char *name = call->row->name, *folder = folder_of(call, target);
    bool as_folder = text_equal(name, "rmdir") ||
                     (text_equal(name, "unlinkat") && (call_argument(call, 3) & AT_REMOVEDIR));
    int cause = !plan_is_writable(call->plan, folder) && could_write(folder)
                    ? why_it_stays(target, as_folder)
                    : 0;
    return cause ? cause : judge_entry(call, target, RULE_DESTRUCTIVE_CALL, "delete", false);
}

static uint64_t mount_of(const char *folder)
{
    struct statx info = {0};
    statx(AT_FDCWD, folder, 0, STATX_MNT_ID, &info);
    return info.stx_mnt_id;
}

/* The errno with which it fails even with no cage, or 0. `mv` first tries to move a file onto the
 * folder that it is to go into. */
static int why_it_cannot_move(Call *call, const Target *from, const Target *to)
{
    bool links = call->row->kind == CALL_LINK, is_folder = S_ISDIR(from->info.st_mode);
    uint64_t flags = text_equal(call->row->name, "renameat2") ? call_argument(call, 5) : 0;
    if (to->fd >= 0 && (links || (flags & RENAME_NOREPLACE)))
        return EEXIST;
    if (mount_of(folder_of(call, from)) != mount_of(folder_of(call, to)))
        return EXDEV;
    if (links)
        return is_folder ? EPERM : 0;
    if (flags & RENAME_EXCHANGE)
        return to->fd < 0 ? ENOENT : 0;
    return to->fd < 0 || text_equal(from->path, to->path) ? 0 : why_it_stays(to, is_folder);
}

/* A hard link from outside would be a writable name for a file that is not. */
static int on_move(Call *call)
{
    const Target *from = call_target(call, false), *to = from ? call_target(call, true) : NULL;
    if (!to || from->fd < 0 || is_shared_memory(call, to) || !folder_exists(folder_of(call, to)))
        return 0;
    bool links = call->row->kind == CALL_LINK;
    bool from_inside = plan_is_writable(call->plan, folder_of(call, from));
    int cause = from_inside && plan_is_writable(call->plan, folder_of(call, to))
                    ? 0
                    : why_it_cannot_move(call, from, to);
    if (cause)
        return cause;
    if (!links)
        cause = judge_entry(call, from, RULE_DESTRUCTIVE_CALL, "rename", false);
    else if (is_hidden(call, from))
        cause = refuse_secret(call, from, "link", false);
    else if (!from_inside && !text_equal(folder_of(call, from), folder_of(call, to)))
        cause = judge_entry(call, from, RULE_OUTSIDE_WRITE, "link", false);
    else
        cause = judge_shared(call, from, "link");
    return cause ? cause
                 : judge_entry(call, to, RULE_OUTSIDE_WRITE, to->fd >= 0 ? "replace" : "create",
                               false);
}

static bool could_change(CallKind kind, const Target *target)
{
    bool owns = !geteuid() || target->info.st_uid == geteuid();
    if (kind == CALL_CHMOD || kind == CALL_CHOWN)
        return owns;
    bool writes = could_write(target->path);
    return kind == CALL_TRUNCATE ? writes && S_ISREG(target->info.st_mode) : writes || owns;
}

static int on_attributes(Call *call)
{
    static const char *const acts[CALL_KIND_COUNT] = {
        [CALL_TRUNCATE] = "truncate",       [CALL_CHMOD] = "change mode",
        [CALL_CHOWN] = "change owner",      [CALL_TIMES] = "change times",
        [CALL_XATTR] = "change attributes",
    };
    CallKind kind = call->row->kind;
    const Target *target = call->row->value ? call_target(call, false) : NULL;
    if (!target && call->row->value && errno == EPERM)
        refusals_add(call->context, RULE_DESTRUCTIVE_CALL, acts[kind],
                     "a file that a process kept the witness from seeing", NULL);
    if (!target || target->fd < 0 || target->is_nameless || !could_change(kind, target) ||
        (kind == CALL_TIMES && text_equal(target->path, "/dev/null")))
        return 0;
    if (is_hidden(call, target))
        return refuse_secret(call, target, acts[kind], false);
    /* Allowing a link would allow what it leads to. */
    if (!plan_is_writable(call->plan, target->path))
        refusals_add(call->context, RULE_DESTRUCTIVE_CALL, acts[kind], target->path,
                     S_ISLNK(target->info.st_mode) ? folder_of(call, target) : target->path);
    else if (kind == CALL_CHMOD || kind == CALL_TRUNCATE)
        return judge_allowed(call, target, acts[kind]);
    return 0;
}

/* The requests of ioctl that the filter stops. None is carried out, inside or outside. */
static int on_control(Call *call)
{
    unsigned request = call_argument(call, call->row->value) & IOCTL_NAME_MASK;
    int fd = (int)call_argument(call, 1);
    if (fd < 0 || !text_equal(call->row->name, "ioctl"))
        return 0;
    const Target *target =
        call_target_named(call, arena_printf(&call->arena, "/proc/thread-self/fd/%d", fd), true);
    if (request == TIOCSTI || request == TIOCLINUX)
        refusals_add(call->context, RULE_FORBIDDEN_SYSCALL, "type into", "the terminal", NULL);
    else if (target && target->fd >= 0)
        refusals_add(call->context, RULE_DESTRUCTIVE_CALL, "change flags", target->path, NULL);
    return 0;
}

static int on_address(Call *call)
{
    const char *path =
        call->row->kind == CALL_BIND ? address_path(&call->arena, &call->notice, call->row) : NULL;
    return path ? judge_making(call, call_target_named(call, path, false), false) : 0;
}

static int on_forbidden(Call *call)
{
    bool is_namespace = call->row->kind == CALL_CLONE || text_equal(call->row->name, "unshare");
    refusals_add(call->context, RULE_FORBIDDEN_SYSCALL, "call",
                 is_namespace ? "a new user namespace" : call->row->name, NULL);
    return is_namespace ? EPERM : 0;
}

static int on_foreign(Call *call)
{
    refusals_add(call->context, RULE_FORBIDDEN_SYSCALL, "call", "the 32-bit system call ABI", NULL);
    return 0;
}

static void on_refused(Call *call, RuleId rule, const char *act, const char *target)
{
    bool is_socket = text_equal(act, "connect") && (*target == '/' || *target == '@');
    if (rule == RULE_SECRET_PATH_READ)
        refusals_add_secret(call->context, act, target, true);
    else
        refusals_add(call->context, rule, act, target, is_socket ? target : NULL);
}

static bool on_connect(void *context, int connection, const char *destination)
{
    const Refusals *refusals = context;
    const Enclosure *enclosure = refusals->enclosure;
    if (refusals->gateway)
        return gateway_connect(refusals->gateway, connection, destination);
    return enclosure->connect && enclosure->connect(enclosure->context, connection, destination);
}

const Observer judges_of_command = {
    .judges = {[TOPIC_OPEN] = on_open,
               [TOPIC_MAKE] = on_make,
               [TOPIC_REMOVE] = on_remove,
               [TOPIC_MOVE] = on_move,
               [TOPIC_ATTRIBUTES] = on_attributes,
               [TOPIC_CONTROL] = on_control,
               [TOPIC_ADDRESS] = on_address,
               [TOPIC_FORK] = on_forbidden,
               [TOPIC_FORBIDDEN] = on_forbidden,
               [TOPIC_FOREIGN] = on_foreign},
    .refused = on_refused,
    .aim = own_tmp_aim,
    .connect = on_connect,
};
