#include "engine/base/line.h"

#include "engine/base/text.h"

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

Bytes line_take_whole(Bytes *rest)
{
    Bytes whole = *rest, line;
    line_next(rest, &line);
    return line_before(whole, *rest);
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

Bytes line_onward(Bytes whole, Bytes part)
{
    return line_skip(whole, line_before(whole, part).size);
}

bool line_is(Bytes line, const char *text)
{
    return bytes_equal(line, bytes_of(text));
}

bool line_has(Bytes line, const char *part)
{
    return line.size && memmem(line.data, line.size, part, strlen(part));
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

bool line_is_ascii(Bytes line)
{
    for (size_t at = 0; at < line.size; at++)
        if ((unsigned char)line.data[at] >= 0x80)
            return false;
    return true;
}

size_t line_number_at(Bytes text, size_t offset)
{
    size_t number = 1;
    for (size_t at = 0; at < offset; at++)
        number += text.data[at] == '\n';
    return number;
}
