#include "engine/lang/intake/lines.h"

#include "engine/base/text.h"
#include "engine/lang/python/syntax/token.h"

#include <sys/param.h>
#include <utf8proc.h>

void lines_join(Buf *program, Bytes code)
{
    if (program->size)
        buf_add_char(program, '\n');
    line_add(program, (Bytes){code.data, code.size - line_ends(code, "\n")});
}

static bool is_blank(int32_t codepoint)
{
    enum { BLANK_BRAILLE = 0x2800 };
    if (codepoint < 0x80)
        return codepoint >= 0 && codepoint != '\n' && (codepoint <= ' ' || codepoint == 0x7f);
    const utf8proc_property_t *property = utf8proc_get_property(codepoint);
    return text_is_hidden(codepoint) || property->ignorable || codepoint == BLANK_BRAILLE ||
           property->category == UTF8PROC_CATEGORY_ZS;
}

Bytes line_unindented(Bytes line)
{
    for (int32_t codepoint; line.size && (line.data[0] <= ' ' || line.data[0] > '~');) {
        size_t size = text_next(line, &codepoint);
        if (!is_blank(codepoint))
            break;
        line = line_skip(line, size);
    }
    return line;
}

Bytes line_trimmed(Bytes line)
{
    line = line_unindented(line);
    while (line.size) {
        size_t last = line.size - 1;
        while (last && (line.data[last] & 0xc0) == 0x80)
            last--;
        if (line_unindented(line_skip(line, last)).size)
            break;
        line.size = last;
    }
    return line;
}

size_t line_indent(Bytes line)
{
    return line.size - line_unindented(line).size;
}

void line_add_seen(Buf *out, Bytes line)
{
    for (size_t size; line.size; line = line_skip(line, size)) {
        int32_t codepoint;
        size = text_next(line, &codepoint);
        if (!is_blank(codepoint) || codepoint == '\t')
            buf_add(out, line.data, size);
        else if (utf8proc_category(codepoint) == UTF8PROC_CATEGORY_ZS)
            buf_add_char(out, ' ');
    }
}

bool line_is_code(Bytes line)
{
    static Pattern statement = {
        "^(?:async )?+(?:await )?+(?:"
        "(?:import|class|def) [\\w.]++(?:$|[,;:(\\[]| as |\\s*+#)|"
        "from [\\w.]++ import |"
        "(?:for (?=.*? in )|(?:with|if|while) (?=.*?(?:[(=]|True))).*+(?<=:)|"
        "[A-Za-z_][\\w.]*+(?:\\(.*+(?<![:.])|\\s*+=(?!=)))"};
    return pattern_may_find(&statement, line_trimmed(line));
}

bool line_is_statement(Bytes line)
{
    line_take_any(&line, " \t\f");
    return line.size && !line_starts(line, "#");
}

Bytes lines_find(Bytes text, bool (*test)(Bytes line))
{
    Bytes rest = text;
    for (Bytes line; line_next(&rest, &line);)
        if (test(line))
            return line_onward(text, line);
    return (Bytes){0};
}

bool lines_begin_as_code(Bytes text)
{
    for (Bytes line; line_next(&text, &line);) {
        line = line_trimmed(line);
        if (line.size && !line_starts(line, "#"))
            return line_is_code(line) || line_starts(line, "\"\"\"") || line_starts(line, "'''");
    }
    return false;
}

/* What stands before a string on its line: a backtick, or words with none of Python's signs. */
static bool is_sentence(Bytes before)
{
    static Pattern words = {"^[A-Z][^ =(\\[]*+ [^=(\\[]*+$"};
    return line_ends(before, "`") || pattern_finds(&words, line_unindented(before));
}

bool lines_end_in_string(Bytes text)
{
    if (!line_has(text, "\"\"\"") && !line_has(text, "'''"))
        return false;
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf probe = {0};
    line_add(&probe, text);
    buf_add_char(&probe, 'x');
    CodeSpans spans = py_spans(&arena, buf_bytes(&probe));
    if (!spans.len || spans.items[spans.len - 1].kind != SPAN_STRING)
        return false;
    size_t start = spans.items[spans.len - 1].start;
    const char *newline = memrchr(probe.data, '\n', start);
    size_t line_start = newline ? (size_t)(newline - probe.data) + 1 : 0;
    Bytes string = line_skip(buf_bytes(&probe), start);
    return lines_begin_as_code(text) ||
           !(line_starts(string, "\"\"\"") || line_starts(string, "'''")) ||
           !is_sentence((Bytes){probe.data + line_start, start - line_start});
}

bool lines_are_space(Bytes text)
{
    line_take_any(&text, " \t\f\r\n");
    return !text.size;
}

Bytes lines_last_filled(Bytes text, Bytes otherwise)
{
    for (Bytes line; line_next(&text, &line);)
        otherwise = line_trimmed(line).size ? line : otherwise;
    return otherwise;
}

size_t lines_count_filled(Bytes text)
{
    size_t count = 0;
    for (Bytes line; line_next(&text, &line);)
        count += line_trimmed(line).size > 0;
    return count;
}

Bytes lines_dedented(Arena *arena, Bytes text)
{
    size_t margin = SIZE_MAX;
    for (Bytes rest = text, line; margin && line_next(&rest, &line);)
        if (line_trimmed(line).size) {
            size_t width = line_take_any(&line, " \t");
            margin = MIN(margin, width);
        }
    if (!margin)
        return text;
    AUTO_BUF Buf out = {0};
    for (Bytes line; line_next(&text, &line);)
        line_add(&out, line_skip(line, line_trimmed(line).size ? margin : line.size));
    return arena_bytes(arena, buf_bytes(&out));
}
