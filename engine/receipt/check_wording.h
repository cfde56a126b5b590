/* What a check or a scan did, in words for description.h. Results live in the arena, and are
 * untrusted text. */
#pragma once

#include "engine/receipt/receipt.h"

/* How far the code got: "not dispatched: ...", "ran to its end ...", "stopped by the cage ...". */
const char *check_wording_outcome(Arena *arena, const Receipt *receipt);

/* Adds what the verdict does not vouch for, a sentence each: functions that never ran, files that
 * it would write in a real folder, paths that only a caller will supply, tests, and what of its
 * project was not scanned. */
void check_wording_scope(Arena *arena, Strings *sentences, const Receipt *receipt,
                         RemedyTerms terms);

/* One short line each, or NULL if there were none. The probes are harmless ones. */
const char *check_wording_inputs(Arena *arena, const Inputs *inputs);
const char *check_wording_probes(Arena *arena, const Receipt *receipt);
