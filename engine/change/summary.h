/* A set of changes as a receipt keeps it: a bounded list, and a summary of about one screen. */
#pragma once

#include "engine/change/changes.h"

/* Fills in the changes, the totals and the summary, once the set is judged and while its contents
 * are where it says. The folders must be set. Excerpts are masked; the rest is left to
 * redact_receipt. */
void changes_summarise(Arena *arena, const Changes *changes, Rehearsed *rehearsed);
