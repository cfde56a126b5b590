/* Counts things by their hashes, in bounded memory. It is exact until it holds `room` of them. From
 * then on it takes in an ever smaller share of the new ones, each of which stands for the others.
 */
#pragma once

#include "engine/base/hash.h"
#include "engine/base/mem.h"

#define AUTO_TALLY CLEANUP(tally_free)

typedef struct {
    uint64_t hash; /* 0 in a free slot */
    int64_t count : 56;
    uint64_t rarity : 8; /* it stands for two to this power */
} TallySlot;

/* Set `room`, and leave the rest zero. */
typedef struct {
    size_t room, len, capacity, rarity;
    TallySlot *slots;
} Tally;

uint64_t tally_hash(Bytes bytes);

/* Never 0. */
static inline uint64_t tally_mix(uint64_t hash, uint64_t more)
{
    return hash_add(hash_start(), hash_add(hash_start(), hash, more), 0) | 1;
}

void tally_add(Tally *tally, uint64_t hash, int64_t count);
/* Quicker, where only `tally_distinct` will be asked. */
void tally_note(Tally *tally, uint64_t hash);
/* Takes away up to `count`, and gives how many there were to take. */
int64_t tally_take(Tally *tally, uint64_t hash, int64_t count);
int64_t tally_count(const Tally *tally, uint64_t hash);

uint64_t tally_distinct(const Tally *tally);
/* All that it counts, less what `others` has of each. That may be NULL. */
uint64_t tally_beyond(const Tally *tally, const Tally *others);

void tally_free(Tally *tally);
