/* A run's grants and requests, in words. */
#pragma once

#include "engine/receipt/description.h"

/* Of the requests, `most` of each outcome. */
void grant_wording_traffic(Description *description, const Receipt *receipt, size_t most);
void grant_wording_grants(Description *description, const Rehearsed *rehearsed);

/* "2 writes were really sent, and cannot be undone"; or NULL. */
const char *grant_wording_writes(Arena *arena, const Traffic *traffic);
