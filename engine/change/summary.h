/* A set of changes as a receipt keeps it: a bounded list, and a summary of about one screen. */
#pragma once

#include "engine/change/folds.h"

/* Fills in the changes, the totals and the summary of a set that is judged and staged. The folders
 * must be set. Only the few files that it shows are read. It needs redact_receipt afterwards. */
void changes_summarise(Arena *arena, const Changes *changes, const Impacts *impacts,
                       Rehearsed *rehearsed);

/* The raw words for a fold. `shown` is its first change as it was read; of several, it may be
 * empty. */
SummaryRow summary_row(Arena *arena, const char *base, const Fold *fold, const ShownChange *shown);
