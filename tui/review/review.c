#include "tui/review/review.h"

#include "tui/widgets/box.h"

void review_refresh(Review *review)
{
    arena_free(&review->arena);
    Description description =
        record_describe(&review->arena, &review->record, console_terms, SIZE_MAX);
    review->findings = description.findings;
    for (Page page = 0; page < PAGE_COUNT; page++) {
        Pager fresh = {0}, *pager = &review->pages[page];
        pages_write(page, &review->record.receipt, &description, &fresh);
        fresh.top = pager->top;
        fresh.chosen = int_clamp(pager->chosen, fresh.chosen, fresh.items);
        pager_free(pager);
        *pager = fresh;
    }
}

bool review_load(Review *review, Console *console, const char *id, Error *error)
{
    Record record;
    Db *db = console_db(console, error);
    bool loaded = db && record_load(db, id, &record, error);
    review_free(review);
    if (!loaded)
        return false;
    review->record = record;
    review->loaded = true;
    review_refresh(review);
    review->page = pages_first(&review->record.receipt, &review->findings);
    return true;
}

void review_catch_up(Review *review, Console *console)
{
    AUTO_ERROR Error error = {0};
    if (!review->loaded || review->changes == console->changes)
        return;
    review->changes = console->changes;
    Db *db = console_db(console, &error);
    if (db && record_catch_up(db, &review->record, &error))
        review_refresh(review);
}

bool review_is_loaded(void *review)
{
    return ((Review *)review)->loaded;
}

const Record *review_subject(void *review)
{
    return review_is_loaded(review) ? &((Review *)review)->record : NULL;
}

bool review_is_approved(void *review)
{
    return ((Review *)review)->record.current.state == DECISION_APPROVED;
}

bool review_is_unapproved(void *review)
{
    return !review_is_approved(review);
}

bool review_is_as_asked(const Review *review, Error *error)
{
    return review->asking || error_set(error, "the receipt changed meanwhile; look at it again");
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
    if (page == PAGE_FILES && review->record.receipt.kind == RECEIPT_REHEARSAL)
        return rehearsed_count(review->record.receipt.rehearsal);
    return page == PAGE_FILES && run ? run->files.len : 0;
}

void review_draw(Review *review, Rect box, bool focused)
{
    AUTO_ARENA Arena arena = {0};
    const char *id = wording_short_id(&arena, review->record.receipt.id);
    Pen edge = box_draw(box, arena_printf(&arena, "Receipt %s", id), focused);
    edge.column++;
    for (Page page = 0; page < PAGE_COUNT; page++) {
        Role role = page == review->page ? ROLE_TAB : ROLE_MUTED;
        pen_text(&edge, ROLE_TEXT, " ");
        pen_text(&edge, role, pages_name(page, &review->record.receipt));
        if (page_count(review, page))
            pen_printf(&edge, role, " %zu", page_count(review, page));
        pen_printf(&edge, ROLE_MUTED, " %s", page + 1 < PAGE_COUNT ? glyph(GLYPH_DOT) : "");
    }
    pager_draw_in_box(&review->pages[review->page], box, focused);
    if (review->stale)
        box_caption(box, "for the code before the edit");
}

void review_move(void *state, Act act)
{
    Review *review = state;
    if (act == ACT_RIGHT || act == ACT_NEXT_PAGE)
        review->page = (review->page + 1) % PAGE_COUNT;
    else if (act == ACT_LEFT || act == ACT_PREVIOUS_PAGE)
        review->page = (review->page + PAGE_COUNT - 1) % PAGE_COUNT;
    else
        pager_move(&review->pages[review->page], act);
}

int review_chosen_line(const Review *review)
{
    int chosen = review->pages[PAGE_FINDINGS].chosen;
    if (!review_marks(review) || review->page != PAGE_FINDINGS || !chosen)
        return 0;
    const Finding *finding = review->findings.items[chosen - 1].finding;
    return finding->file ? 0 : finding->line;
}

const FindingList *review_marks(const Review *review)
{
    return review->loaded && !review->stale ? &review->record.receipt.findings : NULL;
}

void review_free(Review *review)
{
    for (Page page = 0; page < PAGE_COUNT; page++)
        pager_free(&review->pages[page]);
    arena_free(&review->arena);
    record_free(&review->record);
    *review = (Review){0};
}
