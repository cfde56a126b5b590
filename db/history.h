/* Pages of the record, newest first, for History, the Queue and `log`. */
#pragma once

#include "db/record.h"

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

    /* UTC, inclusive: a time or its start, such as 2026-01-31. Where `decision` asks for approved
     * or rejected, these and the rows' `at` are the time of that decision. */
    const char *since, *until;

    /* Words that must all be in the name, source, findings or output. One of three letters or more
     * may be the start of a word. It is plain text, with no operators. */
    const char *search;

    /* Only what waits for review, as app/queue.h describes it. */
    bool queue;
    QueuePart part; /* of that */

    /* Decisions and other events are rows too. Of the conditions, they can meet only `sha256`,
     * `since` and `until`. */
    bool events;

    /* So are an agent's attempts on files, which can meet `origin`, `name`, `since` and `until`,
     * and a caged agent's events, which can meet `branch`, `rule` and `search` as well. */
    bool files;

    int64_t before; /* for the next page, the position of the last row of this one */
    int64_t after;  /* the same, for `oldest_first` */
    bool oldest_first;
} HistoryFilter;

/* Its text is masked and untrusted, like a receipt's. What a kind of row lacks is "". */
typedef struct {
    int64_t position;
    const char *kind; /* as a Link has it */
    const char *id, *at, *name, *sha256;
    const char *origin;  /* of a receipt or a file attempt; for an event, the account */
    const char *state;   /* a verdict's name, or what happened, such as "approved" */
    const char *project; /* only in the queue */
    const char *changes; /* likewise: a rehearsal's totals */
    const char *receipt; /* the id of the receipt that it is, or is about */
    const char *title;   /* one line made from the code, "" once erased; or an event's note */
    const char *rules;   /* the ids of those that block or hold, worst first, parted by spaces */

    bool has_verdict; /* the rest is set only then */
    Verdict verdict;
    bool is_rehearsal;
    QueuePart part;                  /* as the filter had it */
    DecisionState decision, earlier; /* as in a Record */
    ApplyState applied;
    bool has_lapsed; /* its approval no longer stands. history_review_row finds that out */
} HistoryRow;

typedef VEC(HistoryRow) HistoryPage;

/* Appends up to `limit` rows, in the arena. */
bool history_list(Db *db, const HistoryFilter *filter, size_t limit, Arena *arena,
                  HistoryPage *page, Error *error);

/* Appends every origin that a receipt has, in order. */
bool history_origins(Db *db, Arena *arena, Strings *origins, Error *error);
