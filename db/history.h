/* Pages of the record, newest first, for History, the Queue and `log`. */
#pragma once

#include "db/db.h"
#include "db/filter.h"
#include "db/record.h"

/* From worst to best. */
typedef enum { CODE_GONE, CODE_CHANGED, CODE_UNCHANGED } CodeState;

/* Its text is masked and untrusted, like a receipt's. What a kind of row lacks is "". */
typedef struct {
    int64_t position;
    const char *kind; /* as a Link has it */
    const char *id, *at, *name, *sha256;
    const char *origin;  /* of a receipt or a file attempt; for an event, the account */
    const char *state;   /* a verdict's name, or what happened, such as "approved" */
    const char *changes; /* a rehearsal's totals */
    size_t listed;       /* how many changes its receipt lists */
    const char *receipt; /* the id of the receipt that it is, or is about */
    const char *title;   /* one line made from the code, "" once erased; or an event's note */
    const char *rules;   /* the ids of those that block or hold, worst first, parted by spaces */
    const char *agent, *repository, *path, *project;

    /* With `standing`: the approval's, and what app/approved_file.h finds of the code. */
    const char *decided_by, *note;
    CodeState code;

    bool has_verdict; /* the next two are set only then */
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

/* Appends, in order, up to `most` of the values that the record has for a key of app/query.h and
 * that begin with `start`. With `by_folder`, none that lies below another. */
bool history_values(Db *db, const char *key, const char *start, bool by_folder, size_t most,
                    Arena *arena, Strings *values, Error *error);
