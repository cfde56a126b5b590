#include "engine/check/cage/state.h"

#include "engine/base/text.h"
#include "engine/check/cage/harmless.h"
#include "engine/finding/remedies.h"

#include <unistd.h>

bool caller_is(Caller caller, const char *word)
{
    return caller.via && text_is_among(word, caller.via);
}

bool caller_is_importing(Caller caller)
{
    return text_equal(caller.via, "import") || (caller.via && text_starts(caller.via, "import "));
}

void cage_advise(Cage *cage, Finding finding, const char *value)
{
    AUTO_ARENA Arena arena = {0};
    ModuleLine site = finding.line < 0 ? cage->sites.items[-finding.line - 1]
                                       : (ModuleLine){.line = finding.line};
    finding.source = SEEN_BY_CAGE;
    finding.line = site.line;
    finding.file = site.file;
    if (finding.target)
        finding.target = scratch_anonymous(&arena, &cage->scratch, bytes_of(finding.target)).data;
    const char *message = finding.message ? finding.message : rule_get(finding.rule)->message;
    finding.message = scratch_anonymous(&arena, &cage->scratch, bytes_of(message)).data;
    finding.message = remedy_store(&arena, &finding, value);
    if (site.from)
        finding.message = arena_printf(&arena, "%s The checked code leads there from its line %d.",
                                       finding.message, site.from);
    findings_add(cage->findings, finding);
}

void cage_add(Cage *cage, RuleId rule, int line, const char *target, const char *message)
{
    cage_advise(cage, (Finding){rule, .line = line, .target = target, .message = message}, NULL);
}

/* A project can bring code that runs at start-up, in a .pth file of its own environment or as
 * sitecustomize.py. The interpreter itself only ever looks for files. */
static bool is_start_up(const Cage *cage, RuleSet rules)
{
    return !cage->started && (!cage->request->project || rules == RULE_BIT(RULE_OUTSIDE_READ));
}

bool cage_refuse(Cage *cage, RuleSet rules, Caller caller, const char *target)
{
    if (is_start_up(cage, rules) || harmless_matches(cage->policy, rules, caller.via, target)) {
        /* Looking for a file that is not there is not worth a note. */
        if (rules != RULE_BIT(RULE_OUTSIDE_READ) || (target[0] == '/' && access(target, F_OK) == 0))
            cage_add(cage, RULE_HARMLESS_PROBE, 0, target, NULL);
        return false;
    }
    Finding finding = project_would_change(cage->request->project, rules, target)
                          ? finding_project_write
                          : (Finding){0};
    finding.line = caller.line;
    finding.target = target;
    for (finding.rule = 0; finding.rule < RULE_COUNT; finding.rule++)
        if (rules & RULE_BIT(finding.rule))
            cage_advise(cage, finding, NULL);
    cage->refused = true;
    return true;
}
