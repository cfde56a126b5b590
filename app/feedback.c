#include "app/feedback.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/finding/remedies.h"
#include "engine/policy/secrets/secrets.h"

static void add_line(Buf *out, const char *lead, const char *untrusted)
{
    if (!untrusted)
        return;
    buf_add_text(out, lead);
    text_add_visible(out, bytes_of(untrusted), false);
}

/* An agent works in a clone, and cannot reach the user's own checkout by its path. */
static void add_findings(Arena *arena, const Receipt *receipt, const WordedFindings *findings,
                         Buf *out)
{
    const char *top = receipt_branch(receipt) ? receipt->rehearsal->start : NULL;
    VEC_EACH (worded, findings) {
        const Finding *finding = worded->finding;
        buf_printf(out, "\n%td. %s (%s)", worded - findings->items + 1, rule_get(finding->rule)->id,
                   finding->action == ACTION_BLOCK ? "blocks" : "holds");
        add_line(out, ", ", worded->place);
        add_line(out, ": ",
                 top && finding->target ? path_from(finding->target, top) : finding->target);
        add_line(out, "\n   Code: ", worded->code);
        add_line(out, "\n   Problem: ", finding->message);
        buf_printf(out, "\n   Instead: %s\n",
                   wording_alternative(arena, receipt, finding, remedy_flags));
    }
}

static const char *note_of(Arena *arena, const Feedback *feedback)
{
    return text_or_null(secrets_mask_text(arena, text_trim(arena, text_or_empty(feedback->note))));
}

const char *feedback_contents(Arena *arena, const Feedback *feedback)
{
    Strings parts = {0};
    if (note_of(arena, feedback))
        VEC_PUSH(arena, &parts, "a note");
    if (feedback->comments.len)
        VEC_PUSH(arena, &parts, text_counted(arena, feedback->comments.len, "comment", "comments"));
    if (feedback->findings.len)
        VEC_PUSH(arena, &parts, text_counted(arena, feedback->findings.len, "finding", "findings"));
    return parts.len ? text_join_all(arena, &parts, ", ") : NULL;
}

static void add_verdict(Arena *arena, const Record *record, bool has_findings, Buf *out)
{
    const Receipt *receipt = &record->receipt;
    const ReviewedBranch *branch = receipt_branch(receipt);
    if (branch) {
        add_line(out, "I reviewed ", branch->name);
        if (branch->kind != BRANCH_UNCOMMITTED)
            buf_printf(out, " at commit %.12s", branch->commit);
    }
    buf_add_text(out,
                 branch ? " with CageCheck."
                 : record_is_rehearsal(record)
                     ? "I tried your code with CageCheck, which runs it on a private copy of "
                       "my files and shows what it would change."
                 : receipt->change_only
                     ? "CageCheck scanned your change, and ran nothing."
                     : "I ran your Python through CageCheck, which scans code and runs it in "
                       "a sandbox with no network, no other programs and only its own folder.");
    add_line(out, " The file is ",
             receipt->path && !branch ? arena_printf(arena, "%s.", receipt->name) : NULL);
    buf_printf(out, " The verdict is %s%s\n", verdict_name(receipt->verdict),
               has_findings ? ":" : ".");
}

void feedback_write(const Feedback *feedback, FeedbackReader reader, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    const Record *record = feedback->record;
    const WordedFindings *findings = &feedback->findings;
    const CommentList *comments = &feedback->comments;
    if (record) {
        add_verdict(&arena, record, findings->len, out);
        add_findings(&arena, &record->receipt, findings, out);
    }
    buf_add_text(out, comments->len ? "\nMy comments:\n" : "");
    VEC_EACH (comment, comments) {
        add_line(out, "\n- On ", comments_place_name(&arena, comment->place));
        if (comment->is_earlier && comment->place.file)
            buf_printf(out, ", as of commit %.12s", comment->subject);
        add_line(out, ": ", comment->text);
        add_line(out, "\n   Code: ", text_or_null(comment->place.code));
        buf_add_char(out, '\n');
    }
    const char *note = note_of(&arena, feedback);
    if (note) {
        buf_add_text(out, record ? "\nOn the whole: " : "From the reviewer: ");
        text_add_visible(out, bytes_of(note), true);
        buf_add_char(out, '\n');
    }
    if (!record)
        return;
    buf_add_char(out, '\n');
    if (findings->len)
        buf_add_text(out, "Rewrite the code so that it does its job without these findings. Do not "
                          "hide them from the check. If the job cannot be done without one, say so "
                          "and why. ");
    buf_add_text(out, comments->len ? "Answer each comment with a change, or say why not. " : "");
    buf_add_text(out, reader == FEEDBACK_FOR_AGENT ? "Commit your changes, and push them.\n"
                      : receipt_branch(&record->receipt)
                          ? "Make your changes in the repository.\n"
                          : "Answer with the whole program in one code block.\n");
}
