/* The line numbers that an editor, a pager, a web page or an agent's tool puts before code. */
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

#include <stdio.h>

enum { LONGEST_NUMBER = 9, MOST_HEADING_LINES = 8 };

typedef struct {
    long next;
    const char *mark; /* between a number and its line */
    Buf cut;          /* the lines without their numbers */
    Buf blanked;      /* with spaces for them, since 9 may be padded to the width of 10 */
} Listing;

static void listing_free(Listing *listing)
{
    buf_free(&listing->cut);
    buf_free(&listing->blanked);
}

static Bytes at_number(Bytes line)
{
    static Pattern lead = {"^(?:[\\w./-]++(?<=\\.py):|Line |[L\\[|]|│)? *+(?:0(?=\\d))*+"};
    line = line_unindented(line);
    pattern_take(&lead, &line, NULL);
    return line;
}

static bool start(Listing *listing, Bytes line)
{
    static const char *const marks[] = {"\t", "→", "│", "┃", "|", ":", ".", ")", "]"};
    line = at_number(line);
    const char *digits = line.data;
    size_t count = line_take_any(&line, DIGITS);
    if (!count || count > LONGEST_NUMBER)
        return false;
    listing->next = strtol(digits, NULL, 10);
    line_take_any(&line, " ");
    listing->mark = "";
    for (size_t i = 0; i < ARRAY_LEN(marks); i++)
        listing->mark = line_starts(line, marks[i]) ? marks[i] : listing->mark;
    return true;
}

static bool take_numbered(Listing *listing, Bytes line)
{
    char number[3 * sizeof(long)];
    snprintf(number, sizeof number, "%ld", listing->next);
    Bytes code = at_number(line);
    if (!line_take(&code, number))
        return false;
    line_take_any(&code, listing->mark[0] ? " " : "");
    if (!line_take(&code, listing->mark) && line_trimmed(code).size)
        return false;
    line_take(&code, NO_BREAK_SPACE);
    buf_printf(&listing->blanked, "%*s", (int)line_before(line, code).size, "");
    line_add(&listing->blanked, code);
    line_add(&listing->cut, code);
    listing->next++;
    return true;
}

/* Each number stands before its line, or alone above it. `nl` gives a blank line none. */
static void take_listing(Listing *listing, Bytes *rest)
{
    bool alone = false;
    for (Bytes after = *rest, line; line_next(&after, &line); *rest = after) {
        size_t cut = listing->cut.size, blanked = listing->blanked.size;
        if (take_numbered(listing, line)) {
            alone = listing->cut.size == cut + 1 && !listing->mark[0];
            continue;
        }
        if (line_trimmed(line).size && !alone)
            return;
        if (alone) {
            buf_resize(&listing->cut, cut - 1);
            buf_resize(&listing->blanked, blanked - 1);
        }
        line_add(&listing->cut, line);
        line_add(&listing->blanked, line);
        alone = false;
    }
}

/* A heading or a last word may be left out, but no code and no part of the listing. */
static bool cannot_go(Bytes line)
{
    return line_is_code(line) || line_starts_with_any(line_unindented(line), DIGITS "\"'") ||
           blocks_is_opening(line);
}

Bytes numbers_read(Intake *intake, Bytes text)
{
    CLEANUP(listing_free) Listing listing = {0};
    AUTO_BUF Buf outside = {0};
    Bytes rest = text, line;
    for (size_t count = 0;; count++) {
        if (intake->keeps_lines || count > MOST_HEADING_LINES || !line_next(&rest, &line))
            return text;
        if (start(&listing, line))
            break;
        if (cannot_go(line))
            return text;
        line_add(&outside, line);
    }
    rest = line_onward(text, line);
    take_listing(&listing, &rest);
    buf_add(&outside, rest.data, rest.size);
    Bytes around = buf_bytes(&outside);
    if (lines_find(rest, cannot_go).data || !answer_may_hold_code(buf_bytes(&listing.cut)) ||
        py_is_valid(lines_dedented(intake->arena, text)))
        return text;

    Bytes code = lines_dedented(intake->arena, buf_bytes(&listing.cut));
    Bytes aligned = lines_dedented(intake->arena, buf_bytes(&listing.blanked));
    bool is_valid = py_is_valid(code);
    if (!is_valid && (is_valid = py_is_valid(aligned)))
        code = aligned;
    size_t others = lines_count_filled(around);
    /* Or it is a list in a chat answer. */
    if (others && !is_valid)
        return text;
    intake_step(intake, "Removed the line numbers.");
    if (others)
        intake_step(intake, "Left out %zu line%s that had none.", others, others == 1 ? "" : "s");
    intake_leave_out(intake, around,
                     unmarked_judge(&(AnswerContext){intake->arena}, around).culprit);
    while (line_ends(code, "\n\n"))
        code.size--;
    return arena_bytes(intake->arena, code);
}
