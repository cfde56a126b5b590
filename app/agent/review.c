#include "app/agent/review.h"

#include "app/branch/earlier.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/git/lineage.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/origin_copy.h"
#include "engine/workspace/untracked.h"

#include <unistd.h>

static void load_review(const Policy *policy, Pushed *pushed)
{
    AUTO_ERROR Error none = {0};
    AUTO_DB Db *db =
        access(policy->places.database, F_OK) == 0 ? db_open(NULL, DB_READ, &none) : NULL;
    ReviewedBranch *branch = &pushed->subject.branch;
    const ReviewedBranch *last = db ? branch_last_review(db, branch, &pushed->review) : NULL;
    /* A forge deletes a branch that it has merged. */
    if (last && !branch->commit)
        branch->commit = last->commit;
    pushed->is_stale = last && !text_equal(last->commit, branch->commit);
}

bool agent_pushed(Arena *arena, const Workspace *workspace, Pushed *pushed, Error *error)
{
    AUTO_STAGE Stage stage = {0};
    BranchSubject *subject = &pushed->subject;
    const char *id = digest_random_id(arena);
    origin_copy_glance(workspace);
    if (!branch_subject_of_agent(arena, workspace, NULL, subject, error))
        return false;
    load_review(workspace->policy, pushed);
    const char *commit = subject->branch.commit;
    Strings others = branch_subject_defaults(arena, subject);
    if (subject->branch.onto && (pushed->review.applied.state == APPLY_DONE || !others.len))
        strings_add_once(arena, &others, subject->branch.onto);
    if (!commit || !others.len)
        return true;
    GitCall call;
    Unmerged unmerged;
    if (!stage_make(arena, id, &stage, error) ||
        !branch_subject_borrow(arena, subject, id, &call, error) ||
        !lineage_unmerged(arena, &call, &others, commit, &unmerged, error))
        return false;
    pushed->ahead = unmerged.commits.len;
    pushed->from = unmerged.from;
    pushed->is_merged = !pushed->ahead && pushed->review.position;
    return true;
}

void agent_pushed_free(Pushed *pushed)
{
    record_free(&pushed->review);
}

const char *agent_pushed_decision(Arena *arena, const Pushed *pushed)
{
    static const char *const applied[] = {"", " and applied", ", applied and undone"};
    const Record *record = &pushed->review;
    const Decision *decision = record->dismissed.state ? &record->dismissed : &record->current;
    return !record->position
               ? NULL
               : arena_printf(arena, "%s, %s%s%s (receipt %s)",
                              verdict_name(record->receipt.verdict),
                              decision_state_name(decision->state), applied[record->applied.state],
                              pushed->is_stale ? ", stale" : "",
                              wording_short_id(arena, record->receipt.id));
}

bool agent_pushed_work(const Pushed *pushed, BranchDraft *draft, Error *error)
{
    BranchSubject subject = pushed->subject;
    subject.branch.kind = BRANCH_RANGE;
    subject.branch.onto = pushed->from;
    return branch_draft(NULL, &(BranchRequest){subject.workspace.policy, "cli"}, subject, draft,
                        error);
}

Removal agent_remove(Arena *arena, Workspace *workspace, bool force, Error *error)
{
    Removal removal = {REMOVAL_FAILED};
    if (!workspace_claim(workspace, error))
        removal.outcome = workspace_is_used(workspace) ? REMOVAL_IN_USE : REMOVAL_FAILED;
    else if (!force && !(unsaved_find(arena, workspace, &removal.unsaved, error) &&
                         untracked_find(arena, workspace, &removal.untracked, error)))
        removal.outcome = REMOVAL_UNSURE;
    else if (removal.untracked.len || unsaved_words(arena, &removal.unsaved))
        removal.outcome = REMOVAL_WOULD_LOSE;
    else if (workspace_remove(workspace, error))
        removal.outcome = REMOVAL_DONE;
    return removal;
}
