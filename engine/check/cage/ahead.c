#include "engine/check/cage/ahead.h"

#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/check/cage/launch.h"
#include "engine/check/cage/reports.h"

#include <string.h>

enum { MOST_SIGHTS = 5000 };

static void note_file(Cage *cage, const char *path)
{
    if (cage->cannot_wait || map_get(&cage->sighted, bytes_of(path)))
        return;
    Sight sight = {arena_strdup(&cage->arena, path), stamp_take(path)};
    map_add(&cage->arena, &cage->sighted, bytes_of(sight.path));
    VEC_PUSH(&cage->arena, &cage->sights, sight);
    cage->cannot_wait = stamp_is_wet(sight.stamp) || cage->sights.len == MOST_SIGHTS;
}

/* The kernel opens the interpreter, and no call shows that. */
void ahead_begin(Cage *cage)
{
    cage->is_ahead = true;
    note_file(cage, cage->request->python->binary);
}

/* A new cage would show the inputs and the project in its working folder, which is still empty
 * here. Times in /proc say nothing. */
void ahead_note_call(Call *call)
{
    Cage *cage = cage_of(call);
    const char *given = call->row->path ? call_given(call, false) : "";
    if (given && (!*given || text_starts(given, REPORT_PREFIX)))
        return;
    const Target *target = given ? call_target(call, false) : NULL;
    const char *path = target && *given != '/' ? target->spelled : given;
    if (!path || *path != '/' || call->row->path2 ||
        (target && path_within(target->path, cage->scratch.work)))
        cage->cannot_wait = true;
    else if (!path_within(path, cage->scratch.root) && !path_within(path, "/proc"))
        note_file(cage, path);
}

/* Start-up code can leave threads and workers behind, and no limit is kept during the pause. */
bool ahead_can_wait(const Cage *cage)
{
    return cage->stage == CAGE_READY && !cage->sandbox.frozen && !cage->cannot_wait &&
           !cage->processes && !cage->threads;
}

static bool strings_equal(const Strings *a, const Strings *b)
{
    for (size_t at = 0; at < a->len && at < b->len; at++)
        if (!text_equal(a->items[at], b->items[at]))
            return false;
    return a->len == b->len;
}

static bool same_policy(const Policy *a, const Policy *b)
{
    return text_equal(a->text, b->text) && text_equal(a->path, b->path) &&
           text_equal(a->real_home, b->real_home) &&
           strings_equal(&a->secret_paths, &b->secret_paths) &&
           memcmp(&a->limits, &b->limits, sizeof a->limits) == 0;
}

static bool same_python(const Interpreter *a, const Interpreter *b)
{
    return text_equal(a->path, b->path) && text_equal(a->binary, b->binary) &&
           text_equal(a->project, b->project) && strings_equal(&a->readable, &b->readable);
}

static bool saw_what_is_there(const Cage *cage)
{
    VEC_EACH (sight, &cage->sights)
        if (!stamp_holds(sight->stamp, sight->path))
            return false;
    return true;
}

/* A signal that came during the pause would hit the code. One that was just killed seems to wait
 * too, until it next runs. */
static bool still_waits(Cage *cage)
{
    const char *status = proc_read(&cage->arena, cage->sandbox.leader, "status");
    return strstr(status, "\nSigPnd:\t0000000000000000\nShdPnd:\t0000000000000000\n") &&
           notice_is_live(&cage->pause);
}

bool ahead_adopt(Cage *cage, const CageRequest *request, Findings *findings)
{
    const CageRequest *expected = cage->request;
    const Findings *early = cage->findings;
    cage_assign(cage, request, findings);
    if (!same_policy(expected->policy, request->policy) ||
        !same_python(expected->python, request->python) || !saw_what_is_there(cage) ||
        !launch_is_current(cage) || !still_waits(cage))
        return false;
    VEC_EACH (finding, &early->list)
        findings_add(findings, *finding);
    findings->omitted += early->omitted;
    return true;
}
