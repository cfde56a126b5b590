/* Linked into a second cagecheck, to take the walls named in $WALLS_OFF away. The tests of a wall
 * run once against it, to show that they fail without that wall. */
#include "engine/base/path.h"
#include "engine/cage/target.h"
#include "engine/run/grants.h"
#include "engine/run/steps.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(walls_start) __real_walls_start, __wrap_walls_start;
__typeof__(notice_answer) __real_notice_answer, __wrap_notice_answer;
__typeof__(target_judge) __real_target_judge, __wrap_target_judge;
__typeof__(grants_build) __real_grants_build, __wrap_grants_build;
__typeof__(grants_enclose) __real_grants_enclose, __wrap_grants_enclose;
__typeof__(steps_probes) __real_steps_probes, __wrap_steps_probes;
__typeof__(landlock_enforce) __real_landlock_enforce, __wrap_landlock_enforce;

static bool is_off(const char *wall)
{
    const char *off = getenv("WALLS_OFF");
    return off && strstr(off, wall);
}

static bool started;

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

/* Landlock is opened only onto the decoys' folder, so the self-test still passes. That is $DECOYS,
 * or for doctor the folder of the file that its probes get as their first argument. */
bool __wrap_walls_start(const WallsPlan *plan, Walls *walls, Error *error)
{
    WallsPlan changed = *plan;
    Ruleset ruleset = *plan->ruleset;
    enum { FIRST_ARGUMENT = 5 };
    AUTO_ARENA Arena arena = {0};
    const char *decoys = getenv("DECOYS");
    if (!decoys)
        decoys = path_folder(&arena, plan->argv[FIRST_ARGUMENT]);
    if (is_off("landlock") && !landlock_grant(&ruleset, decoys, GRANT_WRITE, error))
        return false;
    if (is_off("rlimits"))
        changed.file_size = changed.data_size = UINT64_MAX;
    if (is_off("environment"))
        changed.envp = with_callers_variables(&arena, plan->envp);
    started = is_off("from-the-start");
    started = __real_walls_start(&changed, walls, error);
    for (int i = 0; started && is_off("lifeline") && i < 2; i++)
        fcntl(walls->lifeline[i], F_SETFL, 0);
    return started;
}

/* The same for a whole command. */
bool __wrap_grants_build(Ruleset *ruleset, int abi_cap, const Strings *writable,
                         const Strings *streams, const Strings *closed, Error *error)
{
    started = is_off("from-the-start");
    return __real_grants_build(ruleset, abi_cap, writable, streams, closed, error) &&
           (!is_off("landlock") || landlock_grant(ruleset, getenv("DECOYS"), GRANT_CHANGE, error));
}

bool __wrap_grants_enclose(Ruleset *ruleset, int abi_cap, const Enclosure *enclosure,
                           const Strings *streams, Error *error)
{
    started = is_off("from-the-start");
    return __real_grants_enclose(ruleset, abi_cap, enclosure, streams, error) &&
           (!is_off("landlock") || landlock_grant(ruleset, getenv("DECOYS"), GRANT_CHANGE, error));
}

/* This is asked for once the command has started. */
Strings __wrap_steps_probes(Arena *arena, const Steps *steps)
{
    started = true;
    return __real_steps_probes(arena, steps);
}

bool __wrap_landlock_enforce(int ruleset_fd)
{
    return is_off("enforcement") || __real_landlock_enforce(ruleset_fd);
}

/* A filter that lets everything continue is no filter. */
void __wrap_notice_answer(const Notice *notice, Answer answer)
{
    __real_notice_answer(notice, started && is_off("seccomp") ? answer_continue() : answer);
}

/* As if the witness lost every race for a path. */
int __wrap_target_judge(Call *call, const Target *target, Access access, bool anew, Caller caller)
{
    return is_off("witness") ? 0 : __real_target_judge(call, target, access, anew, caller);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
