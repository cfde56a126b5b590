/* A run's grants and requests, in words. */
#pragma once

#include "engine/receipt/receipt.h"
#include "engine/receipt/section.h"

/* Adds `most` of the requests of each outcome. */
void grant_wording_traffic(Arena *arena, Sections *sections, const Receipt *receipt, size_t most);
Section grant_wording_list(Arena *arena, const char *label, const GrantList *grants);

/* "2 writes were really sent, and cannot be undone"; or NULL. */
const char *grant_wording_writes(Arena *arena, const Traffic *traffic);
