#include "engine/change/loss/texts.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

#include <sys/param.h>
#include <utf8proc.h>

typedef enum { PARTS, JOINS, STANDS_ALONE } Role;

/* JSON may spell any letter as \u00e9. */
static size_t read_escape(Bytes text, int32_t *letter)
{
    char digits[] = "0000", *end;
    if (text.size < sizeof digits + 1 || text.data[1] != 'u')
        return 1;
    memcpy(digits, text.data + 2, sizeof digits - 1);
    long value = strtol(digits, &end, 16);
    if (*end || value < 0)
        return 1;
    *letter = (int32_t)value;
    return sizeof digits + 1;
}

static OUT_OF_LINE Role read_rare(Bytes text, int32_t *letter, size_t *size)
{
    enum { FIRST_IDEOGRAPH = 0x2e80 };
    *size = *text.data == '\\' ? read_escape(text, letter) : text_next(text, letter);
    *letter = utf8proc_tolower(*letter < 0 ? (unsigned char)*text.data : *letter);
    utf8proc_category_t category = utf8proc_category(*letter);
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
        return PARTS;
    return *letter >= FIRST_IDEOGRAPH ? STANDS_ALONE : JOINS;
}

static void count(Tally *tally, uint64_t hash, int sign)
{
    if (sign > 0)
        tally_add(tally, hash, 1);
    else if (sign < 0)
        tally_take(tally, hash, 1);
}

#define EACH_BYTE(value) (0x0101010101010101U * (value))

static uint64_t bytes_within(uint64_t low_bits, unsigned first, unsigned last)
{
    return (low_bits + EACH_BYTE(0x80 - first)) & ~(low_bits + EACH_BYTE(0x7f - last));
}

/* How many of its next eight bytes are ASCII letters and digits, which it gives in one case. */
static size_t read_plain(Bytes text, uint64_t *letters)
{
    uint64_t eight = 0;
    if (text.size >= sizeof eight)
        memcpy(&eight, text.data, sizeof eight);
    else
        memcpy(&eight, text.data, text.size);
    uint64_t low_bits = eight & EACH_BYTE(0x7f);
    uint64_t plain =
        bytes_within(low_bits | EACH_BYTE(' '), 'a', 'z') | bytes_within(low_bits, '0', '9');
    uint64_t others = (~plain | eight) & EACH_BYTE(0x80);
    *letters = (eight | EACH_BYTE(' ')) & (((others & -others) >> 7) - 1);
    return others ? (size_t)__builtin_ctzll(others) / CHAR_BIT : sizeof eight;
}

/* With a `sign` of 0 it only counts them. */
static uint64_t scan_words(Tally *tally, Bytes text, int sign)
{
    uint64_t words = 0, hash = 0, letters;
    for (size_t at = 0, size; at <= text.size; at += size) {
        size = read_plain((Bytes){text.data + at, text.size - at}, &letters);
        hash = size ? tally_mix(hash, letters) : hash;
        if (size == sizeof letters)
            continue;
        at += size;
        size = 1;
        int32_t letter = at < text.size ? (unsigned char)text.data[at] : ' ';
        Role role = letter > '~' || letter == '\\'
                        ? read_rare((Bytes){text.data + at, text.size - at}, &letter, &size)
                        : PARTS;
        hash = role == PARTS ? hash : tally_mix(hash, (uint64_t)letter);
        if (role != JOINS && hash) {
            count(tally, hash, sign);
            words++;
            hash = 0;
        }
    }
    return words;
}

static uint64_t scan_lines(Tally *tally, Bytes text, int sign)
{
    uint64_t lines = 0;
    for (Bytes line; line_next(&text, &line); lines++) {
        line.size -= line_ends(line, "\r");
        if (line.size)
            count(tally, tally_hash(line), sign);
    }
    return lines;
}

void texts_trim(Bytes *one, Bytes *other)
{
    size_t most = MIN(one->size, other->size), start = 0, end = 0;
    const char *one_end = one->data + one->size, *other_end = other->data + other->size;
    for (size_t step = 4096; step; step /= 16)
        while (start + step <= most && !memcmp(one->data + start, other->data + start, step))
            start += step;
    const char *newline = memrchr(one->data, '\n', start);
    start = newline ? (size_t)(newline + 1 - one->data) : 0;
    for (size_t step = 4096; step; step /= 16)
        while (start + end + step <= most &&
               !memcmp(one_end - end - step, other_end - end - step, step))
            end += step;
    newline = memchr(one_end - end, '\n', end);
    end = newline ? (size_t)(one_end - newline) : 0;
    *one = (Bytes){one->data + start, one->size - start - end};
    *other = (Bytes){other->data + start, other->size - start - end};
}

void texts_lacking(Tally *lacking, TextUnit unit, Bytes text, Bytes other)
{
    __auto_type scan = unit == UNIT_WORD ? scan_words : scan_lines;
    texts_trim(&text, &other);
    if (scan(lacking, text, 1))
        scan(lacking, other, -1);
}

uint64_t texts_count_words(Bytes text)
{
    enum { PIECES = 16, PIECE = 1 << 20 };
    if (text.size <= (size_t)PIECES * PIECE)
        return scan_words(NULL, text, 0);
    uint64_t words = 0;
    for (size_t piece = 0; piece < PIECES; piece++)
        words += scan_words(NULL, (Bytes){text.data + text.size / PIECES * piece, PIECE}, 0);
    return (uint64_t)((double)words * (double)text.size / (PIECES * PIECE));
}

uint64_t texts_count_replaced(Bytes text)
{
    static const char *const spellings[] = {"\xef\xbf\xbd", "\\ufffd"};
    uint64_t found = 0;
    for (size_t each = 0; each < ARRAY_LEN(spellings); each++)
        for (const char *at = text.data, *end = at + text.size;
             (at = memmem(at, (size_t)(end - at), spellings[each], strlen(spellings[each]))); at++)
            found++;
    return found;
}
