#include "app/commit_gate.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"
#include "engine/base/workers.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"

#include <sys/param.h>

static void start_answer(bool yes)
{
    output_text(yes ? STYLE_GOOD : STYLE_BAD, "%-10s", yes ? "YES" : "NO");
}

/* A shell script cannot be checked in the cage, so what its scan finds is named. */
static const char *with_scan(Arena *arena, const Policy *given, const char *path, Bytes bytes,
                             const char *reason)
{
    AUTO_ERROR Error unread = {0};
    CLEANUP(policy_free) Policy usual = {0};
    CLEANUP(receipt_free) Receipt scan = {0};
    if (codefile_language(path, bytes) != &language_shell ||
        (!given && !policy_load(NULL, &usual, &unread)) ||
        !check_scan(&(CheckRequest){path, "", bytes, given ? given : &usual, .as_saved = true},
                    &scan, &unread))
        return reason;
    Strings rules = {0};
    VEC_EACH (finding, &scan.findings)
        if (finding->action != ACTION_NOTE)
            strings_add_once(arena, &rules, rule_get(finding->rule)->id);
    return rules.len ? arena_printf(arena, "its scan is %s for %s; see `cagecheck scan`",
                                    verdict_name(scan.verdict), text_join_all(arena, &rules, ", "))
                     : reason;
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
    bool approved = gate.state == GATE_APPROVED;
    const char *name = secrets_mask_text(&arena, path);
    const char *reason = gate_reason(db, &gate, path, buf_bytes(&bytes), &arena);
    if (gate.state == GATE_UNCHECKED)
        reason = with_scan(&arena, policy, path, buf_bytes(&bytes), reason);
    if (args_has(args, "json")) {
        output_json(json_pack("{ss, ss, sb, ss, ss, ss?, so}", "name", name, "sha256", gate.sha256,
                              "approved", approved, "state", gate_state_name(gate.state), "reason",
                              reason, "receipt", gate.receipt, "decision",
                              decision_to_json(&gate.decision)));
    } else {
        start_answer(approved);
        output_line("%s: %s", name, reason);
    }
    return approved ? STATUS_YES : STATUS_NO;
}

static Status gate_files(const Args *args, Error *error)
{
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    const char *choice = args_value(args, "policy");
    CLEANUP(policy_free) Policy policy = {0};
    if (!db || (choice && !policy_load(choice, &policy, error)))
        return STATUS_FAILED;
    Status status = STATUS_YES;
    VEC_EACH (path, &args->operands) {
        Status own = judge_file(args, db, choice ? &policy : NULL, *path);
        status = MAX(status, own);
    }
    return status;
}

static void print_staged(const void *args, const JudgedFile *file, const FileGate *file_gate,
                         Error *fault)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &file_gate->record.receipt;
    const Gate *gate = &file_gate->gate;
    if (fault->message) {
        output_message("%s: %s", file->request.name, error_word(fault, remedy_flags));
        batch_json_error(args, file->request.name, fault);
    } else if (file->state == JUDGED_LEFT_OUT) {
        output_message("%s", file->why);
    } else if (args_has(args, "json")) {
        output_json(
            json_pack("{ss, sb, ss, ss?, so, so}", "name",
                      secrets_mask_text(&arena, file->request.name), "passes", file_gate->passes,
                      "state", file_gate->is_clear ? "clear" : gate_state_name(gate->state),
                      "receipt", gate->receipt, "decision", decision_to_json(&gate->decision),
                      "findings", receipt_findings_to_json(&receipt->findings)));
    } else if (!file_gate->is_clear && file_gate->passes) {
        start_answer(true);
        output_line("%s: %s", receipt->name, decision_text(&arena, &gate->decision));
        Strings others = {0};
        VEC_EACH (finding, &receipt->findings)
            if (finding_is_excused(finding) && finding->approval &&
                !text_equal(finding->approval, decision_text(&arena, &gate->decision)))
                strings_add_once(&arena, &others, finding->approval);
        VEC_EACH (other, &others)
            output_field("", "and %s", *other);
    } else if (!file_gate->is_clear) {
        receipt_text_scan(receipt);
        if (gate->state == GATE_REJECTED)
            output_field("Decision", "%s", decision_text(&arena, &gate->decision));
        output_field("Receipt", "cagecheck show %s --source",
                     wording_short_id(&arena, gate->receipt));
        output_end_line();
    }
}

static void advise(const char *label, size_t count, const char *advice)
{
    AUTO_ARENA Arena arena = {0};
    if (count)
        output_field(label, "%s: %s", text_counted(&arena, count, "file", "files"), advice);
}

static void print_tally(const CommitTally *tally, size_t stopped)
{
    size_t all = tally->passed + stopped;
    if (!all)
        return;
    AUTO_ARENA Arena arena = {0};
    const char *files = text_counted(&arena, all, "staged file", "staged files");
    start_answer(!stopped);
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

static Status gate_staged(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    CommitTally tally;
    workers_keep_memory();
    if (!policy_load(args_value(args, "policy"), &policy, error) ||
        !commit_gate_judge(&policy, args_value(args, "since"), print_staged, args, &tally, error))
        return STATUS_FAILED;
    size_t stopped = tally.held + tally.blocked + tally.rejected + tally.unread;
    if (!args_has(args, "json"))
        print_tally(&tally, stopped);
    return tally.unread ? STATUS_FAILED : stopped ? STATUS_NO : STATUS_YES;
}

static Status gate_hook(const Args *args, bool install, Error *error)
{
    CommitHook hook = {0};
    if (!(install ? commit_gate_install(args->arena, args_value(args, "policy"), &hook, error)
                  : commit_gate_uninstall(args->arena, &hook, error)))
        return STATUS_FAILED;
    const char *done = install         ? "Installed"
                       : hook.restored ? "Put the earlier hook back as"
                                       : "Removed";
    if (install || hook.is_ours)
        output_text(STYLE_PLAIN, "%s %s", done, hook.path);
    else
        output_text(STYLE_PLAIN, "CageCheck's hook is not installed here.");
    output_end_line();
    if (install && hook.exists && !hook.is_ours)
        output_prose("The hook that was there runs first, as pre-commit" COMMIT_HOOK_ASIDE ".");
    return STATUS_YES;
}

static Status run(const Args *args, Error *error)
{
    bool staged = args_has(args, "staged") || args_has(args, "since"),
         install = args_has(args, "install"), uninstall = args_has(args, "uninstall");
    if ((args->operands.len > 0) + (staged || install) + uninstall != 1)
        return status_fail(error, "give one of FILE..., --staged, --install and --uninstall");
    if (install || uninstall)
        return gate_hook(args, install, error);
    return staged ? gate_staged(args, error) : gate_files(args, error);
}

const Command cmd_gate = {
    .name = "gate",
    .summary = "Say whether files stand approved, or a commit brings nothing new",
    .operands = "(FILE... | --staged)",
    .details = "For FILE, one changed byte needs a new check, and a rejection or a block ends an "
               "approval. A staged file passes if each new finding stands approved in this "
               "repository, or its bytes do. "
               "Exits 0 if every file passes, and 1 if one does not.",
    .kind = ARG_FILE,
    .options = OPTIONS(
        OPTION_JSON, {"staged", NULL, "judge what git has staged; a new hold goes to the Queue"},
        {"since", "REF", "the same, for all that is new since this commit"}, OPTION_POLICY,
        {"install", NULL, "make --staged this repository's pre-commit hook"},
        {"uninstall", NULL, "remove that hook"}),
    .run = run,
};
