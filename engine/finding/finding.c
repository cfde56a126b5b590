#include "engine/finding/finding.h"

#include "engine/base/buf.h"
#include "engine/base/text.h"

#include <strings.h>

enum { MOST_REMEMBERED = 5000 };

static const char *const verdicts[VERDICT_COUNT] = {"CLEAR", "PASSED",  "HELD",   "BLOCKED",
                                                    "CAGED", "REFUSED", "UNCAGED"};

void findings_add_within(Findings *findings, Finding finding, Action least, Action most)
{
    Arena *arena = findings->arena;
    Action action = policy_action(findings->policy, finding.rule, finding.target);
    finding.action = action < least ? least : action > most ? most : action;
    unsigned *count = &findings->counts[finding.rule][finding.action];
    if (*count == FINDINGS_PER_RULE && findings->omitted == MOST_REMEMBERED)
        return;

    AUTO_BUF Buf key = {0};
    int numbers[] = {finding.rule, finding.action, finding.source, finding.line};
    buf_add(&key, numbers, sizeof numbers);
    buf_add_text(&key, text_or_empty(finding.file));
    buf_add_char(&key, '\0');
    buf_add_text(&key, text_or_empty(finding.target));
    if (map_get(&findings->seen, buf_bytes(&key)))
        return;
    map_add(arena, &findings->seen, arena_bytes(arena, buf_bytes(&key)));
    if (*count == FINDINGS_PER_RULE) {
        findings->omitted++;
        return;
    }
    ++*count;

    finding.fingerprint = finding.approval = NULL;
    finding.alike = 0;
    finding.file = arena_strdup(arena, finding.file);
    finding.code = arena_strdup(arena, finding.code);
    finding.target = arena_strdup(arena, finding.target);
    finding.message =
        finding.message ? arena_strdup(arena, finding.message) : rule_get(finding.rule)->message;
    finding.policy_line =
        finding.action == ACTION_BLOCK
            ? policy_line_to_hold(findings->policy, arena, finding.rule, finding.target)
            : NULL;
    VEC_PUSH(arena, &findings->list, finding);
}

void findings_add(Findings *findings, Finding finding)
{
    findings_add_within(findings, finding, ACTION_NOTE, ACTION_BLOCK);
}

void findings_add_each(Findings *findings, RuleSet rules, Finding finding)
{
    for (finding.rule = 0; finding.rule < RULE_COUNT; finding.rule++)
        if (rules & RULE_BIT(finding.rule))
            findings_add(findings, finding);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    if (a->action != b->action)
        return (int)b->action - (int)a->action;
    int order = strcmp(text_or_empty(a->file), text_or_empty(b->file));
    if (order)
        return order;
    if (a->line != b->line) /* a finding with no line comes last */
        return (unsigned)a->line - 1 < (unsigned)b->line - 1 ? -1 : 1;
    if (a->rule != b->rule)
        return (int)a->rule - (int)b->rule;
    if (a->source != b->source)
        return (int)a->source - (int)b->source;
    return strcmp(text_or_empty(a->target), text_or_empty(b->target));
}

void findings_sort(FindingList *list)
{
    VEC_SORT(list, compare_findings);
}

bool finding_is_excused(const Finding *finding)
{
    return finding->existing || (finding->approval && finding->action == ACTION_NOTE);
}

size_t findings_count(const FindingList *list, Action action)
{
    size_t count = 0;
    VEC_EACH (finding, list)
        count += finding->action == action;
    return count;
}

Verdict findings_verdict(const FindingList *list, Verdict clean)
{
    if (findings_count(list, ACTION_BLOCK))
        return VERDICT_BLOCKED;
    return findings_count(list, ACTION_HOLD) ? VERDICT_HELD : clean;
}

const char *finding_source_name(FindingSource source)
{
    return source == SEEN_BY_SCAN ? "scan" : "cage";
}

const char *verdict_name(Verdict verdict)
{
    return verdicts[verdict];
}

bool verdict_is_command(Verdict verdict)
{
    return verdict >= VERDICT_CAGED;
}

bool verdict_find(const char *name, Verdict *verdict)
{
    for (Verdict each = 0; each < VERDICT_COUNT; each++) {
        if (strcasecmp(verdicts[each], name) == 0) {
            *verdict = each;
            return true;
        }
    }
    return false;
}
