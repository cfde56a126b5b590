/* The one answer to "does a decision stand for this check?", which the queue, the gates, `release`,
 * the hook and the console all take.
 *
 * A decision is bound to the source's hash. An approval is in force until those bytes are rejected
 * or blocked, and stands for a check of them while
 *   - the check has no module, and if it is the later one no hold, that the approver did not see;
 *   - the modules are still those that were approved;
 *   - the policy, as it reads now, would allow the approval; and
 *   - no later check among the same modules waits with more than was approved.
 * A rejection ends every approval, and stands for each check but a new one with other modules.
 *
 * A decision on a rehearsal is bound to that one receipt, whose text names its changes. The newest
 * stands; an approval only while the policy would allow it. */
#pragma once

#include "db/db.h"
#include "db/record.h"
#include "engine/git/git.h"

typedef struct {
    const char *label;  /* a word or two, for a disabled key: "blocked" */
    const char *reason; /* with the way out; starts in lower case and has no last full stop */
} Refusal;

/* The address of one that lasts. */
#define REFUSAL(label, reason)                                                                     \
    ({                                                                                             \
        static const Refusal refusal_ = {label, reason};                                           \
        &refusal_;                                                                                 \
    })

/* What a decision on a receipt is bound to. approval_review reads, and decide.c writes, by this. */
typedef enum { SCOPE_NOTHING, SCOPE_BYTES, SCOPE_RECEIPT } DecisionScope;

DecisionScope approval_scope(const Record *record);

/* Where the bytes are about to be used. Zero is where their check found them. */
typedef struct {
    const Policy *policy; /* in force there, beside the one that each check was made under */
    const char *path;     /* of the file; with `git`, from the repository's top */
    const GitCall *git;   /* its modules are those of this repository's index */
    bool findings_only;   /* an approval of its bytes does not count; see finding_approval.h */
} ApprovalPlace;

/* Brings what is decided about the record up to date, in its arena. It need not be stored, and one
 * that has only a hash stands for the bytes as a whole. */
bool approval_review(Db *db, Record *record, ApprovalPlace place, Error *error);

/* The record's `lapse` in a front end's terms, or NULL. */
const char *approval_lapse(Arena *arena, const Record *record, RemedyTerms terms);

/* Reads and reviews the record at its position. The caller frees it either way. */
bool approval_read(Db *db, Record *record, Error *error);

/* The same for a record that was read before, as the database holds it now. */
bool approval_read_again(Db *db, const Record *record, Record *stored, Error *error);

/* Whether it judged only a commit's change and excused some findings, or may have before it was
 * erased. */
bool approval_is_partial(const Record *record);

/* Each is NULL, or why an approval of this receipt would not stand. The first two read nothing. */
const Refusal *approval_module_refusal(const Record *record);
const Refusal *approval_policy_refusal(const Receipt *receipt, const Policy *policy);

/* By `policy`, which may be NULL, and by the file that it was checked under; if that is gone, the
 * default one. Fails where a hold's policy cannot be read. */
bool approval_ask_policies(const Receipt *receipt, const Policy *policy, const Refusal **refusal,
                           Error *error);

/* By a later check that found more. The reason is in the arena. */
bool approval_ask_later_checks(Db *db, const Record *record, Arena *arena, const char **reason,
                               Error *error);

/* "approved by dev at 2026-01-31T09:30:00Z: NOTE", in the arena and untrusted; NULL for none. */
const char *decision_text(Arena *arena, const Decision *decision);
