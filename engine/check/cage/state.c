#include "engine/check/cage/state.h"

#include "engine/check/cage/harmless.h"

#include <unistd.h>

void cage_add(Cage *cage, RuleId rule, int line, const char *target, const char *message)
{
    AUTO_ARENA Arena arena = {0};
    ModuleLine site = line < 0 ? cage->sites.items[-line - 1] : (ModuleLine){.line = line};
    if (site.from)
        message = arena_printf(&arena, "%s The checked code leads there from its line %d.",
                               message ? message : rule_get(rule)->message, site.from);
    if (target)
        target = scratch_anonymous(&arena, &cage->scratch, bytes_of(target)).data;
    if (message)
        message = scratch_anonymous(&arena, &cage->scratch, bytes_of(message)).data;
    findings_add(cage->findings,
                 (Finding){rule, .source = SEEN_BY_CAGE, .line = site.line, .file = site.file,
                           .target = target, .message = message});
}

/* A project can bring code that runs at start-up, in a .pth file of its own environment or as
 * sitecustomize.py. The interpreter itself only ever looks for files. */
static bool is_start_up(const Cage *cage, RuleSet rules)
{
    return !cage->started && (!cage->request->project || rules == RULE_BIT(RULE_OUTSIDE_READ));
}

bool cage_refuse(Cage *cage, RuleSet rules, Caller caller, const char *target)
{
    if (is_start_up(cage, rules) || harmless_matches(cage->policy, rules, caller, target)) {
        /* Looking for a file that is not there is not worth a note. */
        if (rules != RULE_BIT(RULE_OUTSIDE_READ) || (target[0] == '/' && access(target, F_OK) == 0))
            cage_add(cage, RULE_HARMLESS_PROBE, 0, target, NULL);
        return false;
    }
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        if (rules & RULE_BIT(rule))
            cage_add(cage, rule, caller.line, target,
                     project_message(cage->request->project, rules, target));
    cage->refused = true;
    return true;
}
