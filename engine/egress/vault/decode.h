/* Decoders for text that nobody has said is encoded. A library's would stop at the first byte out
 * of place; these take what they can from anywhere. */
#pragma once

#include "engine/base/buf.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

typedef enum { DIGITS_BASE64, DIGITS_HEX } DigitKind;

typedef struct {
    DigitKind kind;
    size_t start, end; /* in the text */
    Buf digits;        /* their values, without the line breaks between them */
} DigitRun;

/* Moves to the next run after `run->end` that could hold `least` bytes. */
bool decode_next_run(Bytes text, size_t least, DigitRun *run);

/* Replaces `out` by the run's bytes, without its first `skipped` digits. */
void decode_run(const DigitRun *run, size_t skipped, Buf *out);

/* Whether the text has an escape that begins with `mark`: a backslash, as in JSON, or a percent. */
bool decode_has_escape(Bytes text, char mark);

/* Replaces `out` by the text with those escapes undone, until it has `most` bytes. Returns how much
 * of the text that took. */
size_t decode_escapes(Bytes text, char mark, size_t most, Buf *out);

/* Moves `start` to the next stretch of at least `least` ASCII characters in UTF-16, of either byte
 * order, and replaces `out` by them. Each stands two bytes after the last. */
bool decode_next_wide(Bytes bytes, size_t least, size_t *start, Buf *out);

typedef enum { PACKED_GZIP, PACKED_ZLIB, PACKED_ZIP, PACKED_RAW } Packing;

typedef struct {
    size_t read;
    bool whole; /* it came to a proper end */
} Unpacked;

/* Replaces `out` by as much as the stream yields, whether or not it is whole, and stops soon after
 * `most` bytes. */
Unpacked decode_packed(Bytes stream, Packing packing, size_t most, Buf *out);
