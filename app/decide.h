/* Approving, rejecting, dismissing and taking back. approval.h says how far a decision reaches. */
#pragma once

#include "app/approval.h"
#include "db/history.h"

/* Why what is done with a snippet cannot be done with this; NULL if it is a snippet's receipt. */
const Refusal *decision_command_refusal(const Record *record);
bool decision_is_snippet(const Record *record, Error *error); /* the same, as an error */

/* Why this cannot be approved, whatever the note; NULL if it can. `policy` is the one in force now,
 * or NULL. `approve_held = never` refuses HELD whether it is there or in the receipt's own policy,
 * and so does a hold that has become a block. */
const Refusal *decision_refusal(const Record *record, const Policy *policy);

/* Whether approving it takes a note, and whether this text (or NULL) will do as one. */
bool decision_needs_note(const Record *record);
bool decision_is_note(const char *note);

typedef enum {
    DECIDE_RECORDED,
    DECIDE_REFUSED, /* the rules say no, and the error says why */
    DECIDE_FAILED,  /* the database could not be used */
} DecideResult;

/* Sets the error, and gives DECIDE_REFUSED. */
DecideResult decide_refuse(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For asking only what can be granted: DECIDE_RECORDED where an approval with a note would be. It
 * adds to decision_refusal what takes reading: the receipt's policy file, and later checks. From
 * here on, a NULL `policy` is the default one. */
DecideResult decision_try_approval(Db *db, const Record *record, const Policy *policy,
                                   Error *error);

/* Why its changes may not be applied; NULL for a rehearsal that stands approved. */
const Refusal *decision_apply_refusal(const Record *record);

/* Whether it stands approved, and has changes that are yet to be made. */
bool decision_awaits_apply(const Record *record);

/* The refusal by what the database holds at this moment: DECIDE_RECORDED where they may be. */
DecideResult decision_allows_apply(Db *db, const Record *record, Error *error);

/* Why it cannot be dismissed, or for DECISION_NONE has nothing to take back; else NULL. */
const Refusal *decision_queue_refusal(const Record *record, DecisionState state);

/* Records the current user's decision, judged on what the database holds at this moment, and brings
 * `record` up to date. `note` may be NULL, and is masked. Only an approval needs a `policy`.
 * DECISION_NONE takes back a rejection or a dismissal, and a hold then waits again. */
DecideResult decision_make(Db *db, Record *record, DecisionState state, const char *note,
                           const Policy *policy, Error *error);

/* The same for a person who was shown `record`: refused if what stands decided is no longer that.
 */
DecideResult decision_answer(Db *db, Record *record, DecisionState state, const char *note,
                             const Policy *policy, Error *error);

/* And for an approval of a rehearsal that does not cover the changes of this Decision.left_out. */
DecideResult decision_approve_part(Db *db, Record *record, const char *left_out, const char *note,
                                   const Policy *policy, Error *error);

typedef struct {
    size_t rejected;
    size_t dismissed; /* as asked, or since rejecting would have revoked an approval */
} Cleared;

/* Rejects or dismisses those of these receipts that are still in the queue, all or none. */
bool decision_clear_queue(Db *db, const HistoryPage *rows, DecisionState state, const char *note,
                          Cleared *cleared, Error *error);

/* Names the receipt and what stands decided about it: two records with equal keys say the same. */
const char *decision_text_key(Arena *arena, const Record *record);

/* The caller owns it. */
json_t *decision_to_json(const Decision *decision);
