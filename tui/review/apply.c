/* Applying and undoing the changes of the receipt under review. No key is read until either has
 * ended, so none can cut it short. */
#include "app/apply.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "tui/review/handlers.h"
#include "tui/screen.h"
#include "tui/widgets/confirm.h"

bool apply_is_due(const Review *review)
{
    const Receipt *receipt = &review->record.receipt;
    const ReviewedBranch *branch = receipt_branch(receipt);
    return receipt->kind == RECEIPT_REHEARSAL && rehearsed_count(receipt->rehearsal) &&
           !(branch && branch->kind == BRANCH_UNCOMMITTED) &&
           review->record.applied.state != APPLY_DONE;
}

static void cross(Console *console, Review *review, bool undoes)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const bool *chosen = changes_page_chosen(review->page_of_changes);
    size_t count = 0;
    console_notify(console, ROLE_NOTICE, "%s; one moment", undoes ? "undoing" : "applying");
    screen_draw(console);
    draw_end();
    Db *db = review_is_as_asked(review, &error) ? console_db(console, &error) : NULL;
    DecideResult result = !db      ? DECIDE_FAILED
                          : undoes ? undo_receipt(db, &review->record, &count, &error)
                                   : apply_chosen(db, &review->record, chosen, &count, &error);
    free(review->refused);
    review->refused = result == DECIDE_RECORDED
                          ? NULL
                          : mem_printf("not %s%s: %s", undoes ? "undone" : "applied",
                                       result == DECIDE_REFUSED ? ", and nothing was changed" : "",
                                       error.message);
    review_refresh(review);
    bool left_queue = console->current->view == &queue_view;
    const char *changes = text_counted(&arena, count, "change", "changes");
    if (review->refused && review_shown_changes(review) && !left_queue)
        pager_free(&console->notice);
    else if (review->refused)
        console_notify(console, ROLE_ERROR, "%s%s", review->refused,
                       left_queue ? ". It is now in History" : "");
    else if (receipt_branch(&review->record.receipt))
        console_notify(console, ROLE_NOTICE, "%s %s, and pushed nothing%s",
                       undoes ? "undid the merge of" : "merged", review->record.receipt.name,
                       left_queue ? "; History can undo that" : "");
    else if (undoes)
        console_notify(console, ROLE_NOTICE, "undid %s", changes);
    else
        console_notify(console, ROLE_NOTICE, "applied %s%s", changes,
                       left_queue ? "; History can undo that" : "");
}

void apply_now(Console *console, void *review)
{
    cross(console, review, false);
}

static void undo_confirmed(Console *console, void *review)
{
    cross(console, review, true);
}

void apply_ask_to_undo(Console *console, void *state)
{
    Dialog *dialog = confirm_open(console, "Undo what was applied?", "Undo", undo_confirmed, state);
    apply_describe(state, review_ask(state, dialog));
}

/* As the page has them, if it has. */
static size_t count_chosen(const ChangesPage *page, size_t index, size_t *all)
{
    ChangeRow row = {ROW_GROUP, index};
    *all = page && index < page->folds.len ? changes_page_items(page, row).items.len : 1;
    return page && index < page->folds.len ? changes_page_count_chosen(page, row) : 1;
}

void apply_describe(const Review *review, Pager *body)
{
    AUTO_ARENA Arena arena = {0};
    const Rehearsed *rehearsed = review->record.receipt.rehearsal;
    if (!rehearsed)
        return;
    pager_begin(body, 0, ROLE_TEXT, "In %s: ", text_join_all(&arena, &rehearsed->folders, ", "));
    pager_add(body, ROLE_STRONG, rehearsed_count(rehearsed) ? rehearsed->totals : "no changes");
    const ChangesPage *page = rehearsed->branch ? NULL : review->page_of_changes;
    if (page && page->left_out)
        pager_add(body, ROLE_STRONG, arena_printf(&arena, ", less %zu left out", page->left_out));
    VEC_EACH (row, &rehearsed->summary) {
        size_t all, chosen = count_chosen(page, (size_t)(row - rehearsed->summary.items), &all);
        pager_begin(body, 4, row->is_held && chosen ? ROLE_HELD : ROLE_MUTED, "  %s ", row->verb);
        pager_add(body, chosen ? ROLE_ACCENT : ROLE_MUTED, row->text);
        if (chosen < all)
            pager_add(body, ROLE_STRONG,
                      chosen ? arena_printf(&arena, " (%zu left out)", all - chosen)
                             : " (left out)");
    }
    if (apply_is_due(review) && rehearsed->branch)
        pager_begin(
            body, 0, ROLE_TEXT,
            "This merges %.8s into the checked-out branch. It runs no hook, pushes nothing, "
            "and can be undone for %d days.",
            rehearsed->branch->commit, STAGE_DAYS);
    else if (apply_is_due(review))
        pager_begin(body, 0, ROLE_TEXT,
                    "This makes these changes, and does not approve the code. They can be undone "
                    "for %d days.",
                    STAGE_DAYS);
}
