/* Git obeys a repository's configuration, so in an agent's clone even a question is caged. */
#include "engine/workspace/cage.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/job.h"
#include "engine/command/run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, MOST_PRINTED = 256 * 1024 * 1024 };

typedef struct {
    const Workspace *workspace;
    Strings argv;
    int output;
} CagedProgram;

/* The job's process stands in for the program, and the monitor below it gives the job's result. */
static bool run_caged(void *context, Buf *result, Error *error)
{
    CagedProgram *program = context;
    AUTO_ARENA Arena arena = {0};
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (setsid() < 0 || dup2(program->output, STDOUT_FILENO) < 0 ||
        dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDERR_FILENO) < 0)
        return error_set(error, "cannot start a process: %m");
    Relay relay;
    AgentCage cage = {.scratch.fd = -1};
    CommandRun run;
    RunRequest request = {program->argv, .enclosure = &cage.enclosure,
                          .policy = program->workspace->policy};
    bool ok =
        relay_start(&relay, error) && agent_cage_open(&arena, program->workspace, &cage, error) &&
        agent_cage_plan(&arena, program->workspace, &program->argv, &(Strings){0}, &cage, error);
    if (ok) {
        strings_add_all(&arena, &cage.enclosure.readable, &cage.enclosure.writable);
        cage.enclosure.writable = (Strings){&cage.scratch.temp, 1, 1};
        ok = run_command(&request, &relay, &arena, &run, error);
    }
    scratch_remove(&cage.scratch);
    if (ok)
        buf_printf(result, "%d", run.exit);
    return ok;
}

static bool collect(int fd, Buf *out, const char *name, Error *error)
{
    if (fd_read_by(fd, -1, clock_ms() + PATIENCE_MS, MOST_PRINTED, out))
        return true;
    if (errno == EFBIG)
        return error_set(error, "%s printed more than %d bytes in the agent's clone", name,
                         MOST_PRINTED);
    return errno == ETIMEDOUT
               ? error_set(error, "%s took more than a minute in the agent's clone", name)
               : error_set(error, "cannot read from %s: %m", name);
}

bool agent_cage_ask(const Workspace *workspace, Strings argv, Buf *out, int *exit, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start a process: %m");
    AUTO_CLOSE int output = ends[0];
    CagedProgram program = {workspace, argv, ends[1]};
    Job job = {0};
    AUTO_BUF Buf result = {0};
    /* It would pass a gentler signal on to the program, which may ignore it. */
    bool ok = job_start(&job, SIGKILL, run_caged, &program, error);
    fd_close(&ends[1]);
    ok = ok && collect(output, out, argv.items[0], error) &&
         (job_wait(&job, clock_ms() + PATIENCE_MS) ||
          error_set(error, "%s did not end in the agent's clone", argv.items[0])) &&
         job_finish(&job, &result, error);
    job_cancel(&job);
    *exit = (int)strtol(buf_text(&result), NULL, 10);
    return ok;
}
