/* Tells a real credential from a stand-in by its look. */
#pragma once

#include "engine/base/mem.h"

typedef struct {
    size_t lower, upper, digits, hex, distinct;
    size_t switches;    /* changes of class, but for those that words have: Ab, a_b */
    size_t predictable; /* bytes that repeat the one before, or follow it in the alphabet */
} Census;

Census looks_census(Bytes value);

/* "your-key-here", a run of one letter or of the alphabet, a vendor's documented example. */
bool looks_like_placeholder(Bytes value);

/* Whether letter cases and digits alternate at least a little: not so in words joined by dashes. */
bool looks_mixed(Bytes value);

/* Whether it looks generated. Words, UUIDs and password hashes do not. */
bool looks_random(Bytes value);

bool looks_like_digest(Bytes value);

/* "password", "my_secret", "admin123", "{password}". */
bool looks_like_sample_password(Bytes value);

/* "wrong", "shutil.rmtree": what stands in much ordinary text. */
bool looks_like_word(Bytes value);

/* Chosen or generated, and so neither a word of prose nor a variable's name. */
bool looks_like_password(Bytes value);

/* Whether the value, a part of the bytes, lies within a long run of random base64. */
bool looks_buried(Bytes bytes, Bytes value);

/* Whether this part of the text is called or set there. */
bool looks_used(Bytes text, Bytes part);

/* Whether it names the file or process that a command there acts on. */
bool looks_like_operand(Bytes text, Bytes part);

/* Either, or whether it is a call or a command by itself. A mask must leave that in sight. */
bool looks_like_code(Bytes text, Bytes part);
