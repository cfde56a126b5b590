/* Comparing, joining and wording text, and making untrusted bytes safe to store and to show. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/vec.h"

#include <stdint.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* In a function like printf: declares a Buf with the text that it was given. */
#define AUTO_FORMATTED(name, format)                                                               \
    AUTO_BUF Buf name = {0};                                                                       \
    va_list name##_args;                                                                           \
    va_start(name##_args, format);                                                                 \
    buf_vprintf(&name, format, name##_args);                                                       \
    va_end(name##_args)

const char *text_or_empty(const char *text); /* "" for NULL */
const char *text_or_null(const char *text);  /* NULL for "" */

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

char *text_join(Arena *arena, Bytes first, char between, Bytes second);

/* A copy of what comes before the first byte that is in the set. */
char *text_until(Arena *arena, const char *text, const char *set);

/* A copy without spaces, tabs and line ends at its start and end. */
char *text_trim(Arena *arena, const char *text);

/* The text with every `old` replaced: a copy, or the text itself if it holds none. */
Bytes text_replace(Arena *arena, Bytes text, Bytes old, const char *replacement);

/* What stood in quotes, with \n and each escaped quote or backslash as itself. It is a copy only if
 * it has a backslash. */
Bytes text_unescaped(Arena *arena, Bytes text);

/* Reads one character from non-empty bytes and returns its length. A byte that is not UTF-8 has
 * length 1 and gives -1. */
size_t text_next(Bytes bytes, int32_t *codepoint);
void text_add_codepoint(Buf *out, int32_t codepoint);

/* Appends the bytes in another coding, up to the first that is invalid. Gives how many were
 * converted, or SIZE_MAX if iconv does not know a coding. */
size_t text_convert(Buf *out, const char *out_coding, Bytes bytes, const char *coding);

/* With \n for each \r\n and \r. It is a copy only if it has one. */
Bytes text_with_newlines(Arena *arena, Bytes text);

/* How many of its first bytes are UTF-8 other than NUL. */
size_t text_valid_size(Bytes bytes);

/* A copy that is a valid UTF-8 C string: NUL and bytes that are not UTF-8 become U+FFFD. */
char *text_valid(Arena *arena, Bytes bytes);

/* Whether a terminal would obey or hide this character: controls (newline and tab too),
 * bidirectional controls, and invisible ones other than the joiners that scripts and emoji need. */
bool text_is_hidden(int32_t codepoint);

/* Appends the bytes with everything hidden spelled out, as \x1b or \u202e. With `lines`, newlines
 * and tabs stay as they are. */
void text_add_visible(Buf *out, Bytes bytes, bool lines);

/* The same as a copy, on one line. */
char *text_visible(Arena *arena, const char *text);

/* The text as one word of a shell command. */
const char *text_shell_word(Arena *arena, const char *text);

/* "64 KiB", "1 MB": a size as the policy spells it, where 1 MB is 1024 KiB. */
char *text_size(Arena *arena, uint64_t bytes);

/* The pieces that `end` closes or separates. */
Strings text_split(Arena *arena, Bytes text, char end);

/* "a, b, c" */
const char *text_join_all(Arena *arena, const Strings *items, const char *separator);

/* "a, b and 3 more", naming up to `most`. */
const char *text_some_of(Arena *arena, Strings items, size_t most);

/* "1 file", "2 files" */
const char *text_counted(Arena *arena, uint64_t count, const char *one, const char *many);

/* The words as a shell would take them. */
const char *text_shell_line(Arena *arena, const Strings *words);

/* The pieces between any of the `separators`, without the empty ones. */
Strings text_words(Arena *arena, const char *text, const char *separators);

/* Whether the word is in a list that spaces part. */
bool text_is_among(const char *word, const char *list);

/* Whether one of these, which end with a NULL, stands anywhere in it. */
bool text_has_any(const char *text, const char *const *parts);

/* Whether it has one or more of these bytes, and no other. */
bool text_is_made_of(const char *text, const char *bytes);

/* A copy with its ASCII letters in lower case, whatever the locale. */
char *text_lower(Arena *arena, Bytes text);
