/* jansson, and the few things that the whole program asks of it. */
#pragma once

#include "engine/base/vec.h"

#include <jansson.h>
#include <stdint.h>

#define AUTO_JSON CLEANUP(json_decrefp)

/* As json_loadb, for untrusted text: parsed, tiny values take a hundred times their size, so text
 * with too many fails. `fault` may be NULL. */
json_t *json_load_bounded(Bytes text, size_t flags, json_error_t *fault);

/* The object's member if that is a string, else NULL. Anything but an object has no members. */
const char *json_text_at(const json_t *object, const char *key);

/* The caller owns both results. The texts must be valid UTF-8. */
json_t *json_from_strings(const Strings *strings);
char *json_compact(const json_t *json);

/* Reads members into an arena, and remembers the first that is missing or of the wrong type. What
 * is faulty reads as empty, so a caller looks at `fault` once, at its end. */
typedef struct {
    Arena *arena;
    const char *fault; /* that member's key, or NULL */
} JsonReader;

void json_expect(JsonReader *reader, bool holds, const char *key);
const char *json_read_optional(JsonReader *reader, const json_t *object, const char *key);
const char *json_read_text(JsonReader *reader, const json_t *object, const char *key);
int64_t json_read_number(JsonReader *reader, const json_t *object, const char *key);
bool json_read_flag(JsonReader *reader, const json_t *object, const char *key);
const json_t *json_read_array(JsonReader *reader, const json_t *object, const char *key);
Strings json_read_strings(JsonReader *reader, const json_t *object, const char *key);
