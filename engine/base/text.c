#include "engine/base/text.h"

#include "engine/base/lanes.h"

#include <iconv.h>
#include <inttypes.h>
#include <utf8proc.h>

enum { REPLACEMENT = 0xfffd, NON_JOINER = 0x200c, JOINER = 0x200d };

const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

const char *text_or_null(const char *text)
{
    return text && *text ? text : NULL;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && memcmp(text + length - tail, suffix, tail) == 0;
}

char *text_join(Arena *arena, Bytes first, char between, Bytes second)
{
    char *joined = arena_alloc(arena, mem_sum(first.size, second.size) + 2);
    memcpy(joined, first.data, first.size);
    joined[first.size] = between;
    memcpy(joined + first.size + 1, second.data, second.size);
    return joined;
}

char *text_until(Arena *arena, const char *text, const char *set)
{
    return arena_copy(arena, text, strcspn(text, set));
}

char *text_trim(Arena *arena, const char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t size = strlen(text);
    while (size && strchr(blanks, text[size - 1]))
        size--;
    return arena_copy(arena, text, size);
}

Bytes text_replace(Arena *arena, Bytes text, Bytes old, const char *replacement)
{
    AUTO_BUF Buf out = {0};
    Bytes rest = text;
    for (const char *at;
         old.size && rest.size && (at = memmem(rest.data, rest.size, old.data, old.size));) {
        size_t before = (size_t)(at - rest.data);
        buf_add(&out, rest.data, before);
        buf_add_text(&out, replacement);
        rest = (Bytes){at + old.size, rest.size - before - old.size};
    }
    if (rest.size == text.size)
        return text;
    buf_add(&out, rest.data, rest.size);
    return arena_bytes(arena, buf_bytes(&out));
}

Bytes text_unescaped(Arena *arena, Bytes text)
{
    if (!memchr(text.data, '\\', text.size))
        return text;
    char *plain = arena_alloc(arena, text.size + 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        bool escape =
            text.data[at] == '\\' && at + 1 < text.size && strchr("\\'\"n", text.data[at + 1]);
        at += escape;
        plain[size++] = (char)(escape && text.data[at] == 'n' ? '\n' : text.data[at]);
    }
    return (Bytes){plain, size};
}

size_t text_next(Bytes bytes, int32_t *codepoint)
{
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)bytes.data, (utf8proc_ssize_t)bytes.size, codepoint);
    return length > 0 ? (size_t)length : 1;
}

void text_add_codepoint(Buf *out, int32_t codepoint)
{
    uint8_t encoded[4];
    buf_add(out, encoded, (size_t)utf8proc_encode_char(codepoint, encoded));
}

size_t text_convert(Buf *out, const char *out_coding, Bytes bytes, const char *coding)
{
    iconv_t converter = iconv_open(out_coding, coding);
    if ((intptr_t)converter == -1)
        return SIZE_MAX;
    size_t left = bytes.size, room = bytes.size * 4;
    char *from = (char *)bytes.data, *start = buf_reserve(out, room), *to = start;
    iconv(converter, &from, &left, &to, &room);
    iconv(converter, NULL, NULL, &to, &room); /* some codings hold back the last letter */
    iconv_close(converter);
    buf_resize(out, out->size + (size_t)(to - start));
    return bytes.size - left;
}

Bytes text_with_newlines(Arena *arena, Bytes text)
{
    if (!text.size || !memchr(text.data, '\r', text.size))
        return text;
    text = text_replace(arena, text, bytes_of("\r\n"), "\n");
    return text_replace(arena, text, bytes_of("\r"), "\n");
}

size_t text_valid_size(Bytes bytes)
{
    for (size_t at = 0, size; at < bytes.size; at += size) {
        while (bytes.size - at > LANES &&
               LANES_FIRST(~LANES_BETWEEN(lanes_at(bytes.data + at), 1, 0x7f)) == LANES)
            at += LANES;
        int32_t codepoint = (unsigned char)bytes.data[at];
        size =
            codepoint < 0x80 ? 1 : text_next((Bytes){bytes.data + at, bytes.size - at}, &codepoint);
        if (codepoint <= 0)
            return at;
    }
    return bytes.size;
}

char *text_valid(Arena *arena, Bytes bytes)
{
    AUTO_BUF Buf out = {0};
    for (size_t good; (good = text_valid_size(bytes)) < bytes.size;) {
        buf_add(&out, bytes.data, good);
        text_add_codepoint(&out, REPLACEMENT);
        bytes = (Bytes){bytes.data + good + 1, bytes.size - good - 1};
    }
    if (!out.size)
        return arena_copy(arena, bytes.data, bytes.size);
    buf_add(&out, bytes.data, bytes.size);
    return arena_copy(arena, out.data, out.size);
}

bool text_is_hidden(int32_t codepoint)
{
    if (codepoint < 0x80)
        return codepoint < ' ' || codepoint == 0x7f;
    utf8proc_category_t category = utf8proc_category(codepoint);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP ||
           (category == UTF8PROC_CATEGORY_CF && codepoint != NON_JOINER && codepoint != JOINER);
}

void text_add_visible(Buf *out, Bytes bytes, bool lines)
{
    for (size_t at = 0, length; at < bytes.size; at += length) {
        int32_t codepoint;
        length = text_next((Bytes){bytes.data + at, bytes.size - at}, &codepoint);
        if (!text_is_hidden(codepoint) || (lines && (codepoint == '\n' || codepoint == '\t')))
            buf_add(out, bytes.data + at, length);
        else if (codepoint == '\n')
            buf_add_text(out, "\\n");
        else if (length == 1)
            buf_printf(out, "\\x%02x", (unsigned char)bytes.data[at]);
        else if (codepoint <= 0xffff)
            buf_printf(out, "\\u%04x", (unsigned)codepoint);
        else
            buf_printf(out, "\\U%08x", (unsigned)codepoint);
    }
}

char *text_size(Arena *arena, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MB", "GB"};
    size_t unit = 0;
    while (unit + 1 < ARRAY_LEN(units) && bytes && bytes % 1024 == 0) {
        bytes /= 1024;
        unit++;
    }
    return arena_printf(arena, "%" PRIu64 " %s", bytes, bytes == 1 && !unit ? "byte" : units[unit]);
}

char *text_visible(Arena *arena, const char *text)
{
    AUTO_BUF Buf shown = {0};
    text_add_visible(&shown, bytes_of(text), false);
    return arena_strdup(arena, buf_text(&shown));
}

const char *text_shell_word(Arena *arena, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    if (text_is_made_of(text, plain))
        return text;
    return arena_printf(arena, "'%s'",
                        text_replace(arena, bytes_of(text), bytes_of("'"), "'\\''").data);
}

Strings text_split(Arena *arena, Bytes text, char end)
{
    Strings pieces = {0};
    for (size_t at = 0, size; at < text.size; at += size + 1) {
        const char *stop = memchr(text.data + at, end, text.size - at);
        size = stop ? (size_t)(stop - text.data) - at : text.size - at;
        VEC_PUSH(arena, &pieces, arena_copy(arena, text.data + at, size));
    }
    return pieces;
}

const char *text_join_all(Arena *arena, const Strings *items, const char *separator)
{
    AUTO_BUF Buf out = {0};
    VEC_EACH (item, items)
        buf_printf(&out, "%s%s", item == items->items ? "" : separator, *item);
    return arena_strdup(arena, buf_text(&out));
}

const char *text_some_of(Arena *arena, Strings items, size_t most)
{
    size_t more = items.len > most ? items.len - most : 0;
    items.len -= more;
    const char *named = text_join_all(arena, &items, ", ");
    return more ? arena_printf(arena, "%s and %zu more", named, more) : named;
}

const char *text_counted(Arena *arena, uint64_t count, const char *one, const char *many)
{
    return arena_printf(arena, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

const char *text_shell_line(Arena *arena, const Strings *words)
{
    Strings quoted = {0};
    VEC_EACH (word, words)
        VEC_PUSH(arena, &quoted, text_shell_word(arena, *word));
    return text_join_all(arena, &quoted, " ");
}

Strings text_words(Arena *arena, const char *text, const char *separators)
{
    Strings words = {0};
    for (char *rest, *word = strtok_r(arena_strdup(arena, text), separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        VEC_PUSH(arena, &words, word);
    return words;
}

bool text_is_among(const char *word, const char *list)
{
    size_t size = strlen(word);
    for (const char *at = list; size && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[size] || at[size] == ' '))
            return !strchr(word, ' ');
    return false;
}

bool text_has_any(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
}

bool text_is_made_of(const char *text, const char *bytes)
{
    return text[0] && !text[strspn(text, bytes)];
}

char *text_lower(Arena *arena, Bytes text)
{
    char *copy = arena_copy(arena, text.data, text.size);
    for (char *at = copy; at < copy + text.size; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at |= 0x20;
    return copy;
}
