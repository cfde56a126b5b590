/* Linked into a second cagecheck, to take the walls named in $WALLS_OFF away. The tests of a wall
 * run once against it, to show that they fail without that wall. */
#include "engine/base/path.h"
#include "engine/check/cage/access.h"
#include "engine/check/cage/cage.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/launcher.h"
#include "engine/sandbox/walls.h"
#include "engine/sandbox/witness.h"
#include "engine/shadow/view.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(cage_run);
WRAP(sandbox_start);
WRAP(grants_build);
WRAP(landlock_enforce);
WRAP(witness_serve);
WRAP(access_judge);
WRAP(opener_is_needed);
WRAP(grants_confine_witness);
WRAP(view_answer);

static bool is_off(const char *wall)
{
    const char *off = getenv("WALLS_OFF");
    return off && strstr(off, wall);
}

static bool started;
static const Inputs *given_inputs;

bool __wrap_cage_run(const CageRequest *request, Findings *findings, CageResult *result,
                     Error *error)
{
    given_inputs = request->inputs;
    return __real_cage_run(request, findings, result, error);
}

static const char *const *with_callers_variables(Arena *arena, const char *const *given)
{
    Strings all = {0};
    for (; *given; given++)
        VEC_PUSH(arena, &all, *given);
    for (char **variable = environ; *variable; variable++)
        VEC_PUSH(arena, &all, *variable);
    VEC_PUSH(arena, &all, NULL);
    return all.items;
}

bool __wrap_sandbox_start(Sandbox *sandbox, Error *error)
{
    static Arena arena;
    static const Observer blind;
    Plan *plan = (Plan *)sandbox->plan;
    if (is_off("rlimits"))
        plan->limits.file_size = plan->limits.data_size = INT64_MAX - 1;
    if (is_off("environment"))
        plan->envp = with_callers_variables(&arena, plan->envp);
    if (is_off("observer"))
        sandbox->observer = &blind;
    started = is_off("from-the-start");
    started = __real_sandbox_start(sandbox, error);
    for (int i = 0; started && is_off("lifeline") && i < 2; i++)
        fcntl(sandbox->lifeline[i], F_SETFL, 0);
    return started;
}

/* Landlock is opened only onto the decoys' folder, so the self-test still passes. That is $DECOYS,
 * or for doctor the folder of the file that its probes get as their first argument. */
bool __wrap_grants_build(Ruleset *ruleset, const Plan *plan, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *decoys = getenv("DECOYS");
    return __real_grants_build(ruleset, plan, error) &&
           (!is_off("landlock") || (!decoys && plan->kind != PLAN_CHECK) ||
            landlock_grant(ruleset,
                           decoys ? decoys : path_folder(&arena, given_inputs->args.items[0]),
                           plan->kind == PLAN_CHECK ? RIGHT_WRITE : RIGHT_CHANGE, error));
}

bool __wrap_landlock_enforce(int ruleset_fd)
{
    return is_off("enforcement") || __real_landlock_enforce(ruleset_fd);
}

/* A filter that lets everything continue is no filter. */
CallKind __wrap_witness_serve(Sandbox *sandbox)
{
    Notice notice;
    if (!started || !is_off("seccomp"))
        return __real_witness_serve(sandbox);
    if (!notice_receive(sandbox->listener, &notice))
        return CALL_UNKNOWN;
    /* A check's observer has to hear that the snippet started. */
    bool is_check = sandbox->plan->kind == PLAN_CHECK;
    CallKind kind = filter_row(&notice.call)->kind;
    Answer answer = answer_continue();
    if (is_check && kind == CALL_ACCESS)
        answer = witness_judge(sandbox, &notice);
    notice_answer(&notice,
                  answer.kind == ANSWER_RETURN && answer.error ? answer_continue() : answer);
    return kind;
}

/* As if a check's observer lost every race for a path. */
int __wrap_access_judge(Call *call, const Target *target, Access access, bool anew, Caller caller)
{
    return is_off("witness") ? 0 : __real_access_judge(call, target, access, anew, caller);
}

bool __wrap_opener_is_needed(const Call *call)
{
    return !is_off("opener") && __real_opener_is_needed(call);
}

bool __wrap_grants_confine_witness(const Plan *plan, Error *error)
{
    return is_off("confinement") || __real_grants_confine_witness(plan, error);
}

/* As if the view lost every race for a path; or as if it took $DECOYS/keep.txt for its own. */
Answer __wrap_view_answer(Call *call)
{
    if (is_off("store") && call->row->kind == CALL_OPEN && (call->flags & O_CREAT))
        return answer_descriptor(
            open(path_join(&call->arena, getenv("DECOYS"), "keep.txt"), O_WRONLY | O_TRUNC), false);
    return is_off("view") ? witness_pass(call) : __real_view_answer(call);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
