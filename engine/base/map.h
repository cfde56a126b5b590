/* A hash table from bytes to pointers, in an arena. `Map map = {0}` is ready. Keys are not copied
 * and must outlive it. Order of slots is not stable between runs: never let it reach a result. */
#pragma once

#include "engine/base/arena.h"

#include <stdint.h>

typedef struct {
    Bytes key;
    uint64_t hash;
    void *value;
} MapSlot;

typedef struct {
    MapSlot *slots;
    size_t len, capacity;
} Map;

/* NULL if the key is absent. */
void *map_get(const Map *map, Bytes key);

/* Where the key's value is kept, NULL-valued if the key is new. Valid until the next map_put. */
void **map_put(Arena *arena, Map *map, Bytes key);

/* For a map that is a set. Returns whether the key is new. */
bool map_add(Arena *arena, Map *map, Bytes key);

/* Makes room for this many keys in all, so that it leaves no smaller tables behind in the arena. */
void map_reserve(Arena *arena, Map *map, size_t len);
