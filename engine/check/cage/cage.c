#include "engine/check/cage/cage.h"

#include "engine/base/clock.h"
#include "engine/base/job.h"
#include "engine/check/cage/ahead.h"
#include "engine/check/cage/judges.h"
#include "engine/check/cage/launch.h"
#include "engine/check/cage/outcome.h"
#include "engine/check/cage/usage.h"
#include "engine/sandbox/launcher.h"

#include <malloc.h>
#include <sys/param.h>

enum { POLL_MS = 10, PATIENCE = 20, PATIENCE_MS = 60000, LARGE_HEAP = 2 * 1024 * 1024 };

/* Process-wide, like the children and the signals that go with it. */
static Cage *ahead;

static void keep_output(void *context, int stream, Bytes piece)
{
    Cage *cage = context;
    size_t room = cage->policy->limits.output - cage->output[0].size - cage->output[1].size;
    buf_add(&cage->output[stream], piece.data, MIN(piece.size, room));
    if (piece.size > room)
        meter_pass(&cage->meter, LIMIT_OUTPUT);
}

/* Until Python pauses for the code, its first process exits or a limit is passed. Returns false if
 * the machine gave the run too little time for any of these. While Python loads its modules, one
 * call follows another, so `in_burst` stays set until the first output, the first exit or a pause.
 */
static bool watch(Cage *cage)
{
    int64_t now = clock_ms(), next_poll = now + POLL_MS;
    int64_t starved = now + MAX(PATIENCE * (int64_t)cage->policy->limits.time_ms, PATIENCE_MS);
    for (bool in_burst = false; !cage->sandbox.frozen && now < starved && !job_must_stop();) {
        MeterNews news = meter_attend(&cage->meter, in_burst, next_poll - now);
        if (news.ended || cage->stage == CAGE_READY)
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

static Cage *open_cage(const CageRequest *request, Findings *findings)
{
    Cage *cage = mem_alloc(sizeof *cage);
    cage->scratch.fd = -1;
    cage->observer = cage_observer(request);
    cage->sandbox = (Sandbox){&cage->plan, &cage->observer, cage};
    cage->meter = (Meter){&cage->sandbox, .least = ACTION_NOTE, keep_output, {-1, -1}};
    cage_assign(cage, request, findings);
    return cage;
}

static void close_cage(Cage *cage)
{
    if (cage->sandbox.leader > 0)
        sandbox_end(&cage->sandbox);
    cage->sandbox.frozen = true; /* so the rest of its output is no finding */
    meter_finish(&cage->meter);
    buf_free(&cage->output[0]);
    buf_free(&cage->output[1]);
    scratch_remove(&cage->scratch);
    for (size_t i = 0; i < CAGE_THREADS; i++)
        reports_announce(&cage->announcements[i], (Caller){0}, NULL);
    reports_announce(&cage->last_fork, (Caller){0}, NULL);
    sandbox_close(&cage->sandbox);
    arena_free(&cage->arena);
    free(cage);
}

/* Start-up code may look into the working folder, so only a cage that waits has it filled later. */
static bool start_python(Cage *cage, Error *error)
{
    /* A child's peak memory starts at its parent's size, and a large scan leaves a large heap. */
    if (mallinfo2().arena > LARGE_HEAP)
        malloc_trim(0);
    return scratch_make_empty(&cage->arena, &cage->scratch, error) &&
           (cage->is_ahead || launch_fill(cage, error)) && launch_python(cage, error);
}

/* Python's start has the time limit to itself, and the code's counts from its arrival. */
static bool run(Cage *cage, CageResult *result, Error *error)
{
    if (!(cage->is_ahead ? launch_fill(cage, error) : start_python(cage, error)))
        return false;
    int64_t start = clock_ms();
    bool had_time = cage->is_ahead || watch(cage);
    if (cage->stage == CAGE_READY && !cage->sandbox.frozen) {
        start = clock_ms();
        if (!launch_snippet(cage, error))
            return false;
        Processes processes = usage_processes(&cage->arena, cage);
        stopwatch_restart(&cage->meter.stopwatch, &processes);
        had_time = watch(cage);
    }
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
    if (ahead && !ahead_adopt(ahead, request, findings))
        cage_discard_ahead();
    if (!ahead)
        job_defer_stop();
    Cage *cage = ahead ? ahead : open_cage(request, findings);
    ahead = NULL;
    job_report("Running it in the cage.");
    bool ran = run(cage, result, error);
    VEC_EACH (doubt, &findings->doubts)
        if (!doubt->ran)
            findings_add(findings, doubt->finding);
    close_cage(cage);
    job_allow_stop();
    return ran;
}

int cage_start_ahead(const CageRequest *expected)
{
    AUTO_ERROR Error told_by_the_next_cage = {0};
    cage_discard_ahead();
    job_defer_stop();
    ahead = open_cage(expected, NULL);
    ahead_begin(ahead);
    Findings *early = ARENA_NEW(&ahead->arena, Findings);
    *early = (Findings){&ahead->arena, expected->policy};
    cage_assign(ahead, expected, early);
    if (start_python(ahead, &told_by_the_next_cage) && watch(ahead) && ahead_can_wait(ahead))
        return ahead->sandbox.ended;
    cage_discard_ahead();
    return -1;
}

void cage_discard_ahead(void)
{
    if (!ahead)
        return;
    close_cage(ahead);
    ahead = NULL;
    job_allow_stop();
}
