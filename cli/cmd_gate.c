#include "app/gate.h"
#include "cli/batch.h"
#include "cli/gate_staged.h"
#include "cli/output.h"
#include "engine/policy/secrets/secrets.h"

static void print_gate(const Args *args, Arena *arena, const char *path, const Gate *gate,
                       const char *reason)
{
    bool approved = gate->state == GATE_APPROVED;
    if (args_has(args, "json")) {
        output_json(json_pack(
            "{ss, ss, sb, ss, ss, ss?, so}", "name", secrets_mask_text(arena, path), "sha256",
            gate->sha256, "approved", approved, "state", gate_state_name(gate->state), "reason",
            reason, "receipt", gate->receipt, "decision", decision_to_json(&gate->decision)));
        return;
    }
    output_text(approved ? STYLE_GOOD : STYLE_BAD, "%-10s", approved ? "YES" : "NO");
    output_exact("",
                 bytes_of(arena_printf(arena, "%s: %s", secrets_mask_text(arena, path), reason)));
}

static Status judge_file(const Args *args, Db *db, const Policy *policy, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf bytes = {0};
    Gate gate;
    if (!batch_read(path, &bytes, &error) ||
        !gate_judge(db, buf_bytes(&bytes), (ApprovalPlace){policy, path}, &arena, &gate, &error)) {
        output_message("%s", error.message);
        batch_json_error(args, path, &error);
        return STATUS_FAILED;
    }
    print_gate(args, &arena, path, &gate, gate_reason(db, &gate, path, buf_bytes(&bytes), &arena));
    return gate.state == GATE_APPROVED ? STATUS_YES : STATUS_NO;
}

static Status gate_files(const Args *args, Error *error)
{
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    const char *choice = args_value(args, "policy");
    CLEANUP(policy_free) Policy policy = {0};
    if (!db || (choice && !policy_load(choice, &policy, error)))
        return STATUS_FAILED;
    Status status = STATUS_YES;
    VEC_EACH (path, &args->operands)
        status = batch_worse(status, judge_file(args, db, choice ? &policy : NULL, *path));
    return status;
}

static Status run(const Args *args, Error *error)
{
    bool staged = args_has(args, "staged"), install = args_has(args, "install"),
         uninstall = args_has(args, "uninstall");
    if ((args->operands.len > 0) + (staged || install) + uninstall != 1) {
        error_set(error, "give one of FILE..., --staged, --install and --uninstall");
        return STATUS_FAILED;
    }
    if (install || uninstall)
        return install ? gate_install(args, error) : gate_uninstall(args, error);
    return staged ? gate_staged(args, error) : gate_files(args, error);
}

const Command cmd_gate = {
    .name = "gate",
    .summary = "Say whether files stand approved, or a commit brings nothing new",
    .operands = "(FILE... | --staged)",
    .details = "One changed byte needs a new check, and a rejection or a block ends an "
               "approval. A staged Python file passes if it has no new finding or stands approved. "
               "Exits 0 if every file passes, and 1 if one does not.",
    .kind = ARG_FILE,
    .options = OPTIONS(
        OPTION_JSON, {"staged", NULL, "judge what git has staged; a new hold goes to the Queue"},
        OPTION_POLICY, {"install", NULL, "make --staged this repository's pre-commit hook"},
        {"uninstall", NULL, "remove that hook"}),
    .run = run,
};
