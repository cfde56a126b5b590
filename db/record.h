/* A stored receipt, with what has been decided about its bytes. app/record.h loads one. */
#pragma once

#include "db/handle.h"
#include "engine/receipt/json.h"

#define AUTO_RECORD CLEANUP(record_free)

/* A dismissal is of one receipt, and decides nothing: only Record.dismissed and the lists have it.
 */
typedef enum {
    DECISION_NONE,
    DECISION_APPROVED,
    DECISION_REJECTED,
    DECISION_DISMISSED
} DecisionState;

/* The states of the links that take a rejection back, and a dismissal. */
#define STATE_WITHDRAWN "withdrawn"
#define STATE_REQUEUED "requeued"

/* With DECISION_NONE, the rest is NULL. */
typedef struct {
    DecisionState state;
    const char *by, *at;
    const char *note;          /* masked; NULL if none was given */
    const char *receipt;       /* the id of the receipt that the person was looking at */
    int64_t position, subject; /* its own, and that receipt's */
    const char *left_out;      /* of a rehearsal's changes, as choice_to_text gives it; or NULL */
} Decision;

/* All NULL if the bytes were never released. */
typedef struct {
    const char *by, *at, *path;
} Release;

typedef enum { APPLY_NONE, APPLY_DONE, APPLY_UNDONE } ApplyState;

/* An apply or an undo of a rehearsal's changes. With APPLY_NONE, the rest is zero. */
typedef struct {
    ApplyState state;
    const char *by, *at;
    Strings only; /* the paths that it was limited to, masked; none for all, or once erased */
} Application;

/* The receipt's arena owns everything. `Record record = {0}` may be freed. */
typedef struct {
    Receipt receipt;
    int64_t position;  /* in the chain; 0 if it is not stored */
    const char *rules; /* the ids of those that block or hold, which outlast an erasure */

    bool was_rehearsal; /* by the chain, which outlasts an erasure */
    /* What it had of forgotten code was erased, with what the run made of that. */
    bool trimmed;
    /* Set where reading failed because its text is not what the chain covers. */
    bool altered;
    /* It could import from a project, and has no list of what: that was erased, or never made. */
    bool modules_unknown;
    bool queued;

    /* The newest decisions on these bytes since this check and before it, on whichever receipts
     * they were made. app/approval.h leaves in the first only what `current` has too. */
    Decision decision, earlier;
    Decision dismissed;  /* of this receipt, unless that was taken back or it was decided since */
    Release released;    /* the newest release of these bytes */
    Application applied; /* the newest of this rehearsal */

    /* The ids of the newest BLOCKED receipts of the same bytes after and before this one, or NULL.
     * The first forbids approval; the second deserves a warning. */
    const char *blocked_later, *blocked_earlier;

    /* The rest is set by app/approval.h. */
    Decision current;           /* the decision that stands for this check */
    const char *changed_module; /* one that is no longer as this check saw it, or NULL */
    const char *lapse; /* why no approval of these bytes stands for it, with the way out; or NULL */
    Remedy lapse_remedy; /* with which that way out ends; approval_lapse words it */
    bool awaits_other;   /* one would, but for another check of them that waits for a person */
    bool revocable;      /* one stands, for this check or another, and a rejection would end it */
} Record;

void record_free(Record *record);

bool record_is_erased(const Record *record);
bool record_is_rehearsal(const Record *record);

/* What the chain files it under, with all that is decided and done about it: the source's hash, or
 * for a rehearsal HASH:ID. No bytes have that hash, so no question about bytes finds a rehearsal's
 * approval, and a rehearsal finds none but its own. */
const char *record_binding(Arena *arena, const Record *record);

/* The source's hash in such a text. */
const char *binding_hash(Arena *arena, const char *binding);

/* "applied", "undone" */
const char *apply_state_name(ApplyState state);
ApplyState apply_state_of(const char *name);

/* The `only` of an apply as the note of its link, which is NULL for none; and back. */
const char *application_note(Arena *arena, const Strings *only);
Strings application_paths(Arena *arena, const char *note);

/* "undecided", "approved", "rejected", "dismissed" */
const char *decision_state_name(DecisionState state);
bool decision_state_find(const char *name, DecisionState *state);
