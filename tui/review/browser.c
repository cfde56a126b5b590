#include "tui/review/browser.h"

#include "app/branch/earlier.h"
#include "db/policies.h"
#include "db/waiting.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/finding/unfinished.h"
#include "tui/review/apply.h"
#include "tui/review/blocks.h"
#include "tui/review/branch.h"
#include "tui/review/changes_keys.h"
#include "tui/review/copy.h"
#include "tui/review/decide.h"
#include "tui/review/explain.h"
#include "tui/review/proof.h"
#include "tui/review/send.h"
#include "tui/review/set_aside.h"
#include "tui/review/stamp.h"
#include "tui/term/spots.h"
#include "tui/text/edit.h"
#include "tui/widgets/box.h"

enum { WIDE = 130, STAMP_HEIGHT = 11, FEWEST_ROWS = 1, FRAME = 2 };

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
    if (!row || !*row->receipt || !review_load(review, browser->console, row->receipt, &error)) {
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
    if (!browser->put_off)
        return review_finish(state, at_rest);
    if (browser->put_off == PUT_OFF_OPENING) {
        browser->put_off = PUT_OFF_NOTHING;
        pager_free(&browser->console->notice);
        check_view_reopen(browser->console, &browser->review.record, ACT_REOPEN);
        return true;
    }
    Db *db = console_db(browser->console, &error);
    if (db)
        show_selected(browser, db, false);
    else
        show_nothing(browser, &error);
    return true;
}

void browser_go_to(Browser *browser, int64_t position)
{
    AUTO_ERROR Error error = {0};
    Db *db = console_db(browser->console, &error);
    browser->changes = browser->console->changes;
    browser->current = true;
    if (db && feed_load(&browser->feed, db, position, &error)) {
        review_catch_up(&browser->review, browser->console);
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
    if (browser->displaced)
        pager_free(&browser->console->notice);
    pager_sentence(&browser->console->notice, ROLE_NOTICE, why);
    browser->displaced = true;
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
    Db *db = console_db(browser->console, &shown_by_the_load);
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
    browser->displaced &= !entered;
    browser->review.focused = browser->focus == BROWSE_RECEIPT;
    if (browser->searched != browser->search.revision) {
        browser_restart(browser);
        return true;
    }
    /* An approval can lapse with no change to the record. */
    if (!entered && browser->current && browser->changes == browser->console->changes)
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
    browser->displaced = false;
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
        Db *db = console_db(browser->console, &error);
        browser->displaced = false;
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
    return preview->shows_changes ? pager_find(&preview->changes, text, backwards)
                                  : source_find(&preview->source, text, backwards);
}

static void draw_source(Browser *browser, Rect box)
{
    spots_add_choice(box, &browser->focus, BROWSE_SOURCE);
    if (!browser->review.loaded)
        box_draw(box, "Source", browser->focus == BROWSE_SOURCE);
    else
        preview_draw(&browser->preview, browser->console, &browser->review, box,
                     browser->focus == BROWSE_SOURCE);
}

static void draw_receipt(Browser *browser, Rect box)
{
    spots_add_choice(box, &browser->focus, BROWSE_RECEIPT);
    if (!browser->review.loaded)
        box_draw(box, "Receipt", browser->focus == BROWSE_RECEIPT);
    else
        review_draw(&browser->review, box, browser->focus == BROWSE_RECEIPT);
}

/* It cannot be scrolled, so it takes the rows that it needs. */
static void draw_no_receipt(Browser *browser, Rect *area)
{
    enum { USUAL = 7, LEFT_FOR_LIST = 5 };
    AUTO_PAGER Pager event = {0};
    AUTO_ARENA Arena arena = {0};
    HistoryRow row = *feed_selected(&browser->feed);
    Strings diff = text_words(&arena, text_equal(row.kind, KIND_POLICY) ? row.title : "", "\n");
    row.at = clock_shown(&arena, row.at);
    row.title = diff.len ? NULL : row.title;
    pages_write_event(&row, &event);
    VEC_EACH (line, &diff)
        pager_begin(&event, 1, **line == '+' ? ROLE_PASSED : ROLE_BLOCKED, "%s", *line);
    bool failed = browser->failure.text.size;
    Pager *pager = failed ? &browser->failure : &event;
    int wanted = int_max(USUAL, pager_rows(pager, box_inside(*area).width)) + FRAME;
    Rect box = rect_cut_bottom(
        area, int_min(wanted, int_max(area->height / 2, area->height - LEFT_FOR_LIST)));
    box_draw(box, failed ? "Receipt" : "Event", false);
    pager_draw_in_box(pager, box, false);
}

Rect browser_draw_panes(Browser *browser, Rect area, int wanted)
{
    /* While a search is typed, its line stays where it is. */
    wanted = browser->searching ? area.height : wanted;
    if (!browser->feed.rows.len || (browser->zoomed && browser->focus == BROWSE_LIST))
        return area;
    if (!browser->review.loaded && !browser->put_off) {
        draw_no_receipt(browser, &area);
        return area;
    }
    if (browser->zoomed) {
        (browser->focus == BROWSE_SOURCE ? draw_source : draw_receipt)(browser, area);
        return (Rect){0};
    }
    Rect list;
    bool reviews = review_has_changes(&browser->review) && browser->focus != BROWSE_SOURCE;
    if (area.width >= WIDE) {
        int height = int_clamp(wanted + FRAME, STAMP_HEIGHT, area.height * 2 / 5);
        list = rect_cut_top(&area, int_min(height, area.height / 2));
        Rect stamp = rect_cut_right(&list, STAMP_WIDTH);
        box_draw(stamp, "Verdict", false);
        if (browser->review.loaded)
            stamp_draw(&browser->review, box_inside(stamp));
        draw_source(browser, rect_cut_left(&area, area.width * (reviews ? 6 : 11) / 20));
    } else {
        /* Rows are scarce here, so the pane that has the focus gets most of them. */
        static const int sixths[] = {[BROWSE_LIST] = 3, [BROWSE_SOURCE] = 4, [BROWSE_RECEIPT] = 2};
        int most = browser->focus == BROWSE_LIST ? area.height * (reviews ? 1 : 2) / 5 + 1
                                                 : FEWEST_ROWS + FRAME;
        list = rect_cut_top(&area, int_clamp(wanted + FRAME, FEWEST_ROWS + FRAME, most));
        draw_source(browser,
                    rect_cut_top(&area, reviews ? int_max(FEWEST_ROWS + FRAME, area.height / 4)
                                                : (area.height * sixths[browser->focus] + 5) / 6));
    }
    draw_receipt(browser, area);
    return list;
}

void browser_draw_rows(Browser *browser, Rect box, ListDrawRow *draw_row, const char *empty)
{
    Feed *feed = &browser->feed;
    Rect inside = box_inside(box);
    spots_add_choice(box, &browser->focus, BROWSE_LIST);
    list_draw(&feed->list, inside, browser->focus == BROWSE_LIST, draw_row, browser);
    if (!feed->more_above && !feed->more_below)
        box_scrollbar(box, feed->list.top, feed->list.count);
    if (feed->rows.len)
        return;
    AUTO_PAGER Pager advice = {0};
    pager_lines(&advice, 0, ROLE_MUTED, empty);
    pager_draw(browser->failure.text.size ? &browser->failure : &advice, rect_inset(inside, 1, 1),
               false);
}

void browser_free(Browser *browser)
{
    show_nothing(browser, &(Error){0});
    feed_free(&browser->feed);
    search_clear(browser);
}

/* Every action that asks this is for snippets. */
static const Refusal *selection_refusal(Console *console, void *state)
{
    static const Refusal none = {"none", "no receipt is selected"};
    (void)console;
    const Review *review = &((Browser *)state)->review;
    return review->loaded ? decision_command_refusal(&review->record) : &none;
}

static const Refusal *approve_refusal(Console *console, void *state)
{
    static const Refusal unseen = {"not shown",
                                   "its code has not been on the screen; Esc shows it"};
    const Browser *browser = state;
    const Refusal *refusal = selection_refusal(console, state);
    if (!refusal)
        refusal = decide_approve_refusal(console, state);
    return refusal || browser->preview.drawn ? refusal : &unseen;
}

static const Refusal *reject_refusal(Console *console, void *state)
{
    static const Refusal done = {"done", "this code is rejected already"};
    bool rejected = ((Browser *)state)->review.record.decision.state == DECISION_REJECTED;
    return rejected ? &done : selection_refusal(console, state);
}

static const Refusal *reopen_refusal(Console *console, void *state)
{
    static const Refusal no_source = {"no source", "this receipt has no source to open"};
    const Browser *browser = state;
    if (selection_refusal(console, state))
        return selection_refusal(console, state);
    const Receipt *receipt = &browser->review.record.receipt;
    return receipt->source.size && !receipt_branch(receipt) ? NULL : &no_source;
}

/* The key may have been on its way before the person could see the change. */
static void decide(void *state, Act act)
{
    Browser *browser = state;
    Console *console = browser->console;
    if (browser->displaced)
        console_notify(console, ROLE_ERROR,
                       "what you had chosen has left the list; press the key again for %s",
                       browser->review.record.receipt.name);
    else if (act == ACT_DISMISS)
        set_aside_dismiss(console, state);
    else if (act == ACT_APPROVE)
        decide_approve(console, state);
    else
        (act == ACT_REJECT_WITH_REASON ? decide_reject_with_reason : decide_reject)(console, state);
    browser->displaced = false;
}

static void reopen(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_REOPEN && is_large(feed_selected(&browser->feed))) {
        console_notify(browser->console, ROLE_NOTICE, "opening it in Check");
        browser->put_off = PUT_OFF_OPENING;
    } else {
        check_view_reopen(browser->console, &browser->review.record, act);
    }
}

static void arrange(void *state, Act act)
{
    Browser *browser = state;
    if (act == ACT_CHANGES) {
        browser->prefers_changes = browser->preview.shows_changes = !browser->preview.shows_changes;
    } else if (act == ACT_ZOOM) {
        browser->zoomed = !browser->zoomed;
    } else if (act == ACT_GO_TO_LINE) {
        preview_follow(&browser->preview, &browser->review);
        browser->focus = BROWSE_SOURCE;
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

static void copy(Console *console, void *state)
{
    const Review *review = state;
    copy_offer(console, review, review->record.receipt.source);
}

static void comment(Console *console, void *state)
{
    Browser *browser = state;
    preview_comment(&browser->preview, console, &browser->review);
    browser->focus = BROWSE_SOURCE;
}

static bool is_unfinished(void *state)
{
    return unfinished_only(&((Review *)state)->record.receipt.findings);
}

static bool has_source(void *state)
{
    return ((Review *)state)->record.receipt.source.size;
}

static bool on_line(void *state)
{
    return ((Browser *)state)->focus == BROWSE_RECEIPT && review_chosen_line(state);
}

static bool is_to_merge(void *state)
{
    return branch_is_shown(state) && apply_is_due(state);
}

static bool has_changes(void *state)
{
    return ((Browser *)state)->preview.summary != NULL;
}

const Handler browser_handlers[] = {
    {.table = changes_handlers},
    {.table = branch_handlers},
    {ACT_REOPEN, .applies = branch_is_shown, .run_act = arrange, .label = "Open"},
    {ACT_APPROVE, .refusal = approve_refusal, .applies = is_to_merge, .run_act = decide,
     .label = "Approve and merge"},
    {ACT_GO_TO_LINE, .applies = on_line, .run_act = arrange},
    {ACT_APPROVE, .refusal = approve_refusal, .applies = apply_is_due, .run_act = decide,
     .label = "Approve and apply"},
    {ACT_APPROVE, .refusal = approve_refusal, .run_act = decide},
    {ACT_REVOKE, .applies = review_is_approved, .run_act = decide},
    {ACT_REJECT, .refusal = reject_refusal, .applies = review_is_unapproved, .run_act = decide},
    {ACT_REJECT_WITH_REASON, .refusal = selection_refusal, .run_act = decide},
    {ACT_DISMISS, .applies = set_aside_can_dismiss, .run_act = decide},
    {ACT_TAKE_BACK, set_aside_take_back, .applies = set_aside_can_take_back},
    {ACT_COMMENT, comment, .applies = has_source},
    {ACT_SEND_BACK, send_ask, selection_refusal, send_is_likely},
    {ACT_SEND_BACK, send_ask, selection_refusal, has_source, .label = ""},
    {ACT_EXPLAIN, explain_open, selection_refusal, review_is_loaded},
    {ACT_BLOCKS, blocks_show, selection_refusal, blocks_apply},
    {ACT_RELEASE, proof_release, proof_release_refusal, proof_has_code},
    {ACT_PROOF, proof_offer},
    {ACT_COPY, copy, .applies = has_source},
    {ACT_SEARCH, .applies = search_can_start, .run_act = search_act},
    {ACT_NEXT_PANE, .applies = search_is_typing, .run_act = search_act, .label = "Complete"},
    {ACT_ERASE_SEARCH, .applies = search_is_typing, .run_act = search_act},
    {ACT_LIFT, .applies = search_can_lift, .run_act = search_act},
    {ACT_REOPEN, .refusal = reopen_refusal, .applies = review_is_loaded, .run_act = reopen},
    {ACT_CHECK_AGAIN, .refusal = reopen_refusal, .applies = review_is_loaded, .run_act = reopen},
    {ACT_GIVE_INPUT, .refusal = reopen_refusal, .applies = is_unfinished, .run_act = reopen},
    {ACT_CHANGES, .applies = has_changes, .run_act = arrange},
    {ACT_NEXT_PAGE, .applies = review_is_loaded, .run_act = review_move},
    {ACT_PREVIOUS_PAGE, .applies = review_is_loaded, .run_act = review_move},
    {ACT_NEXT_PANE, .applies = review_is_loaded, .run_act = arrange},
    {ACT_PREVIOUS_PANE, .applies = review_is_loaded, .run_act = arrange},
    {ACT_ZOOM, .applies = review_is_loaded, .run_act = arrange},
    {ACT_BACK, .run_act = arrange},
    {0},
};
