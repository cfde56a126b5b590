/* The set of values, each in any letter case. Private to the vault. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/map.h"
#include "engine/egress/vault.h"

enum { SHORTEST_VALUE = 8, MOST_VALUES = 100000, VALUE_FILTER_BITS = 18 };

struct Vault {
    Arena arena;
    const char *gap;
    bool only_values;
    size_t count; /* once it is over MOST_VALUES, no more are kept */
    Map whole;    /* a value, to its `what` */
    Map by_start; /* a value's first bytes, to the sizes of those that begin so */
    uint8_t filter[(1 << VALUE_FILTER_BITS) / 8]; /* spares nearly every position that look-up */
    Strings excused;
    Buf public; /* the files that the policy says hold no secret */
};

/* Keeps a copy, if the value can be told from ordinary text. `what` must outlive the vault. */
void values_add(Vault *vault, Bytes value, const char *what);

/* Whether the policy says that this is no secret. */
bool values_is_public(const Vault *vault, Bytes value);

/* The `what` of the first value in the bytes, or NULL. */
const char *values_find(const Vault *vault, Bytes bytes, size_t *at);
