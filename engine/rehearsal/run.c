#include "engine/rehearsal/run.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/job.h"
#include "engine/base/text.h"
#include "engine/change/from_shadow.h"
#include "engine/rehearsal/judges.h"
#include "engine/rehearsal/limits.h"
#include "engine/rehearsal/output.h"
#include "engine/rehearsal/plan.h"
#include "engine/rehearsal/reports.h"
#include "engine/sandbox/trace.h"
#include "engine/sandbox/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the code leaves running gets this long to end by itself. */
enum { POLL_MS = 50, GRACE_MS = 2000 };

typedef struct {
    Rehearsal rehearsal;
    Printed printed[2];
    Error *error;
    bool ran;
} Witness;

static void attend(Witness *witness, int64_t wait_ms)
{
    Sandbox *sandbox = &witness->rehearsal.sandbox;
    enum { CALLS, TRACEES, OUT, ERR };
    struct pollfd events[] = {[CALLS] = {sandbox->listener, POLLIN},
                              [TRACEES] = {sandbox->tracees, POLLIN},
                              [OUT] = {witness->printed[0].fd, POLLIN},
                              [ERR] = {witness->printed[1].fd, POLLIN}};
    (void)poll(events, ARRAY_LEN(events), (int)MAX(wait_ms, 0));
    for (int stream = 0; stream < 2; stream++)
        if (events[OUT + stream].revents)
            printed_collect(&witness->printed[stream], witness->rehearsal.request, stream);
    if (events[CALLS].revents & POLLIN)
        witness_serve(sandbox);
    else if (events[CALLS].revents)
        fd_close(&sandbox->listener);
    if (events[TRACEES].revents) {
        trace_serve(sandbox);
        limits_count_threads(&witness->rehearsal);
    }
}

static void watch(Witness *witness)
{
    Rehearsal *rehearsal = &witness->rehearsal;
    Sandbox *sandbox = &rehearsal->sandbox;
    const Onlooker *onlooker = &rehearsal->request->onlooker;
    Stopwatch stopwatch = stopwatch_start();
    int64_t now = clock_ms(), started = now, next_poll = now + POLL_MS, ended = now;
    limits_check_disk(rehearsal);
    while (sandbox->threads.len && !sandbox->frozen && now < ended + GRACE_MS && !job_must_stop()) {
        attend(witness, next_poll - now);
        now = clock_ms();
        ended = sandbox->leader ? now : ended;
        if (now >= next_poll) {
            limits_poll(rehearsal, &stopwatch);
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
    Sandbox *sandbox = &rehearsal->sandbox;
    int *streams = rehearsal->plan.standard_streams;
    witness->ran = sandbox_start(sandbox, witness->error);
    for (size_t at = 0; at < ARRAY_LEN(rehearsal->plan.standard_streams); at++)
        fd_close(&streams[at]);
    if (!witness->ran)
        return NULL;
    watch(witness);
    Run *run = &rehearsal->result->run;
    run->ended_by_cage = sandbox->frozen;
    int status = sandbox_end(sandbox).status;
    run->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return NULL;
}

static bool run_in_thread(Witness *witness, Error *error)
{
    int *streams = witness->rehearsal.plan.standard_streams;
    Bytes input = witness->rehearsal.request->input;
    streams[0] = input.data ? fd_in_memory(input) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    streams[1] = printed_open(&witness->printed[0]);
    streams[2] = printed_open(&witness->printed[1]);
    sigset_t children, before;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &children, &before);
    pthread_t thread;
    bool has_streams = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0;
    if (has_streams && !(errno = pthread_create(&thread, NULL, serve, witness)))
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
    Arena *arena = rehearsal->findings->arena;
    run->layers = sandbox_layers(arena, &rehearsal->sandbox);
    run->landlock_abi = rehearsal->sandbox.ruleset.abi;
    strings_add_all(arena, &run->self_test, &rehearsal->sandbox.self_test);
    limits_check_disk(rehearsal);
    if (run->exit == -SIGXFSZ)
        judges_pass_limit(rehearsal, RULE_FILE_LIMIT,
                          arena_printf(arena, "%s a file",
                                       text_size(arena, rehearsal->request->limits.file_size)));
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
        {{-1}, {-1}},
        error};
    Rehearsal *rehearsal = &witness.rehearsal;
    judges_attend(rehearsal);
    if (request->is_watched)
        reports_attend(rehearsal);
    bool ran = (rehearsal_plan(rehearsal, error) && run_in_thread(&witness, error)) ||
               error_set(error, "nothing was run: %s", error->message);
    if (rehearsal->plan.decoy)
        unlink(rehearsal->plan.decoy);
    Bytes *texts[] = {&result->out, &result->err};
    for (int stream = 0; stream < 2; stream++) {
        while (printed_collect(&witness.printed[stream], request, stream))
            continue;
        *texts[stream] = printed_finish(findings->arena, &witness.printed[stream], request);
    }
    if (request->onlooker.context)
        request->onlooker.on_end(request->onlooker.context);
    if (ran && job_must_stop())
        ran = error_set(error, "the rehearsal was stopped");
    if (ran)
        conclude(rehearsal);
    sandbox_close(&rehearsal->sandbox);
    tree_close(&rehearsal->shadow);
    arena_free(&rehearsal->arena);
    return ran;
}
