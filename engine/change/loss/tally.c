#include "engine/change/loss/tally.h"

#include "engine/base/hash.h"

#include <stdlib.h>
#include <sys/param.h>

uint64_t tally_mix(uint64_t hash, uint64_t more)
{
    return hash_add(hash_start(), hash_add(hash_start(), hash, more), 0) | 1;
}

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
    enum { SMALLEST = 64 };
    Tally larger = {tally->room, tally->len, MAX(2 * tally->capacity, SMALLEST)};
    larger.slots = mem_alloc(larger.capacity * sizeof(TallySlot));
    for (size_t at = 0; at < tally->capacity; at++)
        if (tally->slots[at].hash)
            *find(&larger, tally->slots[at].hash) = tally->slots[at];
    free(tally->slots);
    *tally = larger;
}

/* The share only shrinks, so what is taken in is counted from its first time on. */
void tally_add(Tally *tally, uint64_t hash, int64_t count)
{
    if (tally->len * 4 >= tally->capacity * 3)
        grow(tally);
    TallySlot *slot = find(tally, hash);
    if (!slot->hash) {
        size_t rarity = tally->len < tally->room ? 0 : tally->len / tally->room;
        if (hash >> 1 & ((1ULL << rarity) - 1))
            return;
        *slot = (TallySlot){hash, 0, rarity};
        tally->len++;
    }
    slot->count += count;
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
