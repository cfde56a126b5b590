/* A user and a Landlock ruleset each belong to one thread. So a short-lived thread can take on the
 * caller's, and have the kernel judge what it does for the caller. */
#include "engine/base/file.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_WAITING = 256, MOST_GROUPS = 256, STACK = 256 * 1024 };

typedef struct {
    pid_t caller;
    int ruleset; /* -1 if it is not confined */
    Task *task;
    void *context;
    int result, cause;
} Deputy;

static Strings line_of(Arena *arena, const char *status, const char *label)
{
    const char *line = strstr(status, label);
    line = line ? line + strlen(label) : "";
    return text_words(arena, arena_copy(arena, line, strcspn(line, "\n")), " \t");
}

/* The last of a line's four ids is the one for files. It is -1 if the caller is gone. */
static long file_id(Arena *arena, const char *status, const char *label)
{
    Strings ids = line_of(arena, status, label);
    return ids.len ? strtol(ids.items[ids.len - 1], NULL, 10) : -1;
}

/* libc's own functions would change every thread. */
static bool become_user(Arena *arena, const char *status)
{
    long user = file_id(arena, status, "\nUid:"), group = file_id(arena, status, "\nGid:");
    if (user < 0 || !user || geteuid())
        return user >= 0;
    Strings numbers = line_of(arena, status, "\nGroups:");
    gid_t groups[MOST_GROUPS];
    size_t count = 0;
    for (; count < numbers.len && count < MOST_GROUPS; count++)
        groups[count] = (gid_t)strtoul(numbers.items[count], NULL, 10);
    return syscall(SYS_setgroups, count, groups) == 0 &&
           syscall(SYS_setresgid, group, group, group) == 0 &&
           syscall(SYS_setresuid, user, user, user) == 0;
}

static bool confine(int ruleset)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && landlock_enforce(ruleset);
}

static void *serve(void *argument)
{
    Deputy *deputy = argument;
    AUTO_ARENA Arena arena = {0};
    const char *status = proc_read(&arena, deputy->caller, "status");
    bool ready = (deputy->ruleset < 0 || confine(deputy->ruleset)) && become_user(&arena, status);
    deputy->result = ready ? deputy->task(deputy->context) : -1;
    deputy->cause = ready ? errno : EPERM;
    return NULL;
}

static bool start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    errno = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return !errno;
}

static int act(Deputy deputy)
{
    pthread_t thread;
    if (!start_thread(&thread, serve, &deputy))
        return -1;
    pthread_join(thread, NULL);
    errno = deputy.cause;
    return deputy.result;
}

/* Only a command that root started can have become another user. */
int deputy_act(Call *call, Task *task, void *context)
{
    pid_t caller = call->notice.thread;
    if (call->plan->kind != PLAN_COMMAND || geteuid() ||
        file_id(&call->arena, proc_read(&call->arena, caller, "status"), "\nUid:") == 0)
        return task(context);
    return act((Deputy){caller, -1, task, context});
}

/* The folder and the umask are the whole process's, since Docker refuses a thread its own. No other
 * thread makes a file meanwhile. From a folder that is closed to the caller, no relative name can
 * be made. Nor in /proc. */
int deputy_act_confined(Call *call, Task *task, void *context)
{
    pid_t caller = call->notice.thread;
    const char *mask = proc_field(&call->arena, caller, "status", "\nUmask:");
    AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);
    if (!mask ||
        (chdir(arena_printf(&call->arena, "/proc/%d/cwd", caller)) < 0 && chdir("/proc") < 0)) {
        errno = EPERM;
        return -1;
    }
    mode_t own = umask((mode_t)strtoul(mask, NULL, 8));
    int result = act((Deputy){caller, call->sandbox->ruleset.fd, task, context}), cause = errno;
    umask(own);
    (void)!(here >= 0 ? fchdir(here) : chdir("/proc"));
    errno = cause;
    return result;
}

/* It owns all that it uses, since it can outlast the sandbox. */
typedef struct {
    Deputy deputy;
    Notice notice;
    int handle;
    uint64_t flags;
} Waiting;

static atomic_int waiting_count;

static int reopen(void *context)
{
    const Waiting *waiting = context;
    return files_reopen(waiting->handle, waiting->flags);
}

static void waiting_free(Waiting *waiting)
{
    fd_close(&waiting->notice.listener);
    fd_close(&waiting->deputy.ruleset);
    fd_close(&waiting->handle);
    free(waiting);
    waiting_count--;
}

static void *wait_and_answer(void *argument)
{
    Waiting *waiting = argument;
    serve(&waiting->deputy);
    errno = waiting->deputy.cause;
    notice_answer(&waiting->notice,
                  answer_descriptor(waiting->deputy.result, waiting->flags & O_CLOEXEC));
    waiting_free(waiting);
    return NULL;
}

Answer deputy_reopen_later(Call *call, int handle)
{
    Waiting *waiting = mem_alloc(sizeof *waiting);
    int ruleset = fcntl(call->sandbox->ruleset.fd, F_DUPFD_CLOEXEC, 0);
    *waiting = (Waiting){{call->notice.thread, ruleset, reopen, waiting},
                         call->notice,
                         fcntl(handle, F_DUPFD_CLOEXEC, 0),
                         call->flags};
    waiting->notice.listener = fcntl(call->notice.listener, F_DUPFD_CLOEXEC, 0);
    pthread_t thread;
    if (++waiting_count > MOST_WAITING || ruleset < 0 || waiting->handle < 0 ||
        waiting->notice.listener < 0 || !start_thread(&thread, wait_and_answer, waiting)) {
        waiting_free(waiting);
        return answer_return(ENFILE);
    }
    pthread_detach(thread);
    return (Answer){ANSWER_LATER};
}
