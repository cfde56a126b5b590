#include "engine/base/map.h"

#include "engine/base/hash.h"

const char hash_anchor;

static uint64_t word_at(const char *at, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

/* The last two words may overlap, which the size tells apart. */
static inline uint64_t hash_of(Bytes key)
{
    const char *at = key.data, *end = at + key.size;
    uint64_t hash = hash_start() * (2 * key.size + 1), first = 0, second = 0;
    if (key.size >= 8) {
        for (; end - at > 16; at += 16)
            hash = hash_add(hash, word_at(at, 8), word_at(at + 8, 8));
        first = word_at(end - at > 8 ? at : end - 8, 8);
        second = word_at(end - 8, 8);
    } else if (key.size >= 4) {
        first = word_at(at, 4);
        second = word_at(end - 4, 4);
    } else if (key.size) {
        first = word_at(at, 1) | word_at(at + key.size / 2, 1) << 8 | word_at(end - 1, 1) << 16;
    }
    return hash_finish(hash_add(hash, first, second));
}

static inline MapSlot *find(const Map *map, Bytes key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key.data || (slot->hash == hash && slot->key.size == key.size &&
                                memcmp(slot->key.data, key.data, key.size) == 0))
            return slot;
    }
}

/* NULL data marks a free slot, so the empty key needs an address. */
static Bytes addressed(Bytes key)
{
    return key.data ? key : (Bytes){"", 0};
}

void *map_get(const Map *map, Bytes key)
{
    key = addressed(key);
    return map->len ? find(map, key, hash_of(key))->value : NULL;
}

void map_reserve(Arena *arena, Map *map, size_t len)
{
    Map larger = {.len = map->len, .capacity = map->capacity ? map->capacity : 8};
    while (len * 4 > larger.capacity * 3)
        larger.capacity *= 2;
    if (larger.capacity == map->capacity)
        return;
    larger.slots = arena_alloc(arena, larger.capacity * sizeof(MapSlot));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key.data)
            *find(&larger, map->slots[i].key, map->slots[i].hash) = map->slots[i];
    *map = larger;
}

void **map_put(Arena *arena, Map *map, Bytes key)
{
    key = addressed(key);
    if (map->len * 4 >= map->capacity * 3)
        map_reserve(arena, map, map->len + 1);
    uint64_t hash = hash_of(key);
    MapSlot *slot = find(map, key, hash);
    if (!slot->key.data) {
        *slot = (MapSlot){key, hash, NULL};
        map->len++;
    }
    return &slot->value;
}

bool map_add(Arena *arena, Map *map, Bytes key)
{
    void **slot = map_put(arena, map, key);
    bool is_new = !*slot;
    *slot = map;
    return is_new;
}
