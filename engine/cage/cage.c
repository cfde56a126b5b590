#include "engine/cage/cage.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/cage/launch.h"
#include "engine/cage/meter.h"
#include "engine/cage/outcome.h"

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
static bool collect(Witness *witness, Output *output, int stream)
{
    enum { PIECE = 16384 };
    if (output->fds[stream] < 0)
        return false;
    Buf *text = &output->texts[stream];
    size_t room = witness->policy->limits.output - output->texts[0].size - output->texts[1].size;
    ssize_t got = TEMP_FAILURE_RETRY(read(output->fds[stream], buf_reserve(text, PIECE), PIECE));
    if (got > 0)
        buf_resize(text, text->size + ((size_t)got < room ? (size_t)got : room));
    if (got > 0 && (size_t)got > room)
        meter_passed(witness, METER_OUTPUT);
    else if (got != 0)
        return got > 0;
    fd_close(&output->fds[stream]);
    return false;
}

/* Returns false once the first process has exited. While Python loads its modules, one call follows
 * another, and a wait for the next alone is cheaper than a wait for everything. So `in_burst` stays
 * set until the first output, the first exit or a pause. */
static bool attend(Witness *witness, Output *output, bool *in_burst, int64_t wait_ms)
{
    enum { CALLS, OUT, ERR, ENDED };
    struct pollfd events[] = {[CALLS] = {witness->walls.listener, POLLIN},
                              [OUT] = {output->fds[0], POLLIN},
                              [ERR] = {output->fds[1], POLLIN},
                              [ENDED] = {witness->walls.ended, POLLIN}};
    (void)poll(events, *in_burst ? 1 : ARRAY_LEN(events), wait_ms > 0 ? (int)wait_ms : 0);
    for (int stream = 0; stream < 2; stream++)
        if (events[OUT + stream].revents)
            collect(witness, output, stream);
    bool called = events[CALLS].revents & POLLIN;
    if (called)
        witness_serve(witness);
    else if (events[CALLS].revents) /* nobody is left to call, and poll would say so without end */
        fd_close(&witness->walls.listener);
    *in_burst = called && !witness->exiting && !output->texts[0].size && !output->texts[1].size;
    return !events[ENDED].revents;
}

/* Until the first process exits or a limit is passed. Returns false if the machine gave the run too
 * little time to do either. */
static bool watch(Witness *witness, Output *output)
{
    witness->stopwatch = stopwatch_start();
    int64_t now = clock_ms(), next_poll = now + POLL_MS;
    int64_t starved = now + MAX(PATIENCE * (int64_t)witness->policy->limits.time_ms, PATIENCE_MS);
    for (bool in_burst = false; !witness->over && now < starved;) {
        if (!attend(witness, output, &in_burst, next_poll - now))
            return true;
        now = clock_ms();
        if (now >= next_poll) {
            /* However much there is to measure, most of the time goes to serving calls. */
            meter_poll(witness);
            in_burst = false;
            next_poll = now + POLL_MS + 4 * (clock_ms() - now);
        }
    }
    return witness->over;
}

static WallsEnd finish(Witness *witness, Output *output)
{
    Processes left = meter_processes(&witness->arena, witness);
    VEC_EACH (process, &left)
        functions_sample(&witness->functions, *process);
    WallsEnd end = walls_end(&witness->walls);
    for (int stream = 0; stream < 2; stream++)
        while (collect(witness, output, stream))
            continue;
    return end;
}

static bool run_in_scratch(Witness *witness, Output *output, CageResult *result, Error *error)
{
    if (!launch_snippet(witness, output->fds, &result->run, error))
        return false;
    int64_t start = clock_ms();
    bool had_time = watch(witness, output);
    result->run.ms = clock_ms() - start;
    WallsEnd end = finish(witness, output);

    Arena *arena = witness->findings->arena;
    const Interpreter *python = witness->request->python;
    result->out = scratch_anonymous(arena, &witness->scratch,
                                    arena_bytes(arena, buf_bytes(&output->texts[0])));
    result->err = scratch_anonymous(arena, &witness->scratch,
                                    arena_bytes(arena, buf_bytes(&output->texts[1])));
    if (!had_time && !findings_count(&witness->findings->list, ACTION_BLOCK))
        return error_set(error, "the machine is too busy to run the code, so there is no verdict; "
                                "check it again when there is less load");
    witness->over |= !had_time;
    if (!witness->started && !witness->over)
        return error_set(error,
                         "%s did not start in the cage (%s); if its files lie in an unusual place, "
                         "add that folder to read under [cage] in the policy",
                         python->path,
                         result->err.size ? outcome_last_words(arena, result->err)
                                          : "it gave no reason");
    result->compiled = witness->compiled;
    result->run.python = arena_strdup(arena, python->path);
    result->run.python_version =
        arena_strdup(arena, witness->version ? witness->version : python->version);
    outcome_judge(witness, end, result);
    return true;
}

bool cage_run(const CageRequest *request, Findings *findings, CageResult *result, Error *error)
{
    *result = (CageResult){0};
    Witness witness = {.request = request, .policy = request->policy, .findings = findings};
    Output output = {.fds = {-1, -1}};
    const char *script = request->project ? request->project->file : INPUTS_SNIPPET_NAME;
    bool ran = scratch_make(&witness.arena, script, request->source->bytes, request->inputs,
                            &witness.scratch, error) &&
               run_in_scratch(&witness, &output, result, error);
    for (int stream = 0; stream < 2; stream++) {
        fd_close(&output.fds[stream]);
        buf_free(&output.texts[stream]);
    }
    scratch_remove(&witness.scratch);
    witness_free(&witness);
    return ran;
}
