#include "engine/workspace/confine.h"

#include "engine/base/folder.h"
#include "engine/command/plan.h"
#include "engine/policy/toolchains.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/scratch.h"

#include <sys/prctl.h>

bool confine_to_agent(const Workspace *workspace, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Policy *policy = workspace->policy;
    const char *scratch = scratch_base(&arena, error), *no_command = "";
    Toolchains tools;
    if (!scratch || !toolchains_find(&arena, policy, workspace->repo, scratch,
                                     &(Strings){&no_command, 1, 1}, &tools, error))
        return false;
    Enclosure enclosure = {
        .readable = tools.readable, .closed = tools.closed, .secrets = tools.secrets};
    VEC_PUSH(&arena, &enclosure.readable, workspace->clone);
    VEC_PUSH(&arena, &enclosure.readable, workspace->home);
    /* For the witness. No cage passes the first two on, whatever its interpreter names. */
    strings_add_words(&arena, &enclosure.writable,
                      (const char *[]){scratch, "/proc", "/dev/null", "/dev/zero", NULL});
    Plan plan = {.landlock_abi = policy->landlock_abi};
    run_plan_enclosure(&arena, &enclosure, &plan);
    CLEANUP(landlock_close) Ruleset ruleset = {.fd = -1};
    if (!grants_build(&ruleset, &plan, error))
        return false;
    Strings precompiled = folder_matching(&arena, policy->places.data, "compiled-*");
    VEC_EACH (folder, &precompiled)
        if (!landlock_grant(&ruleset, *folder, RIGHT_READ, error))
            return false;
    return (unsetenv("VIRTUAL_ENV") == 0 && setenv("PATH", tools.path, true) == 0 &&
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && landlock_enforce(ruleset.fd)) ||
           error_set(error, "nothing was run, since the check cannot be confined: %m");
}
