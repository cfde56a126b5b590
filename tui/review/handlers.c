#include "tui/review/handlers.h"

#include "engine/change/details.h"

bool changes_in_diff(const Review *review)
{
    return review->focused && review_shown_changes(review) && review->page_of_changes->in_diff;
}

/* Through the view where it can be, so that its code follows the selection. */
static void forward(void *review, Act act)
{
    if (((Review *)review)->focused)
        ((Review *)review)->console->current->view->move(review, act);
    else
        changes_page_act(review_shown_changes(review), act);
}

static void comment(Console *console, void *review)
{
    (void)console;
    AUTO_ARENA Arena arena = {0};
    ChangesPage *page = review_shown_changes(review);
    changes_page_fill_diff(page);
    const ViewedLine *line = diff_view_line(&page->diff);
    CommentPlace place = changes_page_place(page, line);
    place.code = line ? details_clipped(&arena, line->text) : "";
    comment_ask(review, place);
}

void review_offer(const Review *review, Offers *offers)
{
    const ChangesPage *page = review_shown_changes(review);
    bool on_change = page && review->focused && changes_page_row(page).kind != ROW_PICTURE;
    const Handler rows[] = {
        {ACT_EXPLAIN, review->loaded, explain_open, .refusal = review_refusal(review)},
        {ACT_NEXT_PAGE, review->loaded, .run_act = review_move},
        {ACT_PREVIOUS_PAGE, review->loaded, .run_act = review_move},
        {ACT_UNDO_APPLY, review->record.applied.state == APPLY_DONE, apply_ask_to_undo},
        {ACT_COMMENT, on_change && changes_page_row(page).kind == ROW_CHANGE, comment},
        {ACT_OPEN_PICTURE, page && viewer_can_show(page), viewer_open},
        {ACT_OPEN_CHANGE, on_change && !page->in_diff, .run_act = forward},
        {ACT_BACK, changes_in_diff(review), .run_act = forward},
        {ACT_LEAVE_OUT, on_change && page->boxes == BOXES_TO_APPLY, .run_act = forward},
        {ACT_FOLD, on_change && page->groups[changes_page_row(page).fold].words.text,
         .run_act = forward},
        {ACT_NEXT_HUNK, page != NULL, .run_act = forward},
        {ACT_PREVIOUS_HUNK, page != NULL, .run_act = forward},
        {ACT_NEXT_FILE, page != NULL, .run_act = forward},
        {ACT_PREVIOUS_FILE, page != NULL, .run_act = forward},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
    decide_offer(review, offers);
    proof_offer(review, offers);
}
