#include "app/file_gate.h"

#include "engine/base/text.h"
#include "engine/receipt/wording.h"

bool file_gate_judge_in(Db **db, Shared *shared, bool findings_only, const JudgedFile *file,
                        FileGate *file_gate, Error *error)
{
    *file_gate = (FileGate){0};
    Receipt *receipt = &file_gate->record.receipt;
    if (!judged_scan(file, receipt, error))
        return false;
    file_gate->passes = file_gate->is_clear = receipt->verdict == VERDICT_CLEAR;
    if (file_gate->is_clear)
        return true;
    if (!*db)
        *db = db_open(NULL, DB_WRITE, error);
    const Changes *changes = file->changes;
    bool is_in_git = changes && changes->source != CHANGES_OF_FILES;
    ApprovalPlace place = {file->request.policy, .git = is_in_git ? &changes->git : NULL};
    Excused excused;
    Gate *gate = &file_gate->gate;
    if (!*db || !finding_approval_excuse(*db, shared, place, receipt, &excused, error))
        return false;
    place.findings_only = findings_only || excused.is_revoked;
    if (!gate_judge_change(*db, &file->request, place, &file_gate->record, gate, error))
        return false;
    if (receipt->verdict == VERDICT_CLEAR && gate->state != GATE_REJECTED)
        *gate = (Gate){GATE_APPROVED, gate->sha256, excused.decision.receipt, VERDICT_HELD,
                       excused.decision};
    file_gate->passes = gate->state == GATE_APPROVED;
    return true;
}

bool file_gate_judge(Db **db, const JudgedFile *file, FileGate *file_gate, Error *error)
{
    AUTO_SHARED Shared shared = {"HEAD"};
    return file_gate_judge_in(db, &shared, false, file, file_gate, error);
}

void file_gate_add_findings(Arena *arena, const Receipt *receipt, RemedyTerms terms, Buf *out)
{
    enum { MOST_LISTED = 20 };
    WordedFindings findings = wording_findings(arena, receipt, terms);
    size_t more = findings.len > MOST_LISTED ? findings.len - MOST_LISTED : 0;
    findings.len -= more;
    VEC_EACH (worded, &findings) {
        const Finding *finding = worded->finding;
        const char *parts[][2] = {{", ", worded->place},
                                  {", ", finding->target},
                                  {": ", worded->why},
                                  {"\n  Approval: ", finding->approval}};
        buf_printf(out, "- %s (%s)", rule_get(finding->rule)->id, action_name(finding->action));
        for (size_t at = 0; at < ARRAY_LEN(parts); at++)
            if (parts[at][1])
                buf_printf(out, "%s%s", parts[at][0], text_visible(arena, parts[at][1]));
        if (!worded->repeats)
            buf_printf(out, "\n  Instead: %s", worded->instead);
        buf_add_char(out, '\n');
    }
    if (more)
        buf_printf(out, "- and %zu more\n", more);
}

static const char *next_step(Arena *arena, const FileGate *file_gate, RemedyTerms terms)
{
    const Receipt *receipt = &file_gate->record.receipt;
    if (file_gate->gate.state == GATE_REJECTED)
        return "Do not send this code again. Change it, or ask the user what they want.";
    if (receipt->verdict == VERDICT_BLOCKED)
        return "This cannot be approved. Rewrite the code without it, or tell the user why it is "
               "needed. Do not try another way to do the same thing.";
    if (!receipt->approve_held)
        return "The policy lets nobody approve a hold. Rewrite the code without it.";
    return arena_printf(
        arena,
        "It waits in the Queue. Rewrite the code without it, or ask the user to review it "
        "%s or to run `cagecheck approve %s`. Once they approve, send exactly the same code again.",
        remedy_term(REMEDY_REVIEW, terms), receipt->id);
}

const char *file_gate_report(Arena *arena, const FileGate *file_gate, RemedyTerms terms)
{
    AUTO_BUF Buf out = {0};
    const Receipt *receipt = &file_gate->record.receipt;
    const Gate *gate = &file_gate->gate;
    if (file_gate->is_clear)
        return "CLEAR: nothing new blocks or holds it.";
    const char *word = file_gate->passes              ? "APPROVED"
                       : gate->state == GATE_REJECTED ? "REJECTED"
                                                      : verdict_name(receipt->verdict);
    buf_printf(&out, "%s by CageCheck: %s\n", word, text_visible(arena, receipt->name));
    file_gate_add_findings(arena, receipt, terms, &out);
    if (file_gate->passes || gate->state == GATE_REJECTED)
        buf_printf(&out, "Decision: %s\n",
                   text_visible(arena, decision_text(arena, &gate->decision)));
    buf_printf(&out, "Receipt: %s", gate->receipt);
    return arena_strdup(arena, buf_text(&out));
}

const char *file_gate_advice(Arena *arena, const FileGate *file_gate, RemedyTerms terms)
{
    const char *report = file_gate_report(arena, file_gate, terms);
    return file_gate->passes
               ? report
               : arena_printf(arena, "%s\nNext: %s", report, next_step(arena, file_gate, terms));
}

bool file_gate_reply(Db **db, Arena *arena, const JudgedFile *file, FileGateReply *reply,
                     Error *error)
{
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (!file_gate_judge(db, file, &file_gate, error))
        return false;
    bool held =
        file_gate.record.receipt.verdict == VERDICT_HELD && file_gate.gate.state != GATE_REJECTED;
    *reply = file_gate.passes
                 ? (FileGateReply){.passes = true}
                 : (FileGateReply){false, held, file_gate_report(arena, &file_gate, remedy_flags),
                                   next_step(arena, &file_gate, remedy_flags)};
    return true;
}

void file_gate_free(FileGate *file_gate)
{
    record_free(&file_gate->record);
}
