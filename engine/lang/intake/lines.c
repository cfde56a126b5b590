#include "engine/lang/intake/lines.h"

#include "engine/base/text.h"
#include "engine/lang/python/syntax/token.h"

#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

enum { LONGEST_WORD = 40 };

bool line_next(Bytes *rest, Bytes *line)
{
    if (!rest->size)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    *line = (Bytes){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = line_skip(*rest, line->size + (end != NULL));
    return true;
}

void line_add(Buf *out, Bytes line)
{
    buf_add(out, line.data, line.size);
    buf_add_char(out, '\n');
}

Bytes line_skip(Bytes line, size_t count)
{
    return (Bytes){line.data + count, line.size - count};
}

Bytes line_before(Bytes whole, Bytes rest)
{
    return (Bytes){whole.data, (size_t)(rest.data - whole.data)};
}

bool line_is(Bytes line, const char *text)
{
    return bytes_equal(line, bytes_of(text));
}

Bytes line_from(Bytes line, const char *part)
{
    if (!line.size)
        return line;
    const char *found = memmem(line.data, line.size, part, strlen(part));
    return line_skip(line, found ? (size_t)(found - line.data) : line.size);
}

bool line_has(Bytes line, const char *part)
{
    return line_from(line, part).size > 0;
}

bool line_starts(Bytes line, const char *prefix)
{
    size_t size = strlen(prefix);
    return line.size >= size && memcmp(line.data, prefix, size) == 0;
}

bool line_ends(Bytes line, const char *suffix)
{
    size_t size = strlen(suffix);
    return line.size >= size && memcmp(line.data + line.size - size, suffix, size) == 0;
}

bool line_take(Bytes *line, const char *prefix)
{
    bool found = line_starts(*line, prefix);
    if (found)
        *line = line_skip(*line, strlen(prefix));
    return found;
}

size_t line_take_any(Bytes *line, const char *set)
{
    size_t count = 0;
    while (count < line->size && line->data[count] && strchr(set, line->data[count]))
        count++;
    *line = line_skip(*line, count);
    return count;
}

bool line_starts_with_any(Bytes line, const char *set)
{
    return line.size && line.data[0] && strchr(set, line.data[0]);
}

Bytes line_take_until(Bytes *line, const char *set)
{
    Bytes taken = {line->data, 0};
    while (taken.size < line->size && !strchr(set, line->data[taken.size]))
        taken.size++;
    *line = line_skip(*line, taken.size);
    return taken;
}

bool line_is_among(Bytes word, const char *list)
{
    char text[LONGEST_WORD + 1] = "";
    return word.size && word.size <= LONGEST_WORD &&
           text_is_among(memcpy(text, word.data, word.size), list);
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
    line = line_trimmed(line);
    line_take(&line, "async ");
    line_take(&line, "await ");
    if (line_take(&line, "import ") || line_take(&line, "class ") || line_take(&line, "def "))
        return line_take_any(&line, DOTTED_NAME) &&
               (!line.size || strchr(",;:([", line.data[0]) || line_starts(line, " as ") ||
                line_starts(line_unindented(line), "#"));
    if (line_take(&line, "from "))
        return line_take_any(&line, DOTTED_NAME) && line_starts(line, " import ");
    if (line_starts(line, "for "))
        return line_has(line, " in ") && line_ends(line, ":");
    if (line_starts(line, "with ") || line_starts(line, "if ") || line_starts(line, "while "))
        return line_ends(line, ":") &&
               (line_has(line, "(") || line_has(line, "=") || line_has(line, "True"));
    if (!line.size || strchr("0123456789.", line.data[0]) || !line_take_any(&line, DOTTED_NAME))
        return false;
    if (line_starts(line, "("))
        return !line_ends(line, ":") && !line_ends(line, ".");
    line = line_unindented(line);
    return line_take(&line, "=") && !line_starts(line, "=");
}

Bytes lines_find(Bytes text, bool (*test)(Bytes line))
{
    Bytes rest = text;
    for (Bytes line; line_next(&rest, &line);)
        if (test(line))
            return line_skip(text, (size_t)(line.data - text.data));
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
    before = line_unindented(before);
    if (line_ends(before, "`"))
        return true;
    return before.size && before.data[0] >= 'A' && before.data[0] <= 'Z' && line_has(before, " ") &&
           !line_has(before, "=") && !line_has(before, "(") && !line_has(before, "[");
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
