/* What copying does to a piece of code. */
#include "engine/lang/intake/forms.h"

#include "engine/base/text.h"
#include "engine/lang/python/syntax/parse.h"
#include "engine/lang/python/syntax/token.h"

#include <utf8proc.h>

static void add_with_plain_spaces(Buf *out, Bytes code)
{
    for (size_t size; code.size; code = line_skip(code, size)) {
        int32_t codepoint;
        size = text_next(code, &codepoint);
        bool odd = size > 1 && utf8proc_category(codepoint) == UTF8PROC_CATEGORY_ZS;
        buf_add(out, odd ? " " : code.data, odd ? 1 : size);
    }
}

static Bytes mend_spaces(Intake *intake, Bytes text)
{
    if (line_is_ascii(text))
        return text;
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf out = {0};
    CodeSpans spans = py_spans(&scratch, text);
    size_t done = 0;
    VEC_EACH (span, &spans) {
        if (span->kind != SPAN_STRING && span->kind != SPAN_COMMENT)
            continue;
        add_with_plain_spaces(&out, (Bytes){text.data + done, span->start - done});
        buf_add(&out, text.data + span->start, span->end - span->start);
        done = span->end;
    }
    add_with_plain_spaces(&out, line_skip(text, done));
    if (bytes_equal(buf_bytes(&out), text))
        return text;
    intake_step(intake, "Made no-break spaces outside strings into plain ones.");
    return arena_bytes(intake->arena, buf_bytes(&out));
}

static bool is_one_block(Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf wrapped = {0};
    buf_add_text(&wrapped, "if 1:\n");
    line_add(&wrapped, text);
    PyTree tree = py_parse(&scratch, buf_bytes(&wrapped));
    return !tree.error && !tree.root->child->next;
}

/* The margin is the first statement's. Only a line inside a string or brackets may have less. */
static Bytes mend_indentation(Intake *intake, Bytes text)
{
    Bytes first = lines_find(text, line_is_statement), rest = text;
    const char *margin = first.data;
    size_t width = margin ? line_take_any(&first, " \t") : 0;
    if (!width)
        return text;
    AUTO_BUF Buf out = {0};
    bool even = true;
    for (Bytes line; line_next(&rest, &line);) {
        bool has_margin = line.size >= width && memcmp(line.data, margin, width) == 0;
        even = even && (has_margin || !line_is_statement(line));
        line_add(&out, has_margin ? line_skip(line, width) : line);
    }
    if (!even && !is_one_block(text))
        return text;
    intake_step(intake, "Removed the indentation that its lines share.");
    return arena_bytes(intake->arena, buf_bytes(&out));
}

/* A magic that only changes how a notebook shows things. The group is its name. The words after
 * some can be code. */
static Pattern display_magic = {
    "^(?|(%matplotlib|%config InlineBackend|%autoreload|%precision)(?:[ .][^(]*+)?|"
    "(%(?:re)?load_ext autoreload|%%time|%%timeit|%%capture))$"};

static bool is_display_magic(Bytes line)
{
    return line_starts(line, "%") && pattern_finds(&display_magic, line_trimmed(line));
}

/* Each leaves an empty line, so that the others keep their numbers. */
static Bytes drop_display_magics(Intake *intake, Bytes text)
{
    if (!lines_find(text, is_display_magic).data)
        return text;
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf out = {0};
    const PyNode *statement = py_parse(&scratch, text).root->child;
    Bytes rest = text, line, name;
    for (uint32_t number = 1; line_next(&rest, &line); number++) {
        while (statement && statement->line < number)
            statement = statement->next;
        if (statement && statement->line == number && statement->kind == PY_NOTEBOOK &&
            is_display_magic(line)) {
            pattern_match_at(&display_magic, line_trimmed(line), 0, &name);
            intake_step(intake, "Left out %.*s, which only a notebook needs.", (int)name.size,
                        name.data);
            line.size = 0;
        }
        line_add(&out, line);
    }
    return out.size < text.size ? arena_bytes(intake->arena, buf_bytes(&out)) : text;
}

Bytes fragment_read(Intake *intake, Bytes text)
{
    text = numbers_read(intake, text);
    text = transcript_read(intake, text);
    text = mend_spaces(intake, text);
    text = mend_indentation(intake, text);
    return drop_display_magics(intake, text);
}

Bytes fragment_mended(Arena *arena, Bytes text)
{
    Intake unsaid = {arena};
    text = fragment_read(&unsaid, text);
    buf_free(&unsaid.unchecked);
    return text;
}
