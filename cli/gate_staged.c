#include "cli/gate_staged.h"

#include "app/file_gate.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "db/decision_text.h"
#include "engine/base/text.h"
#include "engine/change/from_git.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

typedef struct {
    const Args *args;
    JudgedFiles files;
    Db *db;
    size_t held, blocked, rejected, failed, left_out;
} Staging;

static void print_json(const JudgedFile *file, const FileGate *file_gate)
{
    AUTO_ARENA Arena arena = {0};
    const Gate *gate = &file_gate->gate;
    json_t *json = mem_require(json_pack(
        "{ss, sb, ss, ss?, so}", "name", secrets_mask_text(&arena, file->request.name), "passes",
        file_gate->passes, "state", file_gate->is_clear ? "clear" : gate_state_name(gate->state),
        "receipt", gate->receipt, "decision", decision_to_json(&gate->decision)));
    json_object_set_new(json, "findings",
                        receipt_findings_to_json(&file_gate->record.receipt.findings));
    output_json(json);
}

static void print_text(const FileGate *file_gate)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &file_gate->record.receipt;
    const Gate *gate = &file_gate->gate;
    if (file_gate->is_clear)
        return;
    if (file_gate->passes) {
        output_text(STYLE_GOOD, "%-10s", "YES");
        output_exact("", bytes_of(arena_printf(&arena, "%s: %s", receipt->name,
                                               decision_text(&arena, &gate->decision))));
        return;
    }
    receipt_text_scan(receipt);
    if (gate->state == GATE_REJECTED) {
        receipt_text_field("Decision", decision_text(&arena, &gate->decision));
    }
    receipt_text_label("Receipt");
    output_prose("cagecheck show %s --source", wording_short_id(&arena, gate->receipt));
    output_end_line();
}

static void judge_file(Staging *staging, const JudgedFile *file)
{
    AUTO_ERROR Error error = {0};
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (file->state == JUDGED_LEFT_OUT) {
        output_message("%s", file->why);
        staging->left_out++;
        return;
    }
    if (!file_gate_judge(&staging->db, file, &file_gate, &error)) {
        output_message("%s: %s", file->request.name, error_word(&error, remedy_flags));
        batch_json_error(staging->args, file->request.name, &error);
        staging->failed++;
        return;
    }
    if (args_has(staging->args, "json"))
        print_json(file, &file_gate);
    else
        print_text(&file_gate);
    if (file_gate.passes)
        return;
    if (file_gate.gate.state == GATE_REJECTED)
        staging->rejected++;
    else if (file_gate.record.receipt.verdict == VERDICT_HELD)
        staging->held++;
    else
        staging->blocked++;
}

static void advise(const char *label, size_t count, const char *advice)
{
    AUTO_ARENA Arena arena = {0};
    if (count) {
        receipt_text_label(label);
        output_prose("%s: %s", text_counted(&arena, count, "file", "files"), advice);
    }
}

static void print_tally(const Staging *staging, size_t stopped)
{
    size_t all = staging->files.len - staging->left_out;
    if (!all)
        return;
    AUTO_ARENA Arena arena = {0};
    const char *files = text_counted(&arena, all, "staged Python file", "staged Python files");
    output_text(stopped ? STYLE_BAD : STYLE_GOOD, "%-10s", stopped ? "NO" : "YES");
    if (stopped)
        output_prose("%zu of %s may not be committed", stopped, files);
    else
        output_prose("%s, with nothing new that is not approved", files);
    advise("Held", staging->held,
           "a person runs `cagecheck` and presses F3 for the Queue, or runs `cagecheck approve ID "
           "--note WHY`. Then commit again.");
    advise("Blocked", staging->blocked,
           "change the code, or a person adds the line above to the policy (`cagecheck policy "
           "path`). Then commit again.");
    advise("Rejected", staging->rejected, "change the code, and stage it again.");
    advise("Unread", staging->failed, "the cause is above.");
}

static Status judge_all(const Args *args, const Policy *policy, Error *error)
{
    Staging staging = {args};
    Changes changes = {args->arena};
    bool listed = changes_of_index(&changes, error) &&
                  changes_judge(&changes, policy, "gate", &staging.files, error);
    VEC_EACH (file, &staging.files)
        judge_file(&staging, file);
    size_t stopped = staging.held + staging.blocked + staging.rejected + staging.failed;
    if (listed && !args_has(args, "json"))
        print_tally(&staging, stopped);
    db_close(&staging.db);
    if (!listed || staging.failed)
        return STATUS_FAILED;
    return stopped ? STATUS_NO : STATUS_YES;
}

Status gate_staged(const Args *args, Error *error)
{
    Policy policy;
    if (!policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;
    Status status = judge_all(args, &policy, error);
    policy_free(&policy);
    return status;
}
