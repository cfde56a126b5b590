#include "engine/change/loss/tally.h"

#include <stdlib.h>
#include <sys/param.h>

uint64_t tally_hash(Bytes bytes)
{
    uint64_t hash = hash_start(), pair[2];
    for (size_t at = 0; at < bytes.size; at += sizeof pair) {
        pair[0] = pair[1] = 0;
        memcpy(pair, bytes.data + at, MIN(sizeof pair, bytes.size - at));
        hash = hash_add(hash, pair[0], pair[1]);
    }
    return tally_mix(hash, bytes.size);
}

static TallySlot *find(const Tally *tally, uint64_t hash)
{
    static TallySlot none;
    for (size_t at = hash >> 32; tally->capacity; at++) {
        TallySlot *slot = &tally->slots[at & (tally->capacity - 1)];
        if (!slot->hash || slot->hash == hash)
            return slot;
    }
    return &none;
}

static void grow(Tally *tally)
{
    enum { SMALLEST = 256 };
    Tally larger = {tally->room, tally->len, MAX(2 * tally->capacity, SMALLEST), tally->rarity};
    larger.slots = mem_alloc(larger.capacity * sizeof(TallySlot));
    for (size_t at = 0; at < tally->capacity; at++)
        if (tally->slots[at].hash)
            *find(&larger, tally->slots[at].hash) = tally->slots[at];
    free(tally->slots);
    *tally = larger;
}

static bool takes_in(const Tally *tally, uint64_t hash)
{
    return !(hash >> 1 & ((1ULL << tally->rarity) - 1));
}

/* The share only shrinks, so what is taken in is counted from its first time on. */
void tally_add(Tally *tally, uint64_t hash, int64_t count)
{
    if (tally->len * 4 >= tally->capacity * 3)
        grow(tally);
    TallySlot *slot = find(tally, hash);
    if (!slot->hash) {
        if (!takes_in(tally, hash))
            return;
        *slot = (TallySlot){hash, 0, tally->rarity};
        tally->rarity += ++tally->len / (tally->rarity + 1) == tally->room;
    }
    slot->count += count;
}

void tally_note(Tally *tally, uint64_t hash)
{
    if (takes_in(tally, hash))
        tally_add(tally, hash, 0);
}

int64_t tally_take(Tally *tally, uint64_t hash, int64_t count)
{
    TallySlot *slot = find(tally, hash);
    count = MIN(count, slot->count);
    slot->count -= count;
    return count;
}

int64_t tally_count(const Tally *tally, uint64_t hash)
{
    return find(tally, hash)->count;
}

uint64_t tally_distinct(const Tally *tally)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < tally->capacity; at++)
        sum += (uint64_t)(tally->slots[at].hash != 0) << tally->slots[at].rarity;
    return sum;
}

uint64_t tally_beyond(const Tally *tally, const Tally *others)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < tally->capacity; at++) {
        const TallySlot *slot = &tally->slots[at];
        int64_t count = slot->count - (others && slot->count ? tally_count(others, slot->hash) : 0);
        sum += (uint64_t)MAX(count, 0) << slot->rarity;
    }
    return sum;
}

void tally_free(Tally *tally)
{
    free(tally->slots);
    *tally = (Tally){tally->room};
}
