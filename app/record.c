#include "app/record.h"

#include "app/queue.h"
#include "db/decisions.h"
#include "db/policies.h"
#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/settings.h"
#include "engine/receipt/branch_wording.h"
#include "engine/receipt/whereabouts.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/agent_origin.h"

/* The first use of changed settings is a link of its own. A replay runs under the policy of its
 * day. A receipt's copy is masked by what its code holds. */
static bool record_policy(Db *db, const Record *record, const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = record->receipt.policy_path, *last;
    if (text_equal(record->receipt.origin, "replay"))
        return true;
    path = path ? path : text_valid(&arena, bytes_of(policy_locate(&arena, NULL)));
    if (!policies_last(db, path, &arena, &last, error))
        return false;
    Strings old = text_words(&arena, text_or_empty(last), "\n");
    Strings new = policy_settings(&arena, policy ? policy->text : record->receipt.policy_text);
    if (text_equal(text_or_empty(last), text_join_all(&arena, &new, "\n")))
        return true;
    VEC_EACH (setting, &new)
        *setting = secrets_mask_text(&arena, text_valid(&arena, bytes_of(*setting)));
    Link link = {KIND_POLICY, .subject = record->position, .name = path, .state = "policy changed",
                 .note = policy_settings_diff(&arena, &old, &new)};
    return !*link.note || policies_add(db, link, text_join_all(&arena, &new, "\n"), error);
}

bool record_add(Db *db, Record *record, ApprovalPlace place, Error *error)
{
    Receipt *receipt = &record->receipt;
    AgentName agent;
    whereabouts_find(receipt);
    if (receipt_branch(receipt))
        receipt->commit = receipt_branch(receipt)->commit;
    if (agent_origin_read(&receipt->arena, receipt->origin, &agent))
        receipt->repository = agent.repo;
    /* git is not asked while others wait for the database. */
    bool waits_there = false;
    if (place.git) {
        if (!approval_review(db, record, place, error))
            return false;
        waits_there = queue_wants(record);
        place = (ApprovalPlace){place.policy};
    }
    if (!transaction_begin(db, DB_WRITE, error))
        return false;
    bool ok = store_write(db, record, error) && approval_review(db, record, place, error) &&
              queue_follow(db, record, error) && record_policy(db, record, place.policy, error);
    record->queued = ok && (waits_there || queue_wants(record));
    if (transaction_end(db, ok && (!record->queued || queue_enter(db, record, error)), error))
        return true;
    record->position = 0;
    return false;
}

bool record_application(Db *db, Record *record, ApplyState state, const Strings *only, Error *error)
{
    Arena *arena = &record->receipt.arena;
    Link link = {"apply", .subject = record->position, .sha256 = record_binding(arena, record),
                 .state = apply_state_name(state), .note = application_note(arena, only)};
    return transaction_begin(db, DB_WRITE, error) &&
           transaction_end(
               db, chain_append(db, link, NULL, error) && decisions_read(db, record, error), error);
}

bool record_load(Db *db, const char *id, Record *record, Error *error)
{
    Record loaded = {0};
    if (!store_find(db, id, &loaded.position, error) || !approval_read(db, &loaded, error)) {
        record_free(&loaded);
        return false;
    }
    *record = loaded;
    return true;
}

bool record_catch_up(Db *db, Record *record, Error *error)
{
    bool has_erasure;
    /* Most have none, and the others are rare enough to be read again each time. */
    if (!store_has_erasure(db, record, &has_erasure, error))
        return false;
    if (!has_erasure || record_is_erased(record))
        return approval_review(db, record, (ApprovalPlace){0}, error);
    Record erased;
    if (!record_load(db, record->receipt.id, &erased, error))
        return false;
    record_free(record);
    *record = erased;
    return true;
}

static json_t *release_to_json(const Record *record)
{
    const Refusal *refusal = release_refusal(record);
    const Release *last = &record->released;
    return json_pack(
        "{ss, sb, ss?, so}", "condition", RELEASE_CONDITION, "met", !refusal, "reason",
        refusal ? refusal->reason : NULL, "last",
        last->at ? json_pack("{ss, ss, ss?}", "by", last->by, "at", last->at, "path", last->path)
                 : json_null());
}

static json_t *apply_to_json(const Record *record)
{
    const Refusal *refusal = decision_apply_refusal(record);
    const Application *last = &record->applied;
    AUTO_ARENA Arena arena = {0};
    const char *stale =
        last->state == APPLY_DONE ? NULL : branch_wording_stale(&arena, &record->receipt);
    return json_pack("{sb, sb, ss?, so}", "approved", !refusal && !stale, "stale", stale != NULL,
                     "reason", refusal ? refusal->reason : stale, "last",
                     last->state ? json_pack("{ss, ss, ss, so}", "state",
                                             apply_state_name(last->state), "by", last->by, "at",
                                             last->at, "only", json_from_strings(&last->only))
                                 : json_null());
}

json_t *record_to_json(const Record *record)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    json_t *json = receipt_to_json(receipt);
    const char *source = record_is_erased(record) ? NULL : wording_source(&arena, receipt->source);
    const char *replay = receipt_branch(receipt) ? branch_wording_again(&arena, receipt)
                         : verdict_is_command(receipt->verdict) ? NULL
                                                                : wording_replay(&arena, receipt);
    json_object_update_new(
        json, mem_require(json_pack(
                  "{ss?, sb, sb, ss?, so, so, so, ss?, so}", "source", source, "erased",
                  record_is_erased(record), "trimmed", record->trimmed, "replay", replay, "release",
                  release_to_json(record), "earlier_decision", decision_to_json(&record->earlier),
                  "decision", decision_to_json(&record->decision), "queue", queue_part_name(record),
                  "dismissed", decision_to_json(&record->dismissed))));
    if (record_is_rehearsal(record))
        json_object_set_new(json, "apply", apply_to_json(record));
    return json;
}
