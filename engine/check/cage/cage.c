#include "engine/check/cage/cage.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/job.h"
#include "engine/check/cage/launch.h"
#include "engine/check/cage/meter.h"
#include "engine/check/cage/outcome.h"
#include "engine/check/cage/reports.h"
#include "engine/sandbox/trace.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

enum { POLL_MS = 10, PATIENCE = 20, PATIENCE_MS = 60000 };

typedef struct {
    int fds[2];
    Buf texts[2];
} Output;

/* Returns whether there may be more to read at once. */
static bool collect(Cage *cage, Output *output, int stream)
{
    enum { PIECE = 16384 };
    if (output->fds[stream] < 0)
        return false;
    Buf *text = &output->texts[stream];
    size_t room = cage->policy->limits.output - output->texts[0].size - output->texts[1].size;
    ssize_t got = TEMP_FAILURE_RETRY(read(output->fds[stream], buf_reserve(text, PIECE), PIECE));
    if (got > 0)
        buf_resize(text, text->size + ((size_t)got < room ? (size_t)got : room));
    if (got > 0 && (size_t)got > room)
        meter_passed(cage, METER_OUTPUT);
    else if (got != 0)
        return got > 0;
    fd_close(&output->fds[stream]);
    return false;
}

/* Returns false once the first process has exited. While Python loads its modules, one call follows
 * another, and a wait for the next alone is cheaper than a wait for everything. So `in_burst` stays
 * set until the first output, the first exit or a pause. */
static bool attend(Cage *cage, Output *output, bool *in_burst, int64_t wait_ms)
{
    enum { CALLS, TRACEES, OUT, ERR, ENDED };
    struct pollfd events[] = {[CALLS] = {cage->sandbox.listener, POLLIN},
                              [TRACEES] = {cage->sandbox.tracees, POLLIN},
                              [OUT] = {output->fds[0], POLLIN},
                              [ERR] = {output->fds[1], POLLIN},
                              [ENDED] = {cage->sandbox.ended, POLLIN}};
    (void)poll(events, *in_burst ? OUT : ARRAY_LEN(events), wait_ms > 0 ? (int)wait_ms : 0);
    for (int stream = 0; stream < 2; stream++)
        if (events[OUT + stream].revents)
            collect(cage, output, stream);
    if (events[TRACEES].revents)
        trace_serve(&cage->sandbox);
    bool called = events[CALLS].revents & POLLIN;
    if (called)
        witness_serve(&cage->sandbox);
    else if (events[CALLS].revents) /* nobody is left to call, and poll would say so without end */
        fd_close(&cage->sandbox.listener);
    *in_burst = called && !cage->exiting && !output->texts[0].size && !output->texts[1].size;
    return !events[ENDED].revents;
}

/* Until the first process exits or a limit is passed. Returns false if the machine gave the run too
 * little time to do either. */
static bool watch(Cage *cage, Output *output)
{
    cage->stopwatch = stopwatch_start();
    int64_t now = clock_ms(), next_poll = now + POLL_MS;
    int64_t starved = now + MAX(PATIENCE * (int64_t)cage->policy->limits.time_ms, PATIENCE_MS);
    for (bool in_burst = false; !cage->sandbox.frozen && now < starved && !job_must_stop();) {
        if (!attend(cage, output, &in_burst, next_poll - now))
            return true;
        now = clock_ms();
        if (now >= next_poll) {
            /* However much there is to measure, most of the time goes to serving calls. */
            meter_poll(cage);
            in_burst = false;
            next_poll = now + POLL_MS + 4 * (clock_ms() - now);
        }
    }
    return cage->sandbox.frozen;
}

static SandboxEnd finish(Cage *cage, Output *output)
{
    Processes left = meter_processes(&cage->arena, cage);
    VEC_EACH (process, &left)
        functions_sample(&cage->functions, *process);
    SandboxEnd end = sandbox_end(&cage->sandbox);
    for (int stream = 0; stream < 2; stream++)
        while (collect(cage, output, stream))
            continue;
    return end;
}

static bool run_in_scratch(Cage *cage, Output *output, CageResult *result, Error *error)
{
    if (!launch_snippet(cage, output->fds, &result->run, error))
        return false;
    int64_t start = clock_ms();
    bool had_time = watch(cage, output);
    result->run.ms = clock_ms() - start;
    SandboxEnd end = finish(cage, output);
    if (job_must_stop())
        return error_set(error, "the check was stopped");

    Arena *arena = cage->findings->arena;
    const Interpreter *python = cage->request->python;
    result->out =
        scratch_anonymous(arena, &cage->scratch, arena_bytes(arena, buf_bytes(&output->texts[0])));
    result->err =
        scratch_anonymous(arena, &cage->scratch, arena_bytes(arena, buf_bytes(&output->texts[1])));
    if (!had_time && !findings_count(&cage->findings->list, ACTION_BLOCK))
        return error_set(error, "the machine is too busy to run the code, so there is no verdict; "
                                "check it again when there is less load");
    cage->sandbox.frozen |= !had_time;
    if (!cage->started && !cage->sandbox.frozen)
        return error_set(error,
                         "%s did not start in the cage (%s); if its files lie in an unusual place, "
                         "add that folder to read under [cage] in the policy",
                         python->path,
                         result->err.size ? outcome_last_words(arena, result->err)
                                          : "it gave no reason");
    result->compiled = cage->compiled;
    result->run.python = arena_strdup(arena, python->path);
    result->run.python_version =
        arena_strdup(arena, cage->version ? cage->version : python->version);
    outcome_judge(cage, end, result);
    return findings_count(&cage->findings->list, ACTION_BLOCK) ||
           scratch_had_room(&cage->scratch, error);
}

bool cage_run(const CageRequest *request, Findings *findings, CageResult *result, Error *error)
{
    *result = (CageResult){0};
    Cage cage = {.request = request, .policy = request->policy, .findings = findings};
    Output output = {.fds = {-1, -1}};
    const char *script = request->project ? request->project->file : INPUTS_SNIPPET_NAME;
    job_report("Running it in the cage.");
    job_defer_stop();
    bool ran = scratch_make(&cage.arena, script, request->source->bytes, request->inputs,
                            &cage.scratch, error) &&
               run_in_scratch(&cage, &output, result, error);
    VEC_EACH (doubt, &findings->doubts)
        if (!doubt->ran)
            findings_add(findings, doubt->finding);
    for (int stream = 0; stream < 2; stream++) {
        fd_close(&output.fds[stream]);
        buf_free(&output.texts[stream]);
    }
    scratch_remove(&cage.scratch);
    for (size_t i = 0; i < CAGE_THREADS; i++)
        reports_announce(&cage.announcements[i], (Caller){0}, NULL);
    reports_announce(&cage.last_fork, (Caller){0}, NULL);
    sandbox_close(&cage.sandbox);
    arena_free(&cage.arena);
    job_allow_stop();
    return ran;
}
