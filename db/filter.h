/* Which rows of the record a question is about. app/query.h reads one from text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The holds that engine/finding/unfinished.h describes are set apart from the rest. */
typedef enum { QUEUE_WHOLE, QUEUE_JUDGEMENT, QUEUE_UNFINISHED } QueuePart;

/* Zero matches every receipt. The conditions that are set must all hold. */
typedef struct {
    const char *verdict;  /* as verdict_name gives it */
    const char *decision; /* as decision_state_name gives it */
    const char *rule;     /* a rule's id, among the findings that block or hold */
    const char *origin;   /* AGENT_ORIGIN for every caged agent */
    const char *branch;   /* of a caged agent */
    const char *name;
    const char *sha256;
    const char *agent;      /* by its own claim */
    const char *repository; /* its top, with links resolved */
    const char *target;     /* a path or host, with a finding, refusal or change at or below it */
    const char *stopped;    /* just this target, and blocked, held or refused */

    /* UTC, inclusive: a time or its start, such as 2026-01-31. Where `decision` asks for approved
     * or rejected, these and the rows' `at` are the time of that decision. */
    const char *since, *until;

    /* Words that must all be in the name, source, findings, output, changed paths or notes. One of
     * three letters or more may be the start of a word. It is plain text, with no operators. */
    const char *search;

    /* Only what waits for review, as app/queue.h describes it. */
    bool queue;
    QueuePart part; /* of that */

    /* Only the checks on which an approval in force was given. Their `at` is that of the approval.
     */
    bool standing;
    bool approved_holds; /* with `events`: only those decisions */

    /* Decisions and other events are rows too. Of the conditions, they can meet only `sha256`,
     * `since` and `until`. */
    bool events;

    /* So are an agent's attempts on files, which can meet those about who, where and when,
     * and a caged agent's events, which can meet `branch`, `rule` and `search` as well. */
    bool files;

    int64_t before; /* for the next page, the position of the last row of this one */
    int64_t after;  /* the same, for `oldest_first` */
    bool oldest_first;
} HistoryFilter;
