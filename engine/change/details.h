/* What a change does to tables and repositories, a line each. The lines are masked. */
#pragma once

#include "engine/base/arena.h"
#include "engine/change/loss/impact.h"

/* Rows and columns, a sample of the rows that go, and the diff of a database's schema. */
Strings details_of_tables(Arena *arena, const Impact *impact);

/* The branches that move, and the commits that come and go. */
Strings details_of_repository(Arena *arena, const RepositoryImpact *repository);

/* Masked text, cut between characters if it is too long for a line of a receipt. */
const char *details_clipped(Arena *arena, Bytes line);
