/* Where a receipt's lines stand on the screen, which may show a whole answer. */
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "tui/review/review.h"

int review_place_of(const Review *review, int line)
{
    return !review->places.len                 ? line
           : (size_t)line < review->places.len ? review->places.items[line]
                                               : 0;
}

/* Each line is sought after the last. One that intake or a mask rewrote has no place. */
void review_place_in(Review *review, Bytes text)
{
    enum { MOST_MISSED = 50 };
    Bytes source = review->record.receipt.source, line;
    const char *whole = memmem(text.data, text.size, source.data, source.size);
    Bytes rest = line_skip(text, whole ? (size_t)(whole - text.data) : 0);
    int number = (int)line_number_at(text, text.size - rest.size), missed = 0;
    VEC_PUSH(NULL, &review->places, 0);
    while (missed < MOST_MISSED && line_next(&source, &line)) {
        line_take_any(&line, " \t");
        const char *found = line.size ? memmem(rest.data, rest.size, line.data, line.size) : NULL;
        if (found) {
            number += (int)line_number_at(rest, (size_t)(found - rest.data)) - 1;
            rest = line_skip(rest, (size_t)(found - rest.data) + line.size);
        }
        missed += line.size && !found;
        /* An empty line follows the last, if that is so on the screen too. */
        bool follows = !line.size && (line_take(&rest, "\n") || line_take(&rest, "\r\n"));
        number += follows;
        follows = follows && (line_starts(rest, "\n") || line_starts(rest, "\r\n"));
        VEC_PUSH(NULL, &review->places, found || follows ? number : 0);
    }
    /* The findings and a traceback count the program's lines, and so must the gutter. */
    for (size_t at = 1; !missed && at < review->places.len; at++) {
        while (review->numbers.len <= (size_t)review->places.items[at])
            VEC_PUSH(NULL, &review->numbers, 0);
        review->numbers.items[review->places.items[at]] = (int)at;
    }
    review_refresh(review);
}

/* Only Python is watched by the line. Of other code, it is the first that names the file. */
static int line_of_change(const Review *review)
{
    const ChangesPage *page = review->page_of_changes;
    Fold fold = changes_page_items(page, changes_page_row(page));
    if (changes_page_line(page) || !fold.items.len)
        return changes_page_line(page);
    Bytes source = review->record.receipt.source,
          name = bytes_of(path_base(fold.items.items[0]->change->from));
    const char *named = memmem(source.data, source.size, name.data, name.size);
    return named ? (int)line_number_at(source, (size_t)(named - source.data)) : 0;
}

int review_chosen_line(const Review *review)
{
    int chosen = review->pages[PAGE_FINDINGS].chosen;
    if (review_marks(review) && review_shown_changes(review))
        return review_place_of(review, line_of_change(review));
    if (!review_marks(review) || review->page != PAGE_FINDINGS || !chosen)
        return 0;
    const Finding *finding = review->findings.items[chosen - 1].finding;
    return finding->file ? 0 : review_place_of(review, finding->line);
}

const FindingList *review_marks(const Review *review)
{
    return review->loaded && !review->stale ? &review->marks : NULL;
}
