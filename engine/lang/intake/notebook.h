/* What can be told of a notebook before it is read. */
#pragma once

#include "engine/base/json.h"
#include "engine/lang/intake/decode.h"

/* Whether the name, which may be NULL, ends in .ipynb in either case. */
bool notebook_is_named(const char *name);

/* The language of a saved notebook that is not Python's. NULL for any other file, and for one that
 * is damaged, which is for intake to refuse. */
const char *notebook_other_language(Arena *arena, const char *name, Bytes input);

bool notebook_is_code_cell(const json_t *cell);

/* Whether the text is a notebook none of whose cells holds code. */
bool notebook_is_blank(Bytes text);

/* The JSON with its lines in their places, and without outputs, attachments and the state of
 * widgets. Numbers, NaN among them, become 0, and lone surrogates U+FFFD. From a damaged place on,
 * nothing changes. */
Bytes notebook_slim(Arena *arena, Bytes json);

/* As intake_decode, but a notebook that only its outputs make too large is slimmed first. */
bool notebook_decode(Arena *arena, const char *name, Bytes input, Source *source, Error *error);
