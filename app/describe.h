/* A stored receipt for a reader: its description, and what is known and decided of its bytes. */
#pragma once

#include "db/record.h"
#include "engine/receipt/description.h"

/* As description_make. */
Description record_describe(Arena *arena, const Record *record, RemedyTerms terms, size_t most);
