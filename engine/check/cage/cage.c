#include "engine/check/cage/cage.h"

#include "engine/base/clock.h"
#include "engine/base/job.h"
#include "engine/check/cage/launch.h"
#include "engine/check/cage/outcome.h"
#include "engine/check/cage/reports.h"
#include "engine/check/cage/usage.h"
#include "engine/sandbox/launcher.h"

#include <sys/param.h>

enum { POLL_MS = 10, PATIENCE = 20, PATIENCE_MS = 60000 };

static void keep_output(void *context, int stream, Bytes piece)
{
    Cage *cage = context;
    size_t room = cage->policy->limits.output - cage->output[0].size - cage->output[1].size;
    buf_add(&cage->output[stream], piece.data, MIN(piece.size, room));
    if (piece.size > room)
        meter_pass(&cage->meter, LIMIT_OUTPUT);
}

/* Until the first process exits or a limit is passed. Returns false if the machine gave the run too
 * little time to do either. While Python loads its modules, one call follows another, so `in_burst`
 * stays set until the first output, the first exit or a pause. */
static bool watch(Cage *cage)
{
    int64_t now = clock_ms(), next_poll = now + POLL_MS;
    int64_t starved = now + MAX(PATIENCE * (int64_t)cage->policy->limits.time_ms, PATIENCE_MS);
    for (bool in_burst = false; !cage->sandbox.frozen && now < starved && !job_must_stop();) {
        MeterNews news = meter_attend(&cage->meter, in_burst, next_poll - now);
        if (news.ended)
            return true;
        in_burst = news.called && !cage->exiting && !cage->output[0].size && !cage->output[1].size;
        now = clock_ms();
        if (now >= next_poll) {
            /* However much there is to measure, most of the time goes to serving calls. */
            usage_poll(cage);
            in_burst = false;
            next_poll = now + POLL_MS + 4 * (clock_ms() - now);
        }
    }
    return cage->sandbox.frozen;
}

static SandboxEnd finish(Cage *cage)
{
    Processes left = usage_processes(&cage->arena, cage);
    VEC_EACH (process, &left)
        functions_sample(&cage->functions, *process);
    SandboxEnd end = sandbox_end(&cage->sandbox);
    meter_finish(&cage->meter);
    return end;
}

static bool run_in_scratch(Cage *cage, CageResult *result, Error *error)
{
    if (!launch_snippet(cage, error))
        return false;
    int64_t start = clock_ms();
    bool had_time = watch(cage);
    result->run.ms = clock_ms() - start;
    SandboxEnd end = finish(cage);
    if (job_must_stop())
        return error_set(error, "the check was stopped");

    Arena *arena = cage->findings->arena;
    const Interpreter *python = cage->request->python;
    result->out =
        scratch_anonymous(arena, &cage->scratch, arena_bytes(arena, buf_bytes(&cage->output[0])));
    result->err =
        scratch_anonymous(arena, &cage->scratch, arena_bytes(arena, buf_bytes(&cage->output[1])));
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
    cage.meter =
        (Meter){&cage.sandbox, &cage.policy->limits, findings, ACTION_NOTE, keep_output, {-1, -1}};
    const char *script = request->project ? request->project->file : INPUTS_SNIPPET_NAME;
    job_report("Running it in the cage.");
    job_defer_stop();
    bool ran = scratch_make(&cage.arena, script, request->source->bytes, request->inputs,
                            &cage.scratch, error) &&
               run_in_scratch(&cage, result, error);
    VEC_EACH (doubt, &findings->doubts)
        if (!doubt->ran)
            findings_add(findings, doubt->finding);
    meter_finish(&cage.meter);
    buf_free(&cage.output[0]);
    buf_free(&cage.output[1]);
    scratch_remove(&cage.scratch);
    for (size_t i = 0; i < CAGE_THREADS; i++)
        reports_announce(&cage.announcements[i], (Caller){0}, NULL);
    reports_announce(&cage.last_fork, (Caller){0}, NULL);
    sandbox_close(&cage.sandbox);
    arena_free(&cage.arena);
    job_allow_stop();
    return ran;
}
