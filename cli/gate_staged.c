#include "cli/gate_staged.h"

#include "app/commit_gate.h"
#include "app/record.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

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

static void print_file(const void *args, const JudgedFile *file, const FileGate *file_gate,
                       Error *fault)
{
    if (fault->message) {
        output_message("%s: %s", file->request.name, error_word(fault, remedy_flags));
        batch_json_error(args, file->request.name, fault);
    } else if (file->state == JUDGED_LEFT_OUT) {
        output_message("%s", file->why);
    } else if (args_has(args, "json")) {
        print_json(file, file_gate);
    } else {
        print_text(file_gate);
    }
}

static void advise(const char *label, size_t count, const char *advice)
{
    AUTO_ARENA Arena arena = {0};
    if (count) {
        receipt_text_label(label);
        output_prose("%s: %s", text_counted(&arena, count, "file", "files"), advice);
    }
}

static void print_tally(const CommitTally *tally, size_t stopped)
{
    size_t all = tally->passed + stopped;
    if (!all)
        return;
    AUTO_ARENA Arena arena = {0};
    const char *files = text_counted(&arena, all, "staged Python file", "staged Python files");
    output_text(stopped ? STYLE_BAD : STYLE_GOOD, "%-10s", stopped ? "NO" : "YES");
    if (stopped)
        output_prose("%zu of %s may not be committed", stopped, files);
    else
        output_prose("%s, with nothing new that is not approved", files);
    advise("Held", tally->held,
           "a person runs `cagecheck` and presses F3 for the Queue, or runs `cagecheck approve ID "
           "--note WHY`. Then commit again.");
    advise("Blocked", tally->blocked,
           "change the code, or a person adds the line above to the policy (`cagecheck policy "
           "path`). Then commit again.");
    advise("Rejected", tally->rejected, "change the code, and stage it again.");
    advise("Unread", tally->unread, "the cause is above.");
}

Status gate_staged(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    CommitTally tally;
    if (!policy_load(args_value(args, "policy"), &policy, error) ||
        !commit_gate_judge(&policy, print_file, args, &tally, error))
        return STATUS_FAILED;
    size_t stopped = tally.held + tally.blocked + tally.rejected + tally.unread;
    if (!args_has(args, "json"))
        print_tally(&tally, stopped);
    return tally.unread ? STATUS_FAILED : stopped ? STATUS_NO : STATUS_YES;
}

Status gate_install(const Args *args, Error *error)
{
    CommitHook hook = {0};
    if (!commit_gate_install(args->arena, args_value(args, "policy"), &hook, error))
        return STATUS_FAILED;
    output_text(STYLE_PLAIN, "Installed %s", hook.path);
    output_end_line();
    if (hook.exists && !hook.is_ours)
        output_prose("The hook that was there runs first, as pre-commit" COMMIT_HOOK_ASIDE ".");
    return STATUS_YES;
}

Status gate_uninstall(const Args *args, Error *error)
{
    CommitHook hook = {0};
    if (!commit_gate_uninstall(args->arena, &hook, error))
        return STATUS_FAILED;
    if (hook.is_ours)
        output_text(STYLE_PLAIN, hook.restored ? "Put the earlier hook back as %s" : "Removed %s",
                    hook.path);
    else
        output_text(STYLE_PLAIN, "CageCheck's hook is not installed here.");
    output_end_line();
    return STATUS_YES;
}
