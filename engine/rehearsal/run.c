/* A rehearsal from its start to its changes. */
#include "engine/base/clock.h"
#include "engine/base/job.h"
#include "engine/change/from_shadow.h"
#include "engine/rehearsal/state.h"
#include "engine/sandbox/launcher.h"

#include <errno.h>
#include <pthread.h>

/* What the code leaves running gets this long to end by itself. */
enum { POLL_MS = 50, GRACE_MS = 2000 };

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
        judges_inexact(rehearsal->findings, NULL, 0, "It left a program running, which was ended.");
}

/* The sandbox confines this thread for good. */
static void *serve(void *context)
{
    Rehearsal *rehearsal = context;
    Meter *meter = &rehearsal->meter;
    bool runs = meter_start(meter, rehearsal->request->input, &rehearsal->plan, rehearsal->error);
    if (runs) {
        watch(rehearsal);
        meter_describe(meter, sandbox_end(&rehearsal->sandbox).status, &rehearsal->result->run);
    }
    meter_finish(meter);
    return NULL;
}

static bool run_in_thread(Rehearsal *rehearsal)
{
    if (rehearsal->request->is_watched)
        reports_attend(rehearsal);
    sigset_t children, before;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &children, &before);
    pthread_t thread;
    if (!(errno = pthread_create(&thread, NULL, serve, rehearsal)))
        pthread_join(thread, NULL);
    else
        error_set(rehearsal->error, "cannot start its witness: %m");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return rehearsal->sandbox.started;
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
    Rehearsal *rehearsal = &(Rehearsal){request, request->policy, findings, result, error};
    rehearsal->meter =
        (Meter){&rehearsal->sandbox, &request->limits, findings, ACTION_HOLD, printed_add};
    bool ran = (rehearsal_plan(rehearsal) && run_in_thread(rehearsal)) ||
               error_set(error, "nothing was run: %s", error->message);
    network_close(rehearsal);
    result->out = printed_finish(rehearsal, 0);
    result->err = printed_finish(rehearsal, 1);
    if (request->onlooker.context)
        request->onlooker.on_end(request->onlooker.context);
    /* What really happened at a host is recorded all the same. */
    if (ran && job_must_stop() && result->traffic.writes)
        judges_inexact(findings, NULL, 0, "It was stopped before its end.");
    else if (ran && job_must_stop())
        ran = error_set(error, "the rehearsal was stopped");
    if (ran)
        conclude(rehearsal);
    sandbox_close(&rehearsal->sandbox);
    rehearsal_close(rehearsal);
    return ran;
}
