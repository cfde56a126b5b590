#include "app/approval.h"

#include "app/git_modules.h"
#include "db/decisions.h"
#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/modules.h"
#include "engine/finding/remedies.h"

#include <errno.h>
#include <unistd.h>

#define CHECK_AGAIN "; it needs a new approval, so check it again"

typedef VEC(Record) Records;

/* What is on record about some bytes. */
typedef struct {
    Records decided; /* the checks whose decisions are in force, newest first, each in `current` */
    Records held;    /* as decisions_list_held has them */
} Evidence;

static void evidence_free(Evidence *evidence)
{
    VEC_EACH (record, &evidence->decided)
        record_free(record);
    VEC_EACH (record, &evidence->held)
        record_free(record);
    VEC_FREE(&evidence->decided);
    VEC_FREE(&evidence->held);
}

/* Of an erased check, only the rules that held it are left to go by. */
static bool read_into(Db *db, Records *records, Record record, Error *error)
{
    Receipt *receipt = &record.receipt;
    bool ok = store_read(db, &record, error);
    if (ok && record_is_erased(&record)) {
        Strings ids = text_words(&receipt->arena, record.rules, " ");
        RuleId rule;
        VEC_EACH (id, &ids)
            if (rule_find(*id, &rule))
                VEC_PUSH(&receipt->arena, &receipt->findings, (Finding){rule, ACTION_HOLD});
    }
    VEC_PUSH(NULL, records, record);
    return ok;
}

static bool read_decided(Db *db, const Record *check, DecisionState state, Arena *arena,
                         Evidence *evidence, Error *error)
{
    Decisions decisions = {0};
    bool ok = decisions_in_force(db, check->receipt.sha256, state, arena, &decisions, error);
    /* Of a rejected check only the modules matter, and a damaged one can be rejected. */
    AUTO_ERROR Error unread = {0};
    VEC_EACH (decision, &decisions) {
        Record decided = {.position = decision->subject, .current = *decision};
        if (state == DECISION_APPROVED)
            ok = ok && read_into(db, &evidence->decided, decided, error);
        else if (check->receipt.modules.files.len)
            (void)read_into(db, &evidence->decided, decided, &unread);
        else
            VEC_PUSH(NULL, &evidence->decided, decided);
    }
    return ok;
}

static bool read_held(Db *db, const char *sha256, int64_t after, Evidence *evidence, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Positions positions = {0};
    bool ok = decisions_list_held(db, sha256, &arena, &positions, error);
    VEC_EACH (position, &positions)
        if (*position > after)
            ok = ok && read_into(db, &evidence->held, (Record){.position = *position}, error);
    return ok;
}

static bool gather(Db *db, Record *check, Evidence *evidence, Error *error)
{
    if (!decisions_read(db, check, error))
        return false;
    DecisionState newest = check->decision.state ? check->decision.state : check->earlier.state;
    if (newest != DECISION_NONE &&
        !read_decided(db, check, newest, &check->receipt.arena, evidence, error))
        return false;
    int64_t oldest = INT64_MAX;
    VEC_EACH (decided, &evidence->decided)
        oldest = decided->position < oldest ? decided->position : oldest;
    return newest != DECISION_APPROVED ||
           read_held(db, check->receipt.sha256, oldest, evidence, error);
}

bool approval_is_partial(const Record *record)
{
    VEC_EACH (finding, &record->receipt.findings)
        if (finding_is_excused(finding))
            return true;
    return record_is_erased(record) && text_is_among(record->receipt.origin, "gate hook mcp");
}

static bool is_later(const Record *check, int64_t position)
{
    return !check->position || check->position > position;
}

/* The line at which the cage meets a limit differs from run to run. */
static bool is_same_finding(const Receipt *one, const Finding *a, const Receipt *other,
                            const Finding *b)
{
    if (!text_equal(a->target, b->target) || !text_equal(a->file, b->file) ||
        (b->source == SEEN_BY_SCAN && a->line != b->line))
        return false;
    const InputFile *was = a->file ? inputs_find(&one->inputs, a->file) : NULL;
    const InputFile *is = a->file ? inputs_find(&other->inputs, a->file) : NULL;
    return !is || (was && bytes_equal(was->content, is->content));
}

static bool shows(const Record *seen, const Record *check, const Finding *hold)
{
    bool by_rule =
        record_is_erased(seen) || seen->trimmed || record_is_erased(check) || check->trimmed;
    VEC_EACH (finding, &seen->receipt.findings)
        if (finding->action == ACTION_HOLD && finding->rule == hold->rule &&
            (by_rule || is_same_finding(&seen->receipt, finding, &check->receipt, hold)))
            return true;
    /* A scan by itself holds what it cannot judge, and the approved run has settled. */
    return seen->receipt.run && check->receipt.change_only &&
           (hold->rule == RULE_COMPUTED_TARGET || hold->rule == RULE_UNKNOWN_PACKAGE ||
            (hold->rule == RULE_DYNAMIC_CODE && !hold->target));
}

/* The rule of a hold that a later check has and the other does not, or NULL. */
static const char *unseen_hold(const Record *check, const Record *seen)
{
    if (!is_later(check, seen->position))
        return NULL;
    VEC_EACH (finding, &check->receipt.findings)
        if (finding->action == ACTION_HOLD && !shows(seen, check, finding))
            return rule_get(finding->rule)->id;
    return check->receipt.findings_omitted > seen->receipt.findings_omitted &&
                   !record_is_erased(seen)
               ? "more findings than are listed"
               : NULL;
}

static const char *more_in(const Record *check, const Record *seen)
{
    const char *module = modules_not_in(&check->receipt, &seen->receipt);
    return module ? module : unseen_hold(check, seen);
}

/* A check among other modules is of another program, and a whole file is more than its change. */
static bool bears_on(const Record *later, const Record *approved)
{
    const Receipt *receipt = &approved->receipt;
    if (later->position <= approved->position)
        return false;
    if (receipt->project && !receipt->change_only)
        return !modules_not_in(&later->receipt, receipt);
    return later->receipt.change_only || !approval_is_partial(approved);
}

static const char *later_objection(Arena *arena, const Evidence *evidence, const Record *approved)
{
    VEC_EACH (later, &evidence->held) {
        const char *more = bears_on(later, approved) ? more_in(later, approved) : NULL;
        VEC_EACH (other, &evidence->decided)
            if (!more_in(later, other))
                more = NULL;
        if (more)
            return arena_printf(arena,
                                "a later check of the same bytes found more (%s); decide on %s",
                                more, later->receipt.id);
    }
    return NULL;
}

bool approval_ask_later_checks(Db *db, const Record *record, Arena *arena, const char **reason,
                               Error *error)
{
    CLEANUP(evidence_free) Evidence evidence = {0};
    *reason = NULL;
    if (approval_scope(record) != SCOPE_BYTES)
        return true;
    if (!transaction_begin(db, DB_READ, error))
        return false;
    bool ok = read_decided(db, record, DECISION_APPROVED, arena, &evidence, error) &&
              read_held(db, record->receipt.sha256, record->position, &evidence, error);
    *reason = ok ? later_objection(arena, &evidence, record) : NULL;
    return transaction_end(db, ok, error);
}

const Refusal *approval_module_refusal(const Record *record)
{
    if (record->changed_module)
        return REFUSAL("module changed",
                       "a module that it can import has changed since this check; check it again");
    return record->modules_unknown
               ? REFUSAL(
                     "modules unknown",
                     "its receipt does not say what it can import from its project; check it again")
               : NULL;
}

static const Refusal never = {
    "policy", "the policy has approve_held = never, so only PASSED code can be approved"};

static const Refusal *refusal_by(const Policy *policy, const Receipt *receipt)
{
    if (!policy->approve_held)
        return &never;
    if (receipt->kind != RECEIPT_ERASED && text_equal(policy->text, receipt->policy_text))
        return NULL;
    VEC_EACH (finding, &receipt->findings) {
        /* The targets of omitted findings are unknown, so no expectation covers them. */
        bool unknown = receipt->findings_omitted && policy->actions[finding->rule] == ACTION_BLOCK;
        if (finding->action == ACTION_HOLD &&
            (unknown || policy_action(policy, finding->rule, finding->target) == ACTION_BLOCK))
            return REFUSAL("policy", "the policy now blocks what held it; change the code or the "
                                     "policy, and check again");
    }
    return NULL;
}

/* A named policy stands in place of the default one, whose rules do not judge its receipts. */
const Refusal *approval_policy_refusal(const Receipt *receipt, const Policy *policy)
{
    AUTO_ARENA Arena arena = {0};
    if (receipt->verdict != VERDICT_HELD)
        return NULL;
    if ((receipt->kind != RECEIPT_ERASED && !receipt->approve_held) ||
        (policy && !policy->approve_held))
        return &never;
    if (!policy)
        return NULL;
    bool is_default = !policy->path || text_equal(policy->path, policy_locate(&arena, NULL));
    bool is_own = !receipt->policy_path || text_equal(policy->path, receipt->policy_path);
    return !is_default || is_own ? refusal_by(policy, receipt) : NULL;
}

bool approval_ask_policies(const Receipt *receipt, const Policy *policy, const Refusal **refusal,
                           Error *error)
{
    const char *path = receipt->policy_path;
    *refusal = approval_policy_refusal(receipt, policy);
    if (*refusal || receipt->verdict != VERDICT_HELD || (policy && text_equal(policy->path, path)))
        return true;
    bool gone = !path || (access(path, F_OK) != 0 && errno == ENOENT);
    CLEANUP(policy_free) Policy own = {0};
    if (!policy_load(gone ? NULL : path, &own, error))
        return false;
    *refusal = refusal_by(&own, receipt);
    return true;
}

static const char *policy_objection(Arena *arena, const Receipt *receipt, const Policy *policy)
{
    AUTO_ERROR Error unread = {0};
    const Refusal *refusal;
    if (!approval_ask_policies(receipt, policy, &refusal, &unread))
        return arena_printf(arena, "its policy cannot be read: %s", unread.message);
    return refusal ? refusal->reason : NULL;
}

/* A copy of the approved file imports what lies around that copy. */
static const char *changed_around(Arena *arena, const Receipt *approved, ApprovalPlace place)
{
    const char *depth = text_or_empty(approved->project_file);
    if (!place.path || !(approved->modules.files.len || approved->modules.sought.len))
        return NULL;
    const char *root = path_folder(arena, place.path);
    if (!place.git)
        root = file_real_path(arena, root);
    for (; root && (depth = strchr(depth, '/')); depth++)
        root = path_folder(arena, root);
    if (place.git)
        return git_modules_changed(arena, approved, place.git, root);
    return root ? modules_changed(arena, approved, root, true) : NULL;
}

static const char *module_objection(Arena *arena, const Record *approved, const Record *check,
                                    ApprovalPlace place, Remedy *remedy)
{
    const Receipt *receipt = &approved->receipt;
    *remedy = REMEDY_PROJECT;
    if (approved->modules_unknown)
        return record_is_erased(approved) ? "the list of its modules was erased" CHECK_AGAIN
                                          : "its check did not list its modules" CHECK_AGAIN;
    const char *module = check->changed_module, *unseen = modules_not_in(&check->receipt, receipt);
    *remedy = receipt->project && (module || !unseen) ? REMEDY_PROJECT : REMEDY_NONE;
    if (!module && unseen)
        return arena_printf(arena, "its module %s is not the approved one; decide on this check",
                            unseen);
    if (!module)
        module = modules_changed(arena, receipt, receipt->project, false);
    if (!module)
        module = changed_around(arena, receipt, place);
    return module
               ? arena_printf(arena, "its module %s is not as it was approved" CHECK_AGAIN, module)
               : NULL;
}

/* Why this approval does not cover the check, or NULL. */
static const char *objection(Arena *arena, const Record *approved, const Record *check,
                             ApprovalPlace place, Remedy *remedy)
{
    bool is_other = check->position != approved->position;
    *remedy = REMEDY_NONE;
    if (place.findings_only)
        return "the repository does not have its findings approved; decide on this check";
    const char *why = module_objection(arena, approved, check, place, remedy);
    if (why)
        return why;
    *remedy = REMEDY_NONE;
    if (is_other && approval_is_partial(approved) && !check->receipt.change_only &&
        !record_is_erased(check))
        return "only a change to it was approved; the whole file needs a check and an approval";
    why = unseen_hold(check, approved);
    if (why)
        return arena_printf(arena, "this check found more (%s); decide on it", why);
    why = policy_objection(arena, &approved->receipt, place.policy);
    if (!why && is_other && check->position && !record_is_erased(check))
        why = policy_objection(arena, &check->receipt, place.policy);
    return why;
}

static void find_approval(const Evidence *evidence, Record *check, ApprovalPlace place)
{
    Arena *arena = &check->receipt.arena;
    bool needs_project = false;
    VEC_EACH (approved, &evidence->decided) {
        /* An approval with its modules replaces an older one without them. */
        bool has_project = approved->modules_unknown || approved->receipt.modules.sought.len ||
                           approved->receipt.modules.files.len;
        if (needs_project && !has_project)
            continue;
        needs_project = has_project;
        Remedy remedy;
        const char *why = objection(arena, approved, check, place, &remedy);
        const char *later = why ? NULL : later_objection(arena, evidence, approved);
        if (!why && !later) {
            check->current = approved->current;
            check->lapse = NULL;
            return;
        }
        check->awaits_other |= later != NULL;
        if (later || !check->lapse) {
            check->lapse = later ? later : why;
            check->lapse_remedy = remedy;
        }
    }
}

/* Mending the module for which code was rejected leads to a new review. */
static void find_rejection(const Evidence *evidence, Record *check)
{
    VEC_EACH (rejected, &evidence->decided) {
        bool is_open = check->queued || is_later(check, rejected->current.position);
        if (!is_open || !modules_not_in(&check->receipt, &rejected->receipt)) {
            check->current = rejected->current;
            return;
        }
    }
}

static bool any_stands(const Evidence *evidence, const Policy *policy)
{
    AUTO_ARENA Arena arena = {0};
    VEC_EACH (approved, &evidence->decided)
        if (!objection(&arena, approved, approved, (ApprovalPlace){policy}, &(Remedy){0}) &&
            !later_objection(&arena, evidence, approved))
            return true;
    return false;
}

/* Files are read and git is asked once the database has been let go. */
static bool review_bytes(Db *db, Record *record, ApprovalPlace place, Error *error)
{
    Receipt *receipt = &record->receipt;
    CLEANUP(evidence_free) Evidence evidence = {0};
    if (!transaction_begin(db, DB_READ, error) ||
        !transaction_end(db, gather(db, record, &evidence, error), error)) {
        record->decision = (Decision){0};
        return false;
    }
    record->changed_module = modules_changed(&receipt->arena, receipt, receipt->project, false);
    if (!place.path && receipt->project && receipt->project_file)
        place.path = place.git
                         ? receipt->project_file
                         : path_join(&receipt->arena, receipt->project, receipt->project_file);
    if (evidence.decided.len && evidence.decided.items->current.state == DECISION_REJECTED) {
        find_rejection(&evidence, record);
    } else {
        if (receipt->verdict != VERDICT_BLOCKED && !record->blocked_later)
            find_approval(&evidence, record, place);
        record->revocable = record->current.state || any_stands(&evidence, place.policy);
    }
    record->decision = is_later(record, record->current.position) ? (Decision){0} : record->current;
    return true;
}

static bool review_receipt(Db *db, Record *record, const Policy *policy, Error *error)
{
    if (!transaction_begin(db, DB_READ, error) ||
        !transaction_end(db, decisions_read(db, record, error), error))
        return false;
    if (record->decision.state == DECISION_APPROVED)
        record->lapse = policy_objection(&record->receipt.arena, &record->receipt, policy);
    if (record->lapse)
        record->decision = (Decision){0};
    record->current = record->decision;
    record->revocable = record->current.state == DECISION_APPROVED;
    return true;
}

/* By what outlasts an erasure. */
DecisionScope approval_scope(const Record *record)
{
    if (record_is_rehearsal(record))
        return SCOPE_RECEIPT;
    return verdict_is_command(record->receipt.verdict) ? SCOPE_NOTHING : SCOPE_BYTES;
}

bool approval_review(Db *db, Record *record, ApprovalPlace place, Error *error)
{
    record->current = record->decision = (Decision){0};
    record->lapse = NULL;
    record->awaits_other = record->revocable = false;
    switch (approval_scope(record)) {
    case SCOPE_BYTES:
        return review_bytes(db, record, place, error);
    case SCOPE_RECEIPT:
        return review_receipt(db, record, place.policy, error);
    case SCOPE_NOTHING:
        break;
    }
    return true;
}

const char *approval_lapse(Arena *arena, const Record *record, RemedyTerms terms)
{
    return record->lapse && record->lapse_remedy
               ? arena_printf(arena, "%s %s", record->lapse,
                              remedy_term(record->lapse_remedy, terms))
               : record->lapse;
}

bool approval_read(Db *db, Record *record, Error *error)
{
    return transaction_begin(db, DB_READ, error) &&
           transaction_end(db, store_read(db, record, error), error) &&
           approval_review(db, record, (ApprovalPlace){0}, error);
}

bool approval_read_again(Db *db, const Record *record, Record *stored, Error *error)
{
    stored->position = record->position;
    return approval_read(db, stored, error) &&
           (text_equal(stored->receipt.id, record->receipt.id) ||
            error_set(error, "receipt %s is not in %s", record->receipt.id, db_path(db)));
}

const char *decision_text(Arena *arena, const Decision *decision)
{
    if (decision->state == DECISION_NONE)
        return NULL;
    return arena_printf(arena, "%s%s by %s at %s%s%s", decision_state_name(decision->state),
                        decision->left_out ? " in part" : "", decision->by,
                        clock_shown(arena, decision->at), decision->note ? ": " : "",
                        text_or_empty(decision->note));
}
