/* jansson, and the few things that the whole program asks of it. */
#pragma once

#include "engine/base/vec.h"

#include <jansson.h>
#include <stdint.h>

#define AUTO_JSON CLEANUP(json_decrefp)

/* As json_loadb, for untrusted text: parsed, tiny values take a hundred times their size, so text
 * with too many fails. `fault` may be NULL. */
json_t *json_load_bounded(Bytes text, size_t flags, json_error_t *fault);

/* The test for that, with another bound. It does not parse, and counts keys too. */
bool json_has_more_values(Bytes text, size_t most);

/* The object's member if that is a string, else NULL. Anything but an object has no members. */
const char *json_text_at(const json_t *object, const char *key);

/* The caller owns both results. The texts must be valid UTF-8. */
json_t *json_from_strings(const Strings *strings);
char *json_compact(const json_t *json);

/* A string made valid, or null for NULL. */
json_t *json_from_text(const char *text);

/* Copies of an array's items, with "" for one that is no string. */
Strings json_to_strings(Arena *arena, const json_t *array);
