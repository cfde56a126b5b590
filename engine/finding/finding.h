/* What the scan and the cage found, and the verdict that follows from it. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/vec.h"
#include "engine/policy/policy.h"
#include "engine/policy/project.h"
#include "engine/policy/rules.h"

typedef enum { SEEN_BY_SCAN, SEEN_BY_CAGE, SEEN_BY_COUNT } FindingSource;

/* CLEAR is a scan's clean result, and PASSED a whole check's. The last three are for a whole
 * command: no refusal was seen, one was, or it had no walls. */
typedef enum {
    VERDICT_CLEAR,
    VERDICT_PASSED,
    VERDICT_HELD,
    VERDICT_BLOCKED,
    VERDICT_CAGED,
    VERDICT_REFUSED,
    VERDICT_UNCAGED,
    VERDICT_COUNT
} Verdict;

typedef struct {
    RuleId rule;
    Action action;
    FindingSource source;
    int line;                /* from 1; 0 where there is none */
    const char *file;        /* the input or module that `line` counts in; NULL for the snippet */
    const char *target;      /* or NULL */
    const char *message;     /* one sentence or two */
    bool existing;           /* it was there before a change, and is a note for that reason */
    const char *policy_line; /* for a block, what policy_line_to_hold gave; or NULL */
    const char *code; /* the line, masked, where `file` is a module, which no receipt holds */
    Remedy remedy;    /* that its message advises; see remedies.h */

    /* What an approval sticks to, from engine/check/fingerprint.h; or NULL. */
    const char *fingerprint;
    int alike;            /* how many in its file have that fingerprint, old ones too */
    const char *approval; /* of a note, the one that excuses it; of a hold, why one does not */
} Finding;

typedef VEC(Finding) FindingList;

/* What the scan cannot judge and a run can. It is a finding unless its line's calls are made. */
typedef struct {
    Finding finding;
    bool ran;
} Doubt;

/* Collects findings under a policy. Set `arena`, `policy` and any `project` and `place`, and
 * leave the rest zero. */
typedef struct {
    Arena *arena;
    const Policy *policy;
    const Project *project; /* or NULL */
    const char *place;      /* of the source in its project or repository, for __file__; or NULL */
    const char *top;        /* without `project`: a folder that absolute paths may name; or NULL */
    const Strings *rehearsed; /* the folders in which a secret may be moved or made; or NULL */
    const Inputs *inputs;     /* what a run is given; needed with `will_run` */
    bool will_run;            /* so the scan may leave `doubts`, which the cage settles */
    VEC(Doubt) doubts;
    FindingList list;
    size_t omitted;        /* distinct findings past FINDINGS_PER_RULE, counted up to a bound */
    Bytes without_secrets; /* the snippet's text, if the scan found no credential in it */
    Map seen;
    unsigned counts[RULE_COUNT][ACTION_COUNT];
} Findings;

/* The bound holds for each rule and action apart, so no flood of findings can hide a worse one. */
enum { FINDINGS_PER_RULE = 100 };

/* Copies the finding in, unless it is there already. Its action and policy line come from the
 * policy, and a NULL message from the rule. */
void findings_add(Findings *findings, Finding finding);

/* The same, with the policy's action kept within these two. */
void findings_add_within(Findings *findings, Finding finding, Action least, Action most);

/* Adds it once for each rule in the set. */
void findings_add_each(Findings *findings, RuleSet rules, Finding finding);

/* Worst first; then by file, line, rule, source and target. */
void findings_sort(FindingList *list);

/* Whether it would count, but that it was there before or stands approved. */
bool finding_is_excused(const Finding *finding);

size_t findings_count(const FindingList *list, Action action);

/* BLOCKED, HELD, or else `clean`. */
Verdict findings_verdict(const FindingList *list, Verdict clean);

const char *finding_source_name(FindingSource source);
const char *verdict_name(Verdict verdict);
bool verdict_is_command(Verdict verdict); /* which is known even of an erased receipt */
bool verdict_find(const char *name, Verdict *verdict); /* in any letter case */
