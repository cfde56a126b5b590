/* Who did it, where and to what, for the files of db/ alone: a narrow row of `facts` for each
 * receipt and each act of an agent, which an overview counts, and the tags that find those. */
#pragma once

#include "db/chain.h"
#include "engine/receipt/receipt.h"

bool facts_of_receipt(Db *db, int64_t position, const Link *link, const Receipt *receipt,
                      Error *error);
bool facts_of_event(Db *db, int64_t position, const Link *link, const char *agent, Error *error);

/* After erasures: takes out all that the remaining texts no longer say. */
bool facts_forget(Db *db, Error *error);

/* As `facts` and its tags spell it. */
const char *facts_agent(Arena *arena, const char *agent);

/* So that a year is counted quickly, a row of `sums` has the facts of a block of positions. For
 * each column it lists "PLACES VALUE", each ended by the control RS. A place in the block is two
 * digits in base 64, counted from `@`. A verdict's value starts with its quarter of an hour, which
 * no zone's midnight cuts. This adds the blocks that lie before `end`. */
enum { FACTS_BLOCK = 4096 };
bool facts_sum(Db *db, int64_t end, Error *error);
