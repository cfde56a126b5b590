/* What a receipt says of a branch. */
#pragma once

#include "engine/receipt/receipt.h"
#include "engine/receipt/section.h"

/* "2 commits up to 1a2b3c4d5e6f, for main" */
const char *branch_wording_outcome(Arena *arena, const Receipt *receipt);

/* "passed: make test", "not run" */
const char *branch_wording_tests(Arena *arena, const Receipt *receipt);

/* The command that reviews it as it is now. */
const char *branch_wording_again(Arena *arena, const Receipt *receipt);

/* Why it is stale, with the way out; or NULL. */
const char *branch_wording_stale(Arena *arena, const Receipt *receipt);

/* Adds its commits, conflicts, tests and refusals. */
void branch_wording_sections(Arena *arena, Sections *sections, const Receipt *receipt,
                             bool is_brief);
