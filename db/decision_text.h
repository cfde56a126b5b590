/* What has been decided about a receipt's bytes, in words, for the command line and the console.
 * Results are in the arena, are untrusted text, and are NULL where there is nothing to say. */
#pragma once

#include "db/record.h"

/* "approved by dev at 2026-01-31T09:30:00Z: NOTE" */
const char *decision_text(Arena *arena, const Decision *decision);

/* Names the receipt and what stands decided about it: two records with equal keys say the same. */
const char *decision_text_key(Arena *arena, const Record *record);

/* The release condition, and whether it is met. */
const char *decision_text_condition(Arena *arena, const Record *record);

/* "to PATH by dev at 2026-01-31T09:30:00Z" */
const char *decision_text_release(Arena *arena, const Record *record);
