#include "engine/workspace/confine.h"

#include "engine/base/path.h"
#include "engine/check/scratch.h"
#include "engine/command/plan.h"
#include "engine/policy/toolchains.h"
#include "engine/sandbox/landlock.h"

#include <glob.h>
#include <sys/prctl.h>

static bool grant_precompiled(Arena *arena, const Policy *policy, Ruleset *ruleset, Error *error)
{
    glob_t found = {0};
    bool ok = true;
    (void)glob(path_join(arena, policy->places.data, "compiled-*"), GLOB_NOSORT, NULL, &found);
    for (size_t at = 0; ok && at < found.gl_pathc; at++)
        ok = landlock_grant(ruleset, found.gl_pathv[at], GRANT_READ, error);
    globfree(&found);
    return ok;
}

bool confine_to_agent(const Workspace *workspace, const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *scratch = scratch_base(&arena, error), *no_command = "";
    Toolchains tools;
    if (!scratch || !toolchains_find(&arena, policy, workspace->repo, scratch,
                                     &(Strings){&no_command, 1, 1}, &tools, error))
        return false;
    Enclosure enclosure = {
        .readable = tools.readable, .closed = tools.closed, .secrets = tools.secrets};
    VEC_PUSH(&arena, &enclosure.readable, workspace->clone);
    VEC_PUSH(&arena, &enclosure.readable, workspace->home);
    /* These are for the witness. No cage passes the first two on, whatever its interpreter names.
     */
    const char *const needed[] = {scratch, "/proc", "/dev/null", "/dev/zero"};
    for (size_t at = 0; at < ARRAY_LEN(needed); at++)
        VEC_PUSH(&arena, &enclosure.writable, needed[at]);
    Plan plan = {.landlock_abi = policy->landlock_abi};
    run_plan_enclosure(&arena, &enclosure, &plan);
    CLEANUP(landlock_close) Ruleset ruleset = {.fd = -1};
    if (!grants_build(&ruleset, &plan, error) ||
        !grant_precompiled(&arena, policy, &ruleset, error))
        return false;
    return (unsetenv("VIRTUAL_ENV") == 0 && setenv("PATH", tools.path, true) == 0 &&
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && landlock_enforce(ruleset.fd)) ||
           error_set(error, "nothing was run, since the check cannot be confined: %m");
}
