#include "engine/egress/vault/values.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>

enum { LONGEST_VALUE = 4096, LONGEST_KEPT = 2 * LONGEST_VALUE };

/* Tokens of one kind begin alike, and there may be thousands, of a few sizes. */
typedef VEC(size_t) Sizes;

static size_t filter_bit(const char *start)
{
    uint64_t word;
    _Static_assert(sizeof word == SHORTEST_VALUE, "every value has this many bytes");
    memcpy(&word, start, sizeof word);
    return (word | 0x2020202020202020u) * 0x9e3779b97f4a7c15u >> (64 - VALUE_FILTER_BITS);
}

/* Values are kept and sought in lower case. `room` has LONGEST_KEPT bytes. */
static Bytes lowered(char *room, Bytes bytes)
{
    bytes.size = bytes.size < LONGEST_KEPT ? bytes.size : LONGEST_KEPT;
    for (size_t at = 0; at < bytes.size; at++)
        room[at] = (char)(bytes.data[at] | (bytes.data[at] >= 'A' && bytes.data[at] <= 'Z') << 5);
    return (Bytes){room, bytes.size};
}

static void keep(Vault *vault, Bytes bytes, const char *what)
{
    char room[LONGEST_KEPT];
    bytes = lowered(room, bytes);
    if (vault->count > MOST_VALUES || map_get(&vault->whole, bytes))
        return;
    bytes = arena_bytes(&vault->arena, bytes);
    *map_put(&vault->arena, &vault->whole, bytes) = (void *)what;
    void **slot = map_put(&vault->arena, &vault->by_start, (Bytes){bytes.data, SHORTEST_VALUE});
    Sizes *sizes = *slot = *slot ? *slot : ARENA_NEW(&vault->arena, Sizes);
    if (!VEC_HAS(sizes, bytes.size))
        VEC_PUSH(&vault->arena, sizes, bytes.size);
    size_t bit = filter_bit(bytes.data);
    vault->filter[bit / 8] |= 1 << bit % 8;
    vault->count++;
}

/* The search reads only the ASCII in UTF-16, so a value with other characters is kept that way. */
static void keep_wide(Vault *vault, Bytes value, const char *what, const char *coding)
{
    AUTO_BUF Buf wide = {0};
    size_t ascii = 0;
    while (ascii < value.size && !(value.data[ascii] & 0x80))
        ascii++;
    if (ascii < value.size && text_convert(&wide, coding, value, "UTF-8") == value.size &&
        wide.size >= SHORTEST_VALUE)
        keep(vault, buf_bytes(&wide), what);
}

bool values_is_public(const Vault *vault, Bytes value)
{
    return vault->public.size &&
           memmem(vault->public.data, vault->public.size, value.data, value.size);
}

void values_add(Vault *vault, Bytes value, const char *what)
{
    AUTO_ARENA Arena scratch = {0};
    value.size = value.size < LONGEST_VALUE ? value.size : LONGEST_VALUE;
    if (value.size < SHORTEST_VALUE || vault->count > MOST_VALUES || !secrets_is_distinct(value) ||
        values_is_public(vault, value))
        return;
    keep(vault, value, what);
    /* A form writes a space as a plus, which the search leaves alone since base64 needs it. */
    keep(vault, text_replace(&scratch, value, bytes_of(" "), "+"), what);
    keep_wide(vault, value, what, "UTF-16LE");
    keep_wide(vault, value, what, "UTF-16BE");
}

const char *values_find(const Vault *vault, Bytes bytes, size_t *at)
{
    char room[LONGEST_KEPT];
    for (size_t i = 0; i + SHORTEST_VALUE <= bytes.size; i++) {
        size_t bit = filter_bit(bytes.data + i);
        if (!(vault->filter[bit / 8] >> bit % 8 & 1))
            continue;
        const Sizes *sizes =
            map_get(&vault->by_start, lowered(room, (Bytes){bytes.data + i, SHORTEST_VALUE}));
        for (size_t left = sizes ? sizes->len : 0; left--;) {
            Bytes value = {bytes.data + i, sizes->items[left]};
            const char *what =
                value.size <= bytes.size - i ? map_get(&vault->whole, lowered(room, value)) : NULL;
            *at = i;
            if (what)
                return what;
        }
    }
    return NULL;
}

void vault_add(Vault *vault, const char *value, const char *what)
{
    if (strlen(value) >= SHORTEST_VALUE)
        keep(vault, bytes_of(value), what);
}

Vault *vault_of_values(void)
{
    Vault *vault = mem_alloc(sizeof *vault);
    vault->only_values = true;
    return vault;
}

const char *vault_gap(const Vault *vault)
{
    return vault->gap;
}

void vault_excuse(Vault *vault, const char *placeholder)
{
    VEC_PUSH(&vault->arena, &vault->excused, arena_strdup(&vault->arena, placeholder));
}

void vault_free(Vault *vault)
{
    if (!vault)
        return;
    buf_free(&vault->public);
    arena_free(&vault->arena);
    free(vault);
}
