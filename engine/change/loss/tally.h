/* Counts things by their hashes, in bounded memory. It is exact until it holds `room` of them. From
 * then on it takes in an ever smaller share of the new ones, each of which stands for the others.
 */
#pragma once

#include "engine/base/mem.h"

#include <stdint.h>

#define AUTO_TALLY CLEANUP(tally_free)

typedef struct {
    uint64_t hash; /* 0 in a free slot */
    int64_t count : 56;
    uint64_t rarity : 8; /* it stands for two to this power */
} TallySlot;

/* Set `room`, and leave the rest zero. */
typedef struct {
    size_t room, len, capacity;
    TallySlot *slots;
} Tally;

uint64_t tally_hash(Bytes bytes);
uint64_t tally_mix(uint64_t hash, uint64_t more);

void tally_add(Tally *tally, uint64_t hash, int64_t count);
/* Takes away up to `count`, and gives how many there were to take. */
int64_t tally_take(Tally *tally, uint64_t hash, int64_t count);
int64_t tally_count(const Tally *tally, uint64_t hash);

uint64_t tally_distinct(const Tally *tally);
/* All that it counts, less what `others` has of each. That may be NULL. */
uint64_t tally_beyond(const Tally *tally, const Tally *others);

void tally_free(Tally *tally);
