#include "app/gate.h"

#include "db/store.h"
#include "engine/base/digest.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/wording.h"

static Gate gate_of(Record *record, const Receipt *newest)
{
    static const GateState decided[] = {[DECISION_NONE] = GATE_UNDECIDED,
                                        [DECISION_APPROVED] = GATE_APPROVED,
                                        [DECISION_REJECTED] = GATE_REJECTED};
    GateState state =
        newest->verdict == VERDICT_BLOCKED ? GATE_BLOCKED : decided[record->current.state];
    const char *lapse = approval_lapse(&record->receipt.arena, record, remedy_flags);
    return (Gate){newest->id ? state : GATE_UNCHECKED,
                  record->receipt.sha256,
                  newest->id,
                  newest->verdict,
                  record->current,
                  lapse};
}

/* For a record that is not stored. */
static bool ask(Db *db, Record *record, ApprovalPlace place, Gate *gate, Error *error)
{
    AUTO_RECORD Record newest = {.receipt.sha256 = record->receipt.sha256};
    if (!approval_review(db, record, place, error) || !store_find_newest(db, &newest, error))
        return false;
    newest.receipt.id = arena_strdup(&record->receipt.arena, newest.receipt.id);
    *gate = gate_of(record, &newest.receipt);
    return true;
}

bool gate_judge(Db *db, Bytes bytes, ApprovalPlace place, Arena *arena, Gate *gate, Error *error)
{
    /* The record borrows the caller's arena. */
    Record whole = {.receipt.arena = *arena};
    whole.receipt.sha256 = digest_sha256(&whole.receipt.arena, bytes);
    bool ok = ask(db, &whole, place, gate, error);
    *arena = whole.receipt.arena;
    return ok;
}

/* The check has the findings of the scan, and the old ones beside them. */
static void carry_approvals(const Receipt *scan, Receipt *check)
{
    Map judged = {0};
    VEC_EACH (finding, &scan->findings)
        if (finding->approval)
            *map_put(&check->arena, &judged, bytes_of(finding->fingerprint)) = finding;
    VEC_EACH (finding, &check->findings) {
        const Finding *twin = finding->action == ACTION_HOLD && finding->fingerprint
                                  ? map_get(&judged, bytes_of(finding->fingerprint))
                                  : NULL;
        if (twin) {
            finding->action = twin->action;
            finding->approval = arena_strdup(&check->arena, twin->approval);
        }
    }
    findings_sort(&check->findings);
}

bool gate_judge_change(Db *db, const CheckRequest *request, ApprovalPlace place, Record *record,
                       Gate *gate, Error *error)
{
    /* A notebook is approved as the program that intake takes from it. */
    Receipt *receipt = &record->receipt;
    Source source;
    if (!intake_read_saved(&receipt->arena, request->name, request->input, &source, error))
        return false;
    receipt->sha256 = digest_sha256(&receipt->arena, source.bytes);
    receipt->change_only = true;
    receipt->project = request->project;
    receipt->project_file = request->project_file;
    place.policy = request->policy;
    if (!ask(db, record, place, gate, error))
        return false;
    if (gate->state == GATE_APPROVED || gate->state == GATE_REJECTED ||
        receipt->verdict == VERDICT_CLEAR)
        return true;
    AUTO_RECORD Record scan = *record;
    *record = (Record){0};
    *gate = (Gate){0};
    if (!check_run(request, receipt, error))
        return false;
    receipt->is_in_no_file = request->is_in_no_file;
    carry_approvals(&scan.receipt, receipt);
    if (!check_record(db, record, place, error))
        return false;
    /* What was stopped stays so, whatever stands in the working folder or was decided since. */
    if (record->current.state == DECISION_APPROVED)
        record->current = (Decision){0};
    *gate = gate_of(record, receipt);
    return true;
}

/* Why a file that its owner thinks of as checked is not: it was edited, or intake changed it. */
static const char *why_unchecked(Arena *arena, Db *db, const char *path, Bytes bytes)
{
    AUTO_ERROR Error unknown = {0};
    Source source;
    Gate inner;
    if (intake_read(arena, path, bytes, &source, &unknown) &&
        gate_judge(db, source.bytes, (ApprovalPlace){0}, arena, &inner, &unknown) && inner.receipt)
        return arena_printf(arena,
                            "what was checked is the program that intake took from it; once that "
                            "is approved: cagecheck release %s -o FILE",
                            wording_short_id(arena, inner.receipt));
    HistoryPage last = {0};
    if (history_list(db, &(HistoryFilter){.name = path}, 1, arena, &last, &unknown) && last.len &&
        !verdict_is_command(last.items[0].verdict))
        return arena_printf(
            arena,
            last.items[0].is_rehearsal
                ? "%s only rehearsed it, which approves no code; use `cagecheck check`"
                : "it differs from what %s checked under this name; check it again",
            wording_short_id(arena, last.items[0].id));
    return "these bytes were never checked; use `cagecheck check`";
}

const char *gate_reason(Db *db, const Gate *gate, const char *path, Bytes bytes, Arena *arena)
{
    if (gate->state == GATE_UNCHECKED)
        return why_unchecked(arena, db, path, bytes);
    const char *id = wording_short_id(arena, gate->receipt);
    if (gate->state == GATE_BLOCKED)
        return arena_printf(arena, "BLOCKED, and cannot be approved: cagecheck show %s", id);
    if (gate->lapse)
        return arena_printf(arena, "its approval does not stand: %s", gate->lapse);
    if (gate->state == GATE_UNDECIDED)
        return arena_printf(arena, "%s, and waits for a person: cagecheck approve %s",
                            verdict_name(gate->verdict), id);
    return decision_text(arena, &gate->decision);
}

const char *gate_state_name(GateState state)
{
    static const char *const names[] = {
        [GATE_APPROVED] = "approved",   [GATE_UNCHECKED] = "unchecked",
        [GATE_UNDECIDED] = "undecided", [GATE_REJECTED] = "rejected",
        [GATE_BLOCKED] = "blocked",
    };
    return names[state];
}
