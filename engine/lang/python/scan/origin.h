/* Where an unknown comes from: a caller, or the snippet's own text by a way that the scan cannot
 * fold. The flags are IS_MADE, IS_PICKED and IS_SEALED, beside IS_CALLERS and IS_LOST. */
#pragma once

#include "engine/lang/python/scan/value.h"

/* What a text was last seen to be. The same few are asked about again and again. */
enum { TEXT_ORIGINS = 256 };
typedef struct {
    const char *text;
    uint32_t size;
    unsigned from;
} TextOrigin;

/* An unknown that was computed from these. For one from nothing, state.h has value_unknown. */
Value value_derived(Scan *scan, Value from);
Value value_derived_from_args(Scan *scan, const CallArgs *args);

/* The same where something from outside has a part too. The snippet's text then counts only if it
 * looks like a path that leads out, a secret's name or a code. */
Value origin_mixed(Scan *scan, Value from);
Value origin_mixed_from_args(Scan *scan, const CallArgs *args);

/* For rows: text that is made of numbers, which the scan does not trace; and a dump, or a tool such
 * as a pattern, which brings nothing from outside into what it is used on. */
Fold origin_spelled, origin_sealed;

/* What `key` picks from something that the snippet made, another key may not. */
Value origin_picked(Value item, Value key);

/* Puts data into an unknown or library value that the scan cannot look into, such as a queue.
 * origin_filling gives IS_MADE if any of it was, else 0. */
void origin_fill(Scan *scan, Value container, Value data);
unsigned origin_filling(Scan *scan, Value container);

/* What is written to a path or stream, and what reading it then gives. */
void origin_write(Scan *scan, Value path, Value data);
Value origin_contents(Scan *scan, Value path);
