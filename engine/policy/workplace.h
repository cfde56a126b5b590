/* The yardstick for code that works in a project, as an agent's calls and shell scripts do. Work
 * inside the project passes: it may edit, delete, import and start programs. What reaches a secret,
 * changes what lies outside or acts later does not. A rule that the policy insists on still counts.
 */
#pragma once

#include "engine/policy/boundary.h"

struct OwnCall;

typedef struct Workplace {
    const char *top;    /* the project, with links resolved; or NULL */
    const char *folder; /* where the code starts. Without it, no link is looked at */
    bool is_live; /* shell text is about to run there, so the disk and variables are its own */
    int depth;    /* of code within code */
    /* What a call of cagecheck would do that is for a person, or NULL. Without it none counts. */
    const char *(*own_deed)(Arena *arena, const struct OwnCall *call, const char *folder);
} Workplace;

/* A view of the policy that has this yardstick. It borrows both, and is not to be freed. */
const Policy *workplace_policy(Arena *arena, const Policy *policy, Workplace workplace);

/* Whether the policy is such a view, and takes this rule for ordinary work. */
bool workplace_passes(const Policy *policy, RuleId rule);

bool workplace_is_strict(const Policy *policy);

/* As boundary_judge, for such a view. The path may hold FINDING_UNKNOWN. */
RuleSet workplace_judge(const Policy *policy, const char *path, Access access);
