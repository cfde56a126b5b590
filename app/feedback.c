#include "app/feedback.h"

#include "engine/base/text.h"
#include "engine/finding/remedies.h"

static void add_line(Buf *out, const char *lead, const char *untrusted)
{
    if (!untrusted)
        return;
    buf_add_text(out, lead);
    text_add_visible(out, bytes_of(untrusted), false);
}

static void add_findings(Arena *arena, const WordedFindings *findings, Buf *out)
{
    VEC_EACH (worded, findings) {
        const Finding *finding = worded->finding;
        buf_printf(out, "\n%td. %s (%s)", worded - findings->items + 1, rule_get(finding->rule)->id,
                   finding->action == ACTION_BLOCK ? "blocks" : "holds");
        add_line(out, ", ", worded->place);
        add_line(out, ": ", finding->target);
        add_line(out, "\n   Code: ", worded->code);
        add_line(out, "\n   Problem: ", finding->message);
        buf_printf(out, "\n   Instead: %s\n",
                   rule_alternative(arena, rule_get(finding->rule), remedy_flags));
    }
}

void feedback_write(const Record *record, const WordedFindings *findings,
                    const CommentList *comments, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    buf_add_text(out,
                 record_is_rehearsal(record)
                     ? "I tried your code with CageCheck, which runs it on a private copy of "
                       "my files and shows what it would change."
                 : receipt->change_only
                     ? "CageCheck scanned your change, and ran nothing."
                     : "I ran your Python through CageCheck, which scans code and runs it in "
                       "a sandbox with no network, no other programs and only its own folder.");
    add_line(out, " The file is ",
             receipt->path ? arena_printf(&arena, "%s.", receipt->name) : NULL);
    buf_printf(out, " The verdict is %s%s\n", verdict_name(receipt->verdict),
               findings->len ? ":" : ".");
    add_findings(&arena, findings, out);
    buf_add_text(out, comments->len ? "\nMy comments:\n" : "");
    VEC_EACH (comment, comments) {
        add_line(out, "\n- On ", comments_place_name(&arena, comment->place));
        add_line(out, ": ", comment->text);
        add_line(out, "\n   Code: ", text_or_null(comment->place.code));
        buf_add_char(out, '\n');
    }
    buf_add_char(out, '\n');
    if (findings->len)
        buf_add_text(out, "Rewrite the code so that it does its job without these findings. Do not "
                          "hide them from the check. If the job cannot be done without one, say so "
                          "and why. ");
    buf_add_text(out, comments->len ? "Answer each comment with a change, or say why not. " : "");
    buf_add_text(out, "Answer with the whole program in one code block.\n");
}
