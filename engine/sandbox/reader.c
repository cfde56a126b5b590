#include "engine/sandbox/reader.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/proc.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MEMORY = 1 << 30, MOST_RESULT = 16 << 20 };

bool reader_open(Arena *arena, Reader *reader, const Policy *policy, Error *error)
{
    /* A fork starts with all that this process has. */
    uint64_t in_use = proc_sum(&(Processes){&(pid_t){PROC_SELF}, 1, 1}, "status", "\nVmData:");
    *reader = (Reader){.ruleset.fd = -1, .memory = in_use * 1024 + MOST_MEMORY};
    if (!scratch_make_temp(arena, &reader->scratch, error))
        return false;
    Plan plan = {PLAN_COMMAND, .unwitnessed = true, .landlock_abi = policy->landlock_abi,
                 .system =
                     text_words(arena, "/usr /bin /lib /lib64 /nix/store /etc/ld.so.cache", " ")};
    VEC_PUSH(arena, &plan.writable, reader->scratch.temp);
    VEC_PUSH(arena, &plan.streams, "/dev/null");
    if (!grants_build(&reader->ruleset, &plan, error))
        return false;
    reader->filter = filter_choose(&plan, reader->ruleset.abi);
    return true;
}

void reader_close(Reader *reader)
{
    if (!reader->memory)
        return;
    scratch_remove(&reader->scratch);
    landlock_close(&reader->ruleset);
    reader->memory = 0;
}

void reader_grant(Reader *reader, const char *path)
{
    AUTO_ERROR Error stays_closed = {0};
    (void)landlock_grant(&reader->ruleset, path, RIGHT_READ, &stays_closed);
}

bool reader_enter(const void *reader)
{
    const Reader *walls = reader;
    /* This fails only where the user's own limit is lower. */
    (void)setrlimit(RLIMIT_DATA, &(struct rlimit){walls->memory, walls->memory});
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && steps_keep_capabilities(0) &&
           landlock_enforce(walls->ruleset.fd) && filter_load(walls->filter) == 0;
}

static _Noreturn void work_inside(const Reader *reader, JobBody *work, void *context, int out)
{
    Buf result = {0};
    Error error = {0};
    bool is_walled = reader_enter(reader) && dup2(out, 0) == 0 && close_range(1, ~0U, 0) == 0;
    bool done = is_walled ? work(context, &result, &error)
                          : error_set(&error, "cannot build its reader's cage: %m");
    _exit(!fd_write_all(0, done ? buf_bytes(&result) : bytes_of(error.message)) || !done);
}

bool reader_call(const Reader *reader, JobBody *work, void *context, int seconds, Buf *result,
                 Error *error)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, "cannot start its reader: %m");
    AUTO_CLOSE int answer = ends[0];
    pid_t pid = process_fork(SIGKILL);
    if (pid == 0)
        work_inside(reader, work, context, ends[1]);
    fd_close(&ends[1]);
    if (pid < 0)
        return error_set(error, "cannot start its reader: %m");
    bool whole = fd_read_by(answer, -1, clock_ms() + seconds * 1000LL, MOST_RESULT, result);
    bool is_late = !whole && errno == ETIMEDOUT;
    /* The pipe closes after its status is set, unless it has been made to close it. */
    kill(pid, SIGKILL);
    process_wait(pid, &status);
    errno = is_late ? ETIMEDOUT : EIO;
    if (is_late)
        return error_set(error, "reading it took over %d seconds", seconds);
    return (whole && !status) ||
           error_set(error, "%.200s", whole && result->size ? result->data : "its reader failed");
}
