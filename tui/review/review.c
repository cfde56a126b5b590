#include "tui/review/review.h"

#include "app/apply.h"
#include "app/branch/seen.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/receipt/branch_wording.h"
#include "tui/widgets/box.h"

/* Where the changes cannot be loaded, the receipt's own summary has to do. */
static bool read_manifest(void *state, Buf *manifest, Error *error)
{
    const Receipt *receipt = &((Review *)state)->record.receipt;
    return stage_read(receipt->id, receipt->rehearsal->manifest, manifest, error);
}

static void take_manifest(void *state, const Buf *manifest, const Error *unread)
{
    AUTO_ERROR Error damage = {0};
    Review *review = state;
    ChangesPage *page = changes_page_make();
    review->awaits_manifest = false;
    if (!unread->message &&
        stage_decode(review->record.receipt.id, manifest, &page->changes, &page->impacts, &damage))
        review->coming = page;
    else
        changes_page_free(page);
}

static void open_changes(Review *review)
{
    const Receipt *receipt = &review->record.receipt;
    ChangesPage *page = review->page_of_changes = review->coming;
    Arena *arena = &page->arena;
    review->coming = NULL;
    if (receipt_branch(receipt))
        page->seen = branch_seen_load(receipt->id, &page->changes);
    else
        page->stage = arena_strdup(arena, receipt->id);
    page->base = arena_strdup(arena, shown_base(arena, &receipt->rehearsal->folders));
    VEC_EACH (picture, &receipt->rehearsal->pictures)
        VEC_PUSH(
            arena, &page->pictures,
            (ShownPicture){arena_strdup(arena, picture->path), arena_strdup(arena, picture->form)});
    const bool *approved = choice_from_text(&page->changes, review->record.current.left_out);
    for (size_t at = 0; approved && at < page->changes.list.len; at++)
        if (!approved[at])
            changes_page_choose(page, at, false);
    changes_page_open(page, review->console);
}

bool review_finish(void *state, bool at_rest)
{
    Review *review = state;
    ChangesPage *page = review->coming;
    if (!page || !at_rest)
        return false;
    /* The first change that is left out must not wait for this. */
    if (!page->choice && !receipt_branch(&review->record.receipt) &&
        review->record.applied.state != APPLY_DONE) {
        page->choice = choice_open(&page->changes);
    } else {
        open_changes(review);
        review_refresh(review);
    }
    return true;
}

bool review_has_changes(const Review *review)
{
    return review->page_of_changes || review->coming || review->awaits_manifest;
}

static void drop_changes(Review *review)
{
    console_drop_errand(review->console, review);
    changes_page_free(review->page_of_changes);
    changes_page_free(review->coming);
    review->page_of_changes = review->coming = NULL;
    review->awaits_manifest = false;
}

static const char *comment_on(const void *context, const ViewedLine *line)
{
    const Review *review = context;
    return comments_find(&review->console->comments, &review->record,
                         changes_page_place(review->page_of_changes, line));
}

/* What the other pages say of it, in short. */
static void write_branch_status(const Record *record, ChangesPage *page)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    const ReviewedBranch *branch = receipt_branch(receipt);
    bool has_failed = receipt->run && (receipt->run->exit || receipt->run->ended_by_cage);
    size_t seen = 0;
    for (size_t at = 0; at < page->changes.list.len; at++)
        seen += page->seen[at];
    pager_begin(&page->status, 0, ROLE_MUTED, "%zu of %zu seen", seen, page->changes.list.len);
    pager_printf(&page->status, has_failed ? ROLE_HELD : ROLE_MUTED, ", tests %s",
                 !receipt->run ? "not run"
                 : has_failed  ? "failed"
                               : "passed");
    if (branch->refusals.len)
        pager_printf(&page->status, ROLE_NOTICE, ", %s",
                     text_counted(&arena, branch->refusals.len, "refusal", "refusals"));
    if (branch->since)
        pager_printf(&page->status, ROLE_NOTICE, ", only what is new since approval");
    if (branch->conflicts.len)
        pager_printf(&page->status, ROLE_HELD, ", conflicts with %s", branch->into);
    if (record->applied.state != APPLY_DONE && branch_wording_stale(&arena, receipt))
        pager_add(&page->status, ROLE_HELD, ", stale: the branch has moved");
}

static void refresh_changes(Review *review)
{
    AUTO_ARENA Arena arena = {0};
    ChangesPage *page = review->page_of_changes;
    const Record *record = &review->record;
    const Application *last = &record->applied;
    ChangeBoxes boxes = receipt_branch(&record->receipt) ? BOXES_SEEN
                        : last->state == APPLY_DONE      ? BOXES_APPLIED
                                                         : BOXES_TO_APPLY;
    if (boxes != page->boxes) {
        changes_page_reread(page);
        page->applied = apply_last_chosen(record, &page->changes);
    }
    page->boxes = boxes;
    page->diff.comment_on = comment_on;
    page->diff.context = review;
    size_t all = page->changes.list.len, count = page->applied ? 0 : all;
    for (size_t at = 0; page->applied && at < all; at++)
        count += page->applied[at];
    pager_free(&page->status);
    if (review->refused)
        pager_sentence(&page->status, ROLE_ERROR, review->refused);
    else if (last->state == APPLY_DONE)
        pager_printf(&page->status, ROLE_PASSED, "Applied %s%s by %s at %s.",
                     count < all ? arena_printf(&arena, "%zu of ", count) : "",
                     text_counted(&arena, all, "change", "changes"), last->by,
                     clock_shown(&arena, last->at));
    else if (last->state == APPLY_UNDONE)
        pager_printf(&page->status, ROLE_NOTICE, "Undone by %s at %s.", last->by,
                     clock_shown(&arena, last->at));
    if (boxes == BOXES_SEEN)
        write_branch_status(record, page);
}

void review_refresh(Review *review)
{
    arena_free(&review->arena);
    Description description =
        record_describe(&review->arena, &review->record, console_terms, SIZE_MAX);
    review->findings = description.findings;
    for (Page page = 0; (int)page < pages_count(&review->record.receipt); page++) {
        Pager *pager = &review->pages[page];
        pager_clear(pager);
        pages_write(page, &review->record.receipt, &description, pager);
        pager->chosen = int_min(pager->chosen, pager->items);
    }
    review->marks = (FindingList){0};
    VEC_EACH (finding, &review->record.receipt.findings) {
        VEC_PUSH(&review->arena, &review->marks, *finding);
        review->marks.items[review->marks.len - 1].line = review_place_of(review, finding->line);
    }
    const Run *run = review->record.receipt.run;
    for (size_t at = 0; run && at < run->never_called.len; at++)
        VEC_PUSH(&review->arena, &review->marks,
                 (Finding){RULE_NEVER_RAN,
                           .line = review_place_of(review, run->never_called.items[at].line)});
    review->replay = NULL;
    VEC_EACH (section, &description.sections)
        if (section->topic == TOPIC_REPLAY)
            review->replay = section->lines.items[0];
    if (record_is_erased(&review->record))
        drop_changes(review);
    else if (review->page_of_changes)
        refresh_changes(review);
}

bool review_load(Review *review, const char *id, Error *error)
{
    Record record;
    Db *db = console_db(review->console, error);
    bool loaded = db && record_load(db, id, &record, error);
    review_free(review);
    if (!loaded)
        return false;
    review->record = record;
    review->loaded = true;
    review->awaits_manifest =
        record.receipt.kind == RECEIPT_REHEARSAL && record.receipt.rehearsal->manifest;
    if (review->awaits_manifest && rehearsed_count(record.receipt.rehearsal) <= FEW_CHANGES) {
        AUTO_BUF Buf manifest = {0};
        AUTO_ERROR Error unread = {0};
        (void)read_manifest(review, &manifest, &unread);
        take_manifest(review, &manifest, &unread);
    }
    if (review->coming)
        open_changes(review);
    review_refresh(review);
    review->page = pages_first(&review->record.receipt, &review->findings);
    return true;
}

void review_catch_up(Review *review)
{
    AUTO_ERROR Error error = {0};
    if (!review->loaded || review->changes == review->console->changes)
        return;
    review->changes = review->console->changes;
    Db *db = console_db(review->console, &error);
    if (db && record_catch_up(db, &review->record, &error))
        review_refresh(review);
}

const Record *review_subject(void *review)
{
    return ((Review *)review)->loaded ? &((Review *)review)->record : NULL;
}

bool review_is_as_asked(const Review *review, Error *error)
{
    return review->asking || error_set(error, "the receipt changed meanwhile; look at it again");
}

Pager *review_ask(Review *review, Dialog *dialog)
{
    review->asking = dialog->decides = true;
    review_write_name(review, &dialog->body);
    return &dialog->body;
}

const Refusal *review_refusal(const Review *review)
{
    static const Refusal none = {"none", "no receipt is selected"};
    static const Refusal unchecked = {"not yet", "there is no verdict yet; check the code first"};
    static const Refusal running = {"running", "the check is still running; wait, or cancel it"};
    static const Refusal stale = {"stale", "the code was edited after its check; check it again"};
    if (review->loaded)
        return review->stale ? &stale : decision_command_refusal(&review->record);
    return review->console->current->view != &check_view ? &none
           : review->pending                             ? &running
                                                         : &unchecked;
}

void review_write_name(const Review *review, Pager *body)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &review->record.receipt;
    pager_begin(body, 0, ROLE_STRONG, "%s", receipt->name);
    if (receipt->project)
        pager_printf(body, ROLE_TEXT, " in %s", receipt->project);
    pager_printf(body, ROLE_MUTED, ", receipt %s", wording_short_id(&arena, receipt->id));
}

static size_t page_count(const Review *review, Page page)
{
    const Run *run = review->record.receipt.run;
    if (page == PAGE_FINDINGS)
        return review->findings.len;
    if (page == PAGE_NETWORK)
        return review->record.receipt.rehearsal->traffic.requests.len;
    if (page == PAGE_FILES && review->record.receipt.kind == RECEIPT_REHEARSAL)
        return rehearsed_count(review->record.receipt.rehearsal);
    return page == PAGE_FILES && run ? run->files.len : 0;
}

/* A rehearsal's changes come first. */
static Page page_at(const Review *review, int place)
{
    static const Page order[] = {PAGE_FILES, PAGE_FINDINGS, PAGE_OUTPUT, PAGE_CAGE, PAGE_NETWORK};
    place %= pages_count(&review->record.receipt);
    return review->record.receipt.kind == RECEIPT_REHEARSAL ? order[place] : (Page)place;
}

ChangesPage *review_shown_changes(const Review *review)
{
    return review->page == PAGE_FILES ? review->page_of_changes : NULL;
}

/* The Replay line stays in view, however long the page is. The last page has it anyway. */
static void draw_page(Review *review, Rect box, bool focused)
{
    enum { FEWEST_ROWS = 4 };
    Rect inside = box_inside(box);
    if (review->replay && review->page != PAGE_CAGE && inside.height >= FEWEST_ROWS) {
        Pen pen = pen_at(rect_inset(rect_cut_bottom(&inside, 1), 1, 0), 0);
        pen_text(&pen, ROLE_MUTED, "Replay: ");
        pen_shortened(&pen, ROLE_TEXT, review->replay);
        box.height--;
    }
    pager_draw_in_box(&review->pages[review->page], box, focused);
}

void review_draw(Review *review, Rect box, unsigned *focus, unsigned pane)
{
    const char *id = wording_short_id(frame_arena(), review->record.receipt.id);
    Pen edge = box_pane(box, frame_printf("Receipt %s", id), focus, pane);
    bool focused = review->focused = *focus == pane;
    edge.column++;
    const ChangesPage *changes = review->page_of_changes;
    int count = pages_count(&review->record.receipt);
    for (int place = 0; place < count; place++) {
        Page page = page_at(review, place);
        Role role = page == review->page ? ROLE_TAB : ROLE_MUTED;
        pen_text(&edge, ROLE_TEXT, " ");
        pen_text(&edge, role, pages_name(page, &review->record.receipt));
        if (page == PAGE_FILES && changes && changes->left_out && changes->boxes == BOXES_TO_APPLY)
            pen_printf(&edge, role, " %zu of", changes->changes.list.len - changes->left_out);
        if (page_count(review, page))
            pen_printf(&edge, role, " %zu", page_count(review, page));
        pen_printf(&edge, ROLE_MUTED, " %s", place + 1 < count ? glyph(GLYPH_DOT) : "");
    }
    if (review->awaits_manifest && !console_has_errand(review->console, review))
        console_start_errand(review->console, read_manifest, take_manifest, review);
    if (review_shown_changes(review))
        changes_page_draw(review->page_of_changes, box, focused);
    else
        draw_page(review, box, focused);
    if (review->stale)
        box_caption(box, "for the code before the edit");
}

void review_move(void *state, Act act)
{
    Review *review = state;
    int place = 0;
    while (page_at(review, place) != review->page)
        place++;
    if (act == ACT_RIGHT || act == ACT_NEXT_PAGE)
        review->page = page_at(review, place + 1);
    else if (act == ACT_LEFT || act == ACT_PREVIOUS_PAGE)
        review->page = page_at(review, place + pages_count(&review->record.receipt) - 1);
    else if (review_shown_changes(review))
        changes_page_act(review->page_of_changes, act);
    else
        pager_move(&review->pages[review->page], act);
}

bool review_find(Review *review, const char *text, bool backwards)
{
    return review_shown_changes(review)
               ? changes_page_find(review->page_of_changes, text, backwards)
               : pager_find(&review->pages[review->page], text, backwards);
}

void review_free(Review *review)
{
    for (Page page = 0; page < PAGE_COUNT; page++)
        pager_free(&review->pages[page]);
    drop_changes(review);
    free(review->refused);
    VEC_FREE(&review->places);
    VEC_FREE(&review->numbers);
    arena_free(&review->arena);
    record_free(&review->record);
    *review = (Review){.console = review->console};
}
