#include "app/branch/review.h"

#include "app/agent_log.h"
#include "app/branch/compare.h"
#include "app/branch/earlier.h"
#include "app/branch/seen.h"
#include "app/branch/tests.h"
#include "app/history.h"
#include "app/try.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/branch/past_secrets.h"
#include "engine/change/branch/risks.h"
#include "engine/change/summary.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/redact.h"

enum { MOST_EVENTS = 20000, MOST_REFUSALS = 200 };

typedef struct {
    Arena *arena;
    const char *origin;
    ReviewedBranch *branch;
    Map places; /* of each refusal in the list, from 1 */
} Refusals;

static bool add_refusal(const HistoryRow *row, Arena *brief, void *context)
{
    Refusals *all = context;
    ReviewedBranch *branch = all->branch;
    AgentEvent event;
    if (!text_equal(row->origin, all->origin) ||
        !agent_log_read(brief, row, &(AgentName){0}, &event) || !event.refused)
        return true;
    const char *key = arena_printf(all->arena, "%s %s", event.act, event.target);
    void **place = map_put(all->arena, &all->places, bytes_of(key));
    if (!*place && branch->refusals.len < MOST_REFUSALS) {
        VEC_PUSH(all->arena, &branch->refusals,
                 (ListedRefusal){arena_strdup(all->arena, event.act),
                                 arena_strdup(all->arena, event.target),
                                 arena_strdup(all->arena, event.rule)});
        *place = (void *)branch->refusals.len; // NOLINT(performance-no-int-to-ptr)
    }
    ++*(*place ? &branch->refusals.items[(uintptr_t)*place - 1].count : &branch->refusals_omitted);
    return true;
}

static bool list_refusals(Db *db, Arena *arena, const char *origin, ReviewedBranch *branch,
                          Error *error)
{
    HistoryFilter filter = {
        .origin = AGENT_ORIGIN, .branch = secrets_mask_text(arena, branch->name), .files = true};
    return !db || branch->kind != BRANCH_OF_AGENT ||
           history_each(db, filter, MOST_EVENTS, add_refusal, &(Refusals){arena, origin, branch},
                        error);
}

/* Whether the last review will do, as far as is known before the branch is compared. */
static bool may_stand(const Record *last, const BranchRequest *request,
                      const BranchSubject *subject)
{
    const ReviewedBranch *was = receipt_branch(&last->receipt), *is = &subject->branch;
    return last->applied.state != APPLY_DONE && !request->runs_tests &&
           !(request->is_whole && was->since) && stage_exists(last->receipt.id) &&
           text_equal(last->receipt.rehearsal->start, subject->repository.top) &&
           text_equal(last->receipt.policy_text, request->policy->text) &&
           (was->refusals.len == is->refusals.len || last->current.state || was->test_command);
}

/* As `git log` has them. */
static Bytes source_of(Arena *arena, const ReviewedBranch *branch)
{
    AUTO_BUF Buf text = {0};
    VEC_EACH (commit, &branch->commits)
        buf_printf(&text, "%.8s %s: %s\n", commit->id, commit->author,
                   text_replace(arena, bytes_of(commit->message), bytes_of("\n"), "\n    ").data);
    buf_printf(&text, "%s is at %.8s\n", branch->name, branch->commit);
    return arena_bytes(arena, buf_bytes(&text));
}

static bool judge(const BranchRequest *request, const BranchSubject *subject, const char *hooks,
                  BranchDraft *draft, Error *error)
{
    Receipt *receipt = &draft->record.receipt;
    Arena *arena = &receipt->arena;
    const Policy *policy = request->policy;
    const char *top = arena_strdup(arena, subject->repository.top);
    Rehearsed *rehearsed = receipt->rehearsal = ARENA_NEW(arena, Rehearsed);
    *rehearsed =
        (Rehearsed){.start = top, REHEARSED_DIFF, .branch = ARENA_NEW(arena, ReviewedBranch)};
    ReviewedBranch *branch = rehearsed->branch;
    *branch = subject->branch;
    VEC_PUSH(arena, &rehearsed->folders, top);

    Changes *changes = &draft->changes;
    VEC_EACH (change, &changes->list)
        change->is_secret =
            branch->kind == BRANCH_UNCOMMITTED &&
            secrets_is_path(path_join(arena, top, change->path), &policy->secret_paths);
    Findings findings = {arena, policy};
    Impacts impacts;
    hooks = hooks ? path_normal(arena, path_join(arena, top, hooks)) : NULL;
    if ((branch->kind != BRANCH_UNCOMMITTED &&
         !past_secrets_judge(changes, branch, &findings, error)) ||
        !risks_judge(changes, hooks, &findings, &impacts, error) ||
        (request->runs_tests &&
         !branch_tests_run(request->test_command, &changes->git, receipt, &findings, error)) ||
        (changes->list.len &&
         !stage_save(&draft->stage, changes, &impacts, &rehearsed->manifest, error)))
        return false;
    changes_summarise(arena, changes, &impacts, rehearsed);
    receipt->name = branch->name;
    receipt->source = source_of(arena, branch);
    if (branch->commits.len) {
        const char *message = branch->commits.items[0].message;
        receipt->title =
            secrets_mask_text(arena, arena_copy(arena, message, strcspn(message, "\n")));
    }
    try_conclude(receipt, &findings);
    const Run *run = receipt->run;
    redact_receipt(receipt,
                   &(RawOutput){bytes_of(run ? run->out : ""), bytes_of(run ? run->err : "")},
                   (Bytes){0});
    return true;
}

static bool keep(Record *last, BranchDraft *draft)
{
    branch_draft_free(draft);
    draft->record = *last;
    *last = (Record){0};
    return true;
}

bool branch_draft(Db *db, const BranchRequest *request, BranchSubject subject, BranchDraft *draft,
                  Error *error)
{
    Receipt *receipt = &draft->record.receipt;
    Arena *arena = &receipt->arena;
    ReviewedBranch *branch = &subject.branch;
    AUTO_RECORD Record last = {0};
    AUTO_RECORD Record approved = {0};
    receipt->origin =
        branch->kind == BRANCH_OF_AGENT ? agent_origin(arena, &subject.workspace) : request->origin;
    if (!list_refusals(db, arena, receipt->origin, branch, error))
        return false;
    const ReviewedBranch *was = db ? branch_last_review(db, branch, &last) : NULL;
    bool stands =
        was && may_stand(&last, request, &subject) && branch_rests_on_approvals(db, &last);
    if (stands && text_equal(was->commit, branch->commit) && text_equal(was->onto, branch->onto))
        return keep(&last, draft);

    const ReviewedBranch *known = db && !request->is_whole
                                      ? branch_last_approved(db, branch, request->policy, &approved)
                                      : NULL;
    GitHabits habits = borrowed_habits(arena, subject.repository.top);
    receipt->id = digest_random_id(arena);
    draft->changes = (Changes){arena, .workers = request->workers};
    if (!stage_make(arena, receipt->id, &draft->stage, error) ||
        !branch_subject_borrow(arena, &subject, receipt->id, &draft->changes.git, error))
        return false;
    strings_add_all(arena, &draft->changes.git.variables, &request->git_variables);
    if (!branch_compare(&subject, &habits, known, approved.receipt.id, &draft->changes, error))
        return error_set(error, "cannot compare %s with %s: %s", branch->name, branch->into,
                         error->message);
    if (stands && text_equal(was->commit, branch->commit) &&
        text_equal(was->digest, branch->digest) && was->conflicts.len == branch->conflicts.len)
        return keep(&last, draft);
    if (was)
        branch_seen_carry(last.receipt.id, receipt->id);
    return judge(request, &subject, habits.hooks, draft, error);
}

bool branch_draft_record(Db *db, const Policy *policy, BranchDraft *draft, Error *error)
{
    return draft->record.position || try_record(db, policy, &draft->record, &draft->stage, error);
}

void branch_draft_free(BranchDraft *draft)
{
    stage_close(&draft->stage);
    record_free(&draft->record);
    *draft = (BranchDraft){0};
}

bool branch_review(Db *db, const BranchRequest *request, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BRANCH_DRAFT BranchDraft draft = {0};
    BranchSubject subject;
    if (!branch_subject_find(&arena, request->policy, request->repo, request->name, &subject,
                             error) ||
        !branch_draft(db, request, subject, &draft, error) ||
        !branch_draft_record(db, request->policy, &draft, error))
        return false;
    stage_close(&draft.stage);
    *record = draft.record;
    draft.record = (Record){0};
    return true;
}
