/* Closes a secret inside a writable folder. Landlock cannot: a folder that it does not let be read
 * is also one in which no new program can run. So no open that could read an old file continues.
 * The witness opens the file, asks the kernel which one that is, and hands it in. It knows a secret
 * by its identity, under whatever name it has come to have. */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_GUARDED = 100000, PSEUDO_TERMINALS = 136 };

/* A folder is guarded by each file under it. One that cannot be listed could be opened up later. */
static bool guard(Sandbox *sandbox, const char *path, Error *error)
{
    AUTO_CLOSE int handle = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    FileIdentity identity;
    struct stat info;
    if (handle < 0 && errno == ENOENT)
        return true;
    if (handle < 0 || fstat(handle, &info) < 0 || !files_identify(handle, &identity))
        return error_set(error, "cannot hide %s: %m", path);
    if (sandbox->guarded.len == MOST_GUARDED)
        return error_set(error, "cannot hide more than %d files in allowed folders", MOST_GUARDED);
    if (!S_ISDIR(info.st_mode)) {
        Bytes key = arena_bytes(&sandbox->arena, (Bytes){(char *)&identity, sizeof identity});
        *map_put(&sandbox->arena, &sandbox->guarded, key) = arena_strdup(&sandbox->arena, path);
        return true;
    }
    fd_close(&handle);
    AUTO_ARENA Arena arena = {0};
    AUTO_FOLDER DIR *folder = opendir(path);
    FOLDER_EACH (entry, folder) {
        const char *child = path_join(&arena, path, entry->d_name);
        if (plan_is_secret(sandbox->plan, child) && !guard(sandbox, child, error))
            return false;
    }
    return !errno || error_set(error, "cannot hide %s: %m", path);
}

bool opener_prepare(Sandbox *sandbox, Error *error)
{
    VEC_EACH (path, &sandbox->plan->guarded)
        if (!guard(sandbox, *path, error))
            return false;
    return true;
}

/* A rule names a file, so a sibling of a secret that was made or replaced after the start has none.
 */
static bool is_newer_than_its_rules(const Call *call)
{
    const Plan *plan = call->plan;
    const Target *target = call->targets;
    return plan->kind == PLAN_COMMAND && call->row->kind == CALL_OPEN && target->path &&
           target->fd >= 0 && S_ISREG(target->info.st_mode) &&
           target->info.st_ctime >= call->sandbox->started_at - 1 && plan->secrets.len &&
           !(call->flags & (O_ACCMODE | O_TRUNC)) && !text_starts(target->path, "/proc/") &&
           !plan_is_writable(plan, target->path);
}

/* By its registers, what else is opened cannot be read, is a folder, or is new. */
bool opener_is_needed(const Call *call)
{
    uint64_t flags = call->flags;
    return (flags & O_ACCMODE) != O_WRONLY && !(flags & O_DIRECTORY) &&
           (~flags & (O_CREAT | O_EXCL)) &&
           (call->plan->guarded.len || is_newer_than_its_rules(call));
}

typedef struct {
    Call *call;
    const char *path;
    int handle;
    mode_t mode;
} Opening;

/* Any path is tried too, since root's witness walked it with more rights than the caller may have.
 */
static int reopen(void *context)
{
    const Opening *opening = context;
    if (!opening->path || !getuid() || access(opening->path, F_OK) == 0 || errno != EACCES)
        return files_reopen(opening->handle, opening->call->flags);
    return -1;
}

static int create(void *context)
{
    const Opening *opening = context;
    return open(opening->path, (int)opening->call->flags | O_EXCL | O_CLOEXEC, opening->mode);
}

/* To the witness, /dev/tty would be the witness's terminal. */
static int find_terminal(Call *call)
{
    enum { TERMINAL_FIELD = 4 };
    Strings ours = proc_stat(&call->arena, PROC_SELF, "stat");
    Strings theirs = proc_stat(&call->arena, call->notice.thread, "stat");
    if (ours.len <= TERMINAL_FIELD || theirs.len <= TERMINAL_FIELD)
        return -1;
    dev_t device = strtoul(theirs.items[TERMINAL_FIELD], NULL, 10);
    if (device && text_equal(ours.items[TERMINAL_FIELD], theirs.items[TERMINAL_FIELD]))
        return open("/dev/tty", O_PATH | O_CLOEXEC);
    errno = ENXIO;
    return major(device) == PSEUDO_TERMINALS
               ? open(arena_printf(&call->arena, "/dev/pts/%u", minor(device)), O_PATH | O_CLOEXEC)
               : -1;
}

/* The kernel shows most of a process only to those who could trace it, which the witness can. */
static bool shows_another_process(const Call *call, const char *path, int handle)
{
    struct statfs system;
    if (fstatfs(handle, &system) == 0 && system.f_type != PROC_SUPER_MAGIC)
        return false;
    pid_t process;
    const char *entry = target_proc_entry(path, &process);
    return entry ? !sandbox_holds(call->sandbox, process) &&
                       !text_is_among(path_base(entry), "stat statm status cmdline comm cgroup "
                                                        "limits mounts mountinfo")
                 : !text_starts(path, "/proc/");
}

static Answer open_existing(Call *call, int handle)
{
    const char *path = fd_real_path(&call->arena, handle);
    FileIdentity identity;
    struct stat info;
    if (!path || fstat(handle, &info) < 0 || !files_identify(handle, &identity))
        return answer_return(errno);
    const char *secret =
        map_get(&call->sandbox->guarded, (Bytes){(char *)&identity, sizeof identity});
    if (secret)
        call_refused(call, RULE_SECRET_PATH_READ, "read", secret);
    bool has_name = *path == '/';
    if (secret || (has_name && !S_ISDIR(info.st_mode) && !plan_is_readable(call->plan, path)) ||
        shows_another_process(call, path, handle))
        return answer_return(EACCES);
    if (S_ISDIR(info.st_mode) && (call->flags & O_CREAT))
        return answer_return(EISDIR);
    bool is_terminal = S_ISCHR(info.st_mode) && info.st_rdev == makedev(5, 0);
    AUTO_CLOSE int terminal = is_terminal ? find_terminal(call) : -1;
    if (is_terminal && terminal < 0)
        return answer_return(errno);
    if (S_ISFIFO(info.st_mode) && has_name)
        return deputy_reopen_later(call, handle);
    /* Landlock judges whatever could be changed through the new descriptor. It would take a
     * confined deputy for a stranger to the caller's own processes. */
    bool only_reads =
        !(call->flags & (O_ACCMODE | O_TRUNC)) && (S_ISREG(info.st_mode) || S_ISDIR(info.st_mode));
    Opening opening = {call, has_name && !getuid() ? path : NULL, is_terminal ? terminal : handle};
    return answer_descriptor(
        (only_reads ? deputy_act : deputy_act_confined)(call, reopen, &opening),
        call->flags & O_CLOEXEC);
}

Answer opener_open(Call *call)
{
    const Target *target = call_target(call, false);
    if (!target || !notice_is_live(&call->notice))
        return answer_return(errno);
    if (target->fd >= 0)
        return open_existing(call, target->fd);
    if (!(call->flags & O_CREAT) || target->cause != ENOENT)
        return answer_return(target->cause);
    Opening opening = {call, target->path, -1, (mode_t)call_argument(call, call->row->value)};
    int made = deputy_act_confined(call, create, &opening);
    /* Another process may have made it first. */
    AUTO_CLOSE int theirs =
        made < 0 && errno == EEXIST ? open(target->path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
    return theirs >= 0 ? open_existing(call, theirs)
                       : answer_descriptor(made, call->flags & O_CLOEXEC);
}

/* What the witness opens would pass by a program's own Landlock rules, so it cannot have any. */
Answer opener_confine(Call *call)
{
    if (call->plan->guarded.len)
        call_refused(call, RULE_FORBIDDEN_SYSCALL, "call", "Landlock, beside a hidden secret");
    return plan_is_apart(call->plan) || call->plan->guarded.len ? answer_return(ENOSYS)
                                                                : answer_continue();
}
