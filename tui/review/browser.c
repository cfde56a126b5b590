#include "tui/review/browser.h"

#include "app/branch/earlier.h"
#include "db/waiting.h"
#include "engine/base/text.h"
#include "engine/finding/unfinished.h"
#include "tui/review/blocks.h"
#include "tui/review/handlers.h"
#include "tui/text/edit.h"

static void show_nothing(Browser *browser, const Error *error)
{
    review_free(&browser->review);
    preview_free(&browser->preview);
    pager_free(&browser->failure);
    if (error->message)
        pager_sentence(&browser->failure, ROLE_ERROR, error->message);
    browser->focus = BROWSE_LIST;
    browser->put_off = PUT_OFF_NOTHING;
}

static bool is_large(const HistoryRow *row)
{
    return row && row->listed > FEW_CHANGES;
}

static void show_selected(Browser *browser, Db *db, bool may_put_off)
{
    AUTO_ERROR Error error = {0};
    Review *review = &browser->review;
    const HistoryRow *row = feed_selected(&browser->feed);
    bool outdated = record_is_erased(&review->record) && browser->preview.source.document.text.size;
    if (row && review->loaded && text_equal(row->receipt, review->record.receipt.id) && !outdated)
        return;
    browser->put_off = may_put_off && is_large(row) ? PUT_OFF_LOADING : PUT_OFF_NOTHING;
    if (browser->put_off) {
        review_free(review);
        preview_free(&browser->preview);
        return;
    }
    /* A retry of what is being read need not cost the reader their place. */
    const Record *shown = &review->record;
    bool retry = row && browser->feed.filter.queue &&
                 text_equal(row->sha256, shown->receipt.sha256) &&
                 text_equal(row->name, shown->receipt.name) && !record_is_erased(shown) &&
                 !row->is_rehearsal && !record_is_rehearsal(shown);
    if (!row || !*row->receipt || !review_load(review, row->receipt, &error)) {
        show_nothing(browser, &error);
        return;
    }
    pager_free(&browser->failure);
    if (retry)
        return;
    preview_load(&browser->preview, db, review);
    preview_follow(&browser->preview, review);
    browser->preview.shows_changes = browser->prefers_changes && browser->preview.summary;
}

bool browser_finish(void *state, bool at_rest)
{
    AUTO_ERROR Error error = {0};
    Browser *browser = state;
    if (!browser->put_off) {
        bool worked = review_finish(state, at_rest);
        if (worked && browser->focus != BROWSE_SOURCE)
            preview_follow(&browser->preview, &browser->review);
        return worked;
    }
    if (browser->put_off == PUT_OFF_OPENING) {
        browser->put_off = PUT_OFF_NOTHING;
        pager_free(&browser->review.console->notice);
        check_view_reopen(browser->review.console, &browser->review.record, ACT_REOPEN);
        return true;
    }
    Db *db = console_db(browser->review.console, &error);
    if (db)
        show_selected(browser, db, false);
    else
        show_nothing(browser, &error);
    return true;
}

void browser_go_to(Browser *browser, int64_t position)
{
    AUTO_ERROR Error error = {0};
    Db *db = console_db(browser->review.console, &error);
    browser->changes = browser->review.console->changes;
    browser->current = true;
    if (db && feed_load(&browser->feed, db, position, &error)) {
        review_catch_up(&browser->review);
        show_selected(browser, db, true);
    } else {
        feed_free(&browser->feed);
        show_nothing(browser, &error);
    }
}

void browser_show(Console *console, const View *view, int64_t position)
{
    Browser *browser = console_show(console, view);
    search_clear(browser);
    browser_restart(browser);
    (void)console_refresh(console);
    browser_go_to(browser, position);
}

void browser_displace(Browser *browser, const char *why)
{
    /* The notice may be saying why a decision was just refused. */
    if (browser->review.console->displaced)
        pager_free(&browser->review.console->notice);
    pager_sentence(&browser->review.console->notice, ROLE_NOTICE, why);
    browser->review.console->displaced = true;
}

/* The selection stays on its row, or in the queue on its bytes, whatever other processes do. */
static void reload_in_place(Browser *browser, const HistoryRow *row)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error shown_by_the_load = {0};
    const char *id = arena_strdup(&arena, row->id);
    const char *gone = arena_printf(&arena, "receipt %s of %s has left this list",
                                    wording_short_id(&arena, row->receipt), row->name);
    bool queue = browser->feed.filter.queue;
    int64_t newest = 0;
    Db *db = console_db(browser->review.console, &shown_by_the_load);
    if (db && queue)
        waiting_find(db, row, &newest, &shown_by_the_load);
    AUTO_RECORD Record next = {0};
    const ReviewedBranch *branch = receipt_branch(&browser->review.record.receipt);
    if (db && queue && !newest && branch && branch_last_review(db, branch, &next) && next.queued)
        gone = arena_printf(&arena, "%s has moved on, and this is its new review", row->name);
    browser_go_to(browser, newest ? newest : next.queued ? next.position : row->position);
    row = feed_selected(&browser->feed);
    if (!row || !(queue ? row->position == newest : text_equal(row->id, id)))
        browser_displace(browser, gone);
}

/* A new row never takes the selection from under a person's hands, only while they are away. */
bool browser_refresh(Browser *browser, bool entered)
{
    const Feed *feed = &browser->feed;
    browser->review.focused = browser->focus == BROWSE_RECEIPT;
    if (browser->searched != browser->search.revision) {
        browser_restart(browser);
        return true;
    }
    /* An approval can lapse with no change to the record. */
    if (!entered && browser->current && browser->changes == browser->review.console->changes)
        return false;
    const HistoryRow *row = feed_selected(feed);
    bool decided_here = browser->review.decided;
    browser->review.decided = false;
    if (!row || (entered && !feed->list.selected && !feed->more_above))
        browser_go_to(browser, FEED_NEWEST);
    else if (entered || decided_here)
        browser_go_to(browser, row->position);
    else
        reload_in_place(browser, row);
    return true;
}

void browser_restart(Browser *browser)
{
    browser->focus = BROWSE_LIST;
    browser->review.console->displaced = false;
    browser->searched = browser->search.revision;
    feed_ask(&browser->feed, buf_text(&browser->search.text));
    browser_go_to(browser, FEED_NEWEST);
}

void browser_move(void *state, Act act)
{
    Browser *browser = state;
    bool vertical = act == ACT_UP || act == ACT_DOWN || act == ACT_PAGE_UP || act == ACT_PAGE_DOWN;
    if (browser->searching && !vertical) {
        edit_apply(&browser->search, act);
    } else if (browser->focus == BROWSE_SOURCE) {
        preview_move(&browser->preview, act);
    } else if (browser->focus == BROWSE_RECEIPT || act == ACT_LEFT || act == ACT_RIGHT) {
        review_move(&browser->review, act);
        preview_follow(&browser->preview, &browser->review);
    } else {
        AUTO_ERROR Error error = {0};
        Db *db = console_db(browser->review.console, &error);
        browser->review.console->displaced = false;
        if (db && feed_move(&browser->feed, db, act, &error))
            show_selected(browser, db, true);
        else
            show_nothing(browser, &error);
    }
}

bool browser_find(void *state, const char *text, bool backwards)
{
    Browser *browser = state;
    Preview *preview = &browser->preview;
    if (browser->focus == BROWSE_RECEIPT)
        return review_find(&browser->review, text, backwards);
    return preview->shows_changes ? diff_view_find(&preview->changes, text, backwards, true)
                                  : source_find(&preview->source, text, backwards);
}

void browser_free(void *state)
{
    Browser *browser = state;
    show_nothing(browser, &(Error){0});
    feed_free(&browser->feed);
    search_clear(browser);
}

static void reopen(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_REOPEN && is_large(feed_selected(&browser->feed))) {
        console_notify(browser->review.console, ROLE_NOTICE, "opening it in Check");
        browser->put_off = PUT_OFF_OPENING;
    } else {
        check_view_reopen(browser->review.console, &browser->review.record, act);
    }
}

static void perform(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_CHANGES) {
        browser->prefers_changes = browser->preview.shows_changes = !browser->preview.shows_changes;
    } else if (act == ACT_ZOOM) {
        browser->zoomed = !browser->zoomed;
    } else if (act == ACT_GO_TO_LINE) {
        preview_follow(&browser->preview, &browser->review);
        browser->focus = BROWSE_SOURCE;
    } else if (act == ACT_COMMENT) {
        preview_comment(&browser->preview, &browser->review);
        browser->focus = BROWSE_SOURCE;
    } else if (act == ACT_COPY) {
        copy_offer(browser->review.console, state, browser->review.record.receipt.source);
    } else if (act == ACT_BLOCKS) {
        block_list_open(browser->review.console, state, (Bytes){0}, NULL);
    } else if (act == ACT_REOPEN) {
        browser->focus = BROWSE_RECEIPT;
    } else if (act == ACT_BACK) {
        browser->focus = BROWSE_LIST;
        browser->zoomed = false;
    } else {
        browser->focus =
            (browser->focus + (act == ACT_NEXT_PANE ? 1 : BROWSE_PANES - 1)) % BROWSE_PANES;
        if (browser->focus == BROWSE_RECEIPT)
            preview_follow(&browser->preview, &browser->review);
    }
}

void browser_offer(void *state, Offers *offers)
{
    const Browser *browser = state;
    const Review *review = state;
    const Receipt *receipt = &review->record.receipt;
    bool loaded = review->loaded, has_source = receipt->source.size,
         is_branch = receipt_branch(receipt);
    bool searching = search_is_typing(state), in_list = browser->focus == BROWSE_LIST;
    const Refusal *refusal = review_refusal(review), *unopened = refusal;
    if (!refusal && (!has_source || is_branch))
        unopened = REFUSAL("no source", "this receipt has no source to open");
    const Handler rows[] = {
        {ACT_GO_TO_LINE, browser->focus == BROWSE_RECEIPT && review_chosen_line(review),
         .run_act = perform},
        {ACT_COMMENT, has_source, .run_act = perform},
        {ACT_COPY, has_source, .run_act = perform},
        {ACT_SEND_BACK, has_source, send_ask, .refusal = refusal,
         .label = send_is_likely(review) ? NULL : ""},
        {ACT_BLOCKS, receipt->answer != NULL, .run_act = perform, .refusal = refusal},
        {ACT_REOPEN, loaded, .run_act = reopen, .refusal = unopened},
        {ACT_REOPEN, is_branch, .run_act = perform, .label = "Open"},
        {ACT_CHECK_AGAIN, loaded, .run_act = reopen, .refusal = unopened},
        {ACT_GIVE_INPUT, unfinished_only(&receipt->findings), .run_act = reopen,
         .refusal = unopened},
        {ACT_CHANGES, browser->preview.summary != NULL, .run_act = perform},
        {ACT_NEXT_PANE, loaded, .run_act = perform},
        {ACT_PREVIOUS_PANE, loaded, .run_act = perform},
        {ACT_ZOOM, loaded, .run_act = perform},
        {ACT_BACK, true, .run_act = perform},
        {ACT_SEARCH, in_list && !searching, .run_act = search_act},
        {ACT_NEXT_PANE, searching, .run_act = search_act, .label = "Complete"},
        {ACT_ERASE_SEARCH, searching, .run_act = search_act},
        {ACT_LIFT, searching || (browser->search.text.size && in_list && !browser->zoomed),
         .run_act = search_act},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
    review_offer(review, offers);
    branch_offer(review, offers);
    if (!offers->of[ACT_APPROVE].refusal && !browser->preview.drawn)
        offers->of[ACT_APPROVE].refusal =
            REFUSAL("not shown", "its code has not been on the screen; Esc shows it");
    if (review->record.decision.state == DECISION_REJECTED)
        offers->of[ACT_REJECT].refusal = REFUSAL("done", "this code is rejected already");
}
