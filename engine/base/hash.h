/* The hash of every table. It moves with address randomisation, so that a snippet's author cannot
 * prepare names that all collide. */
#pragma once

#include <stdint.h>

static inline uint64_t hash_start(void)
{
    extern const char hash_anchor;
    return (uintptr_t)&hash_anchor * 0x9e3779b97f4a7c15U;
}

/* Takes in sixteen bytes. `hash` must come from hash_start: a known one can cancel them. */
static inline uint64_t hash_add(uint64_t hash, uint64_t first, uint64_t second)
{
    __uint128_t product = (__uint128_t)(first ^ hash_start()) * (second ^ ~hash);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* After this, any bits will do for an index. */
static inline uint64_t hash_finish(uint64_t hash)
{
    return hash * 0x9e3779b97f4a7c15U >> 32;
}

static inline uint32_t hash_of_number(uint64_t number)
{
    return (uint32_t)hash_finish(hash_add(hash_start(), number, 0));
}
