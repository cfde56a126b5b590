/* Private to engine/lang/python/syntax: which characters make a name or a digit, and what a word
 * is. */
#pragma once

#include "engine/lang/python/syntax/lexer.h"

/* The value of 0-9, a-z or A-Z as a digit; 36 for anything else. */
static inline unsigned word_digit(char character)
{
    unsigned byte = (unsigned char)character;
    if (byte - '0' < 10)
        return byte - '0';
    return (byte | 0x20) - 'a' < 26 ? (byte | 0x20) - 'a' + 10 : 36;
}

/* 2, 8 or 16 if the number has a prefix, else 10. */
unsigned word_number_base(const char *number);

/* The end of a run of ASCII letters, digits and underscores in the lexer's text. */
static inline const char *word_ascii_end(const char *at)
{
    size_t size;
    do {
        Lanes bytes = lanes_at(at);
        at += size = LANES_FIRST(~(LANES_BETWEEN(bytes | 0x20, 'a', 'z') |
                                   LANES_BETWEEN(bytes, '0', '9') | (bytes == '_')));
    } while (size == LANES);
    return at;
}

/* The end of the name at `start`, which is no ASCII digit; `start` itself if there is none. */
const char *word_end(const char *start, const char *end, bool *unicode);

/* Each keyword has a slot to itself, found by its first and last letters and its size. */
enum { WORD_SLOTS = 128 };
#define WORD_SLOT(first, last, size) (((first)*1 + (last)*11 + (size)) % WORD_SLOTS)

typedef struct {
    char text[LANES - 1];
    uint8_t kind;
} Keyword;

extern const Keyword word_keywords[WORD_SLOTS];

/* A keyword's kind, or T_NAME, for a word in the lexer's text. */
static inline TokenKind word_kind(Bytes word)
{
    const unsigned char *letters = (const unsigned char *)word.data;
    const Keyword *keyword =
        &word_keywords[WORD_SLOT((size_t)letters[0], (size_t)letters[word.size - 1], word.size)];
    /* No keyword is longer than one of these halves, and no word holds a NUL. */
    uint64_t spelling;
    memcpy(&spelling, keyword->text, sizeof spelling);
    LaneWords halves = lanes_within(word.data, word.size);
    unsigned same = ((halves[0] ^ spelling) | halves[1]) == 0;
    return T_NAME + same * (keyword->kind - T_NAME);
}

bool word_is_string_prefix(Bytes word, unsigned *flags);
