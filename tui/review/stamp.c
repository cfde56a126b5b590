#include "tui/review/stamp.h"

#include "engine/base/text.h"
#include "engine/receipt/command_wording.h"
#include "tui/widgets/box.h"

enum { FRAME_WIDTH = 17, FRAME_HEIGHT = 3, DETAIL_ROWS = 5 };

const VerdictLook verdict_looks[VERDICT_COUNT] = {
    [VERDICT_CLEAR] = {FRAME_DASHED, GLYPH_NOTE, GLYPH_LIGHT, ROLE_MUTED, ROLE_STRONG},
    [VERDICT_PASSED] = {FRAME_ROUND, GLYPH_PASS, GLYPH_LIGHT, ROLE_PASSED, ROLE_STAMP_PASSED},
    [VERDICT_HELD] = {FRAME_HEAVY, GLYPH_HOLD, GLYPH_SHADE, ROLE_HELD, ROLE_STAMP_HELD},
    [VERDICT_BLOCKED] = {FRAME_DOUBLE, GLYPH_BLOCK, GLYPH_SOLID, ROLE_BLOCKED, ROLE_STAMP_BLOCKED},
    [VERDICT_CAGED] = {FRAME_ROUND, GLYPH_NOTE, GLYPH_NOTE, ROLE_TEXT, ROLE_STRONG},
    [VERDICT_REFUSED] = {FRAME_HEAVY, GLYPH_BLOCK, GLYPH_BLOCK, ROLE_HELD, ROLE_STAMP_HELD},
    [VERDICT_UNCAGED] = {FRAME_DASHED, GLYPH_HOLD, GLYPH_HOLD, ROLE_BLOCKED, ROLE_STAMP_BLOCKED},
};

/* Leaves in `area` what lies under the frame. */
static void draw_face(Rect *area, BorderKind kind, Role outline, Role face, const char *word)
{
    rect_cut_top(area, int_clamp((area->height - FRAME_HEIGHT - DETAIL_ROWS) / 2, 0, 1));
    Rect frame = rect_centre(rect_cut_top(area, FRAME_HEIGHT), FRAME_WIDTH, FRAME_HEIGHT);
    box_frame(frame, kind, outline);
    Rect inside = rect_inset(frame, 2, 1);
    draw_fill(inside, face, " ");
    draw_centred(inside, face, word);
}

static void draw_detail(Rect *area, Role role, const char *text)
{
    draw_centred(rect_cut_top(area, 1), role, text);
}

void stamp_draw_blank(Rect area, Role role, const char *word, const char *detail)
{
    draw_face(&area, FRAME_DASHED, ROLE_MUTED, role, word);
    if (detail)
        draw_detail(&area, ROLE_MUTED, detail);
}

static const char *short_outcome(const Run *run)
{
    if (!run)
        return "not dispatched";
    if (run->ended_by_cage)
        return "stopped by the cage";
    if (run->exit < 0)
        return frame_printf("ended by signal %d", -run->exit);
    return frame_printf("exit %d in %lld ms", run->exit, (long long)run->ms);
}

void stamp_draw(const Review *review, Rect area)
{
    if (review->stale) {
        stamp_draw_blank(area, ROLE_STRONG, "STALE", "edited: check again");
        return;
    }
    const Receipt *receipt = &review->record.receipt;
    const VerdictLook *look = &verdict_looks[receipt->verdict];
    draw_face(&area, look->frame, look->role, look->face,
              frame_printf("%s %s", glyph(look->sign), verdict_name(receipt->verdict)));
    if (receipt->kind == RECEIPT_COMMAND) {
        draw_detail(&area, receipt->command->witnessed ? ROLE_TEXT : ROLE_HELD,
                    command_wording_counts(frame_arena(), receipt->command));
        draw_detail(&area, ROLE_MUTED, command_wording_advice(&receipt->command->recommendation));
    } else if (!record_is_erased(&review->record)) {
        ApplyState applied = review->record.applied.state;
        size_t lost = changes_page_lost(review->page_of_changes);
        if (applied)
            draw_detail(&area, applied == APPLY_DONE ? ROLE_PASSED : ROLE_NOTICE,
                        apply_state_name(applied));
        draw_detail(&area, lost ? ROLE_HELD : ROLE_TEXT,
                    lost ? text_counted(frame_arena(), lost, "file loses data", "files lose data")
                         : wording_counts(frame_arena(), &review->findings));
        bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
        if (is_rehearsal)
            draw_detail(&area, ROLE_TEXT,
                        text_counted(frame_arena(), rehearsed_count(receipt->rehearsal), "change",
                                     "changes"));
        if (!is_rehearsal || receipt->rehearsal->language != REHEARSED_DIFF)
            draw_detail(&area, ROLE_MUTED, short_outcome(receipt->run));
    }
    size_t not_run = receipt->run ? receipt->run->never_called.len : 0;
    if (not_run)
        draw_detail(&area, ROLE_MUTED,
                    text_counted(frame_arena(), not_run, "function not run", "functions not run"));
    const Decision *decision = &review->record.decision;
    if (decision->state == DECISION_NONE)
        return;
    bool approved = decision->state == DECISION_APPROVED;
    rect_cut_top(&area, area.height > 2);
    draw_detail(&area, approved ? ROLE_PASSED : ROLE_BLOCKED,
                frame_printf("%s %s", glyph(approved ? GLYPH_PASS : GLYPH_BLOCK),
                             decision_state_name(decision->state)));
    draw_detail(&area, ROLE_MUTED, frame_printf("by %s", decision->by));
}
