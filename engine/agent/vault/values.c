#include "engine/agent/vault/values.h"

#include "engine/base/text.h"
#include "engine/secrets/secrets.h"

#include <string.h>

enum { MOST_VALUES = 8192, LONGEST_VALUE = 4096 };

typedef struct Value {
    Bytes bytes;
    const char *what;
    const struct Value *next;
} Value;

static size_t filter_bit(const char *start)
{
    uint64_t word;
    _Static_assert(sizeof word == SHORTEST_VALUE, "every value has this many bytes");
    memcpy(&word, start, sizeof word);
    return word * 0x9e3779b97f4a7c15u >> (64 - VALUE_FILTER_BITS);
}

static const Value *value_at(const Vault *vault, Bytes rest)
{
    const Value *value = map_get(&vault->by_start, (Bytes){rest.data, SHORTEST_VALUE});
    while (value && (value->bytes.size > rest.size ||
                     memcmp(value->bytes.data, rest.data, value->bytes.size) != 0))
        value = value->next;
    return value;
}

static void keep(Vault *vault, Bytes bytes, const char *what)
{
    if (vault->count == MOST_VALUES || value_at(vault, bytes))
        return;
    bytes = arena_bytes(&vault->arena, bytes);
    void **chain = map_put(&vault->arena, &vault->by_start, (Bytes){bytes.data, SHORTEST_VALUE});
    Value *value = ARENA_NEW(&vault->arena, Value);
    *value = (Value){bytes, what, *chain};
    *chain = value;
    size_t bit = filter_bit(bytes.data);
    vault->filter[bit / 8] |= 1 << bit % 8;
    vault->count++;
}

/* The search reads only the ASCII in UTF-16, so a value with other characters is kept that way.
 * ASCII alone doubles in size. */
static void keep_wide(Vault *vault, Bytes value, const char *what, const char *coding)
{
    AUTO_BUF Buf wide = {0};
    size_t converted = text_convert(&wide, coding, value, "UTF-8");
    if (converted == value.size && wide.size != 2 * value.size && wide.size >= SHORTEST_VALUE)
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
    if (value.size < SHORTEST_VALUE || !secrets_is_distinct(value) ||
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
    for (size_t i = 0; i + SHORTEST_VALUE <= bytes.size; i++) {
        size_t bit = filter_bit(bytes.data + i);
        if (!(vault->filter[bit / 8] >> bit % 8 & 1))
            continue;
        const Value *value = value_at(vault, (Bytes){bytes.data + i, bytes.size - i});
        if (value) {
            *at = i;
            return value->what;
        }
    }
    return NULL;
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
