/* Looks at sixteen bytes at once. Comparing Lanes with a byte gives a test, each lane of which is
 * all ones or all zeros. The compiler picks the instructions, and every 64-bit machine has them. */
#pragma once

#include "engine/base/mem.h"

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte is its lowest");

enum { LANES = 16 };

typedef unsigned char Lanes __attribute__((vector_size(LANES)));
typedef char LaneTest __attribute__((vector_size(LANES)));
typedef uint64_t LaneWords __attribute__((vector_size(LANES)));

/* All sixteen must be there to read. */
static inline Lanes lanes_at(const char *at)
{
    Lanes lanes;
    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

/* The same, with zero in each lane from `size` on. */
static inline LaneWords lanes_within(const char *at, size_t size)
{
    static const char window[2 * LANES] = {[0 ... LANES - 1] = (char)0xff};
    return (LaneWords)(lanes_at(at) & lanes_at(window + LANES - (size < LANES ? size : LANES)));
}

#define LANES_BETWEEN(lanes, low, high) ((Lanes)((lanes) - (low)) <= (high) - (low))

/* The first lane in which the test holds, or LANES. */
#define LANES_FIRST(test) lanes_first((LaneTest)(test))

static inline size_t lanes_first(LaneTest test)
{
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128(test) | 1U << LANES);
#else
    LaneWords words = (LaneWords)test;
    return words[0]   ? (size_t)__builtin_ctzll(words[0]) / 8
           : words[1] ? 8 + (size_t)__builtin_ctzll(words[1]) / 8
                      : LANES;
#endif
}
