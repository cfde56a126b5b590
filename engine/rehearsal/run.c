#include "engine/rehearsal/run.h"

#include "engine/base/clock.h"
#include "engine/base/job.h"
#include "engine/change/from_shadow.h"
#include "engine/rehearsal/judges.h"
#include "engine/rehearsal/limits.h"
#include "engine/rehearsal/network.h"
#include "engine/rehearsal/plan.h"
#include "engine/rehearsal/reports.h"
#include "engine/sandbox/launcher.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* What the code leaves running gets this long to end by itself. */
enum { POLL_MS = 50, GRACE_MS = 2000 };

typedef struct {
    Rehearsal rehearsal;
    Error *error;
    bool ran;
} Witness;

static void keep_output(void *context, int stream, Bytes piece)
{
    Rehearsal *rehearsal = context;
    const Onlooker *onlooker = &rehearsal->request->onlooker;
    if (onlooker->context)
        onlooker->on_output(onlooker->context, stream, piece);
    printed_add(&rehearsal->printed[stream], piece);
}

static void watch(Rehearsal *rehearsal)
{
    Sandbox *sandbox = &rehearsal->sandbox;
    const Onlooker *onlooker = &rehearsal->request->onlooker;
    int64_t now = clock_ms(), started = now, next_poll = now + POLL_MS, ended = now;
    limits_check_disk(rehearsal);
    while (sandbox->threads.len && !sandbox->frozen && now < ended + GRACE_MS && !job_must_stop()) {
        if (meter_attend(&rehearsal->meter, false, next_poll - now).traced)
            limits_count_threads(rehearsal);
        now = clock_ms();
        ended = sandbox->leader ? now : ended;
        if (now >= next_poll) {
            limits_poll(rehearsal);
            network_poll(rehearsal);
            if (onlooker->context)
                onlooker->on_progress(onlooker->context, now - started, rehearsal->shadow.files);
            next_poll = now + POLL_MS + 10 * (clock_ms() - now);
        }
    }
    rehearsal->result->run.ms = now - started;
    if (sandbox->threads.len && !sandbox->frozen)
        findings_add_within(rehearsal->findings,
                            (Finding){RULE_INEXACT, .source = SEEN_BY_CAGE,
                                      .message = "It left a program running, which was ended."},
                            ACTION_HOLD, ACTION_BLOCK);
}

/* The sandbox confines this thread for good. */
static void *serve(void *context)
{
    Witness *witness = context;
    Rehearsal *rehearsal = &witness->rehearsal;
    Meter *meter = &rehearsal->meter;
    witness->ran = meter_open(meter, rehearsal->request->input, &rehearsal->plan, witness->error) &&
                   sandbox_start(&rehearsal->sandbox, witness->error);
    meter_start(meter, &rehearsal->plan);
    if (witness->ran) {
        watch(rehearsal);
        meter_describe(meter, sandbox_end(&rehearsal->sandbox).status, &rehearsal->result->run);
    }
    meter_finish(meter);
    return NULL;
}

static bool run_in_thread(Witness *witness, Error *error)
{
    sigset_t children, before;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &children, &before);
    pthread_t thread;
    if (!(errno = pthread_create(&thread, NULL, serve, witness)))
        pthread_join(thread, NULL);
    else
        error_set(error, "cannot start its witness: %m");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return witness->ran;
}

static void conclude(Rehearsal *rehearsal)
{
    RehearsalResult *result = rehearsal->result;
    Run *run = &result->run;
    run->peak_memory = rehearsal->meter.peak_memory;
    limits_check_disk(rehearsal);
    if (run->exit == -SIGXFSZ)
        meter_pass(&rehearsal->meter, LIMIT_FILE_SIZE);
    judges_find_listings(rehearsal);
    if (run->exit && !rehearsal->refused && !rehearsal->sandbox.frozen)
        findings_add(rehearsal->findings, reports_failure(rehearsal));
    rehearsal->shadow.most_files += rehearsal->shadow.files;
    changes_from_shadow(&result->changes, &rehearsal->shadow);
}

bool rehearsal_run(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                   Error *error)
{
    *result = (RehearsalResult){.changes = {findings->arena}};
    Witness witness = {
        {.request = request, .policy = request->policy, .findings = findings, .result = result},
        error};
    Rehearsal *rehearsal = &witness.rehearsal;
    rehearsal->meter =
        (Meter){&rehearsal->sandbox, &request->limits, findings, ACTION_HOLD, keep_output};
    rehearsal->printed[0].part = rehearsal->printed[1].part = request->limits.output / 4;
    judges_attend(rehearsal);
    if (request->is_watched)
        reports_attend(rehearsal);
    bool ran = (rehearsal_plan(rehearsal, error) && run_in_thread(&witness, error)) ||
               error_set(error, "nothing was run: %s", error->message);
    network_close(rehearsal);
    if (rehearsal->plan.decoy)
        unlink(rehearsal->plan.decoy);
    result->out = printed_finish(findings->arena, &rehearsal->printed[0]);
    result->err = printed_finish(findings->arena, &rehearsal->printed[1]);
    if (request->onlooker.context)
        request->onlooker.on_end(request->onlooker.context);
    /* What really happened at a host is recorded all the same. */
    if (ran && job_must_stop() && result->traffic.writes)
        findings_add_within(findings,
                            (Finding){RULE_INEXACT, .source = SEEN_BY_CAGE,
                                      .message = "It was stopped before its end."},
                            ACTION_HOLD, ACTION_BLOCK);
    else if (ran && job_must_stop())
        ran = error_set(error, "the rehearsal was stopped");
    if (ran)
        conclude(rehearsal);
    sandbox_close(&rehearsal->sandbox);
    tree_close(&rehearsal->shadow);
    arena_free(&rehearsal->arena);
    return ran;
}
