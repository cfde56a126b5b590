/* A run's grants and requests, in words. */
#pragma once

#include "engine/receipt/receipt.h"
#include "engine/receipt/section.h"

/* Of the requests, `most` of each outcome. A section may be empty. */
Sections grant_wording_traffic(Arena *arena, const Receipt *receipt, size_t most);
Section grant_wording_list(Arena *arena, const char *label, const GrantList *grants);

/* "2 writes were really sent, and cannot be undone"; or NULL. */
const char *grant_wording_writes(Arena *arena, const Traffic *traffic);
