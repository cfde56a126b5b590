#include "engine/policy/secrets/spans.h"

Bytes spans_value(Bytes text, const Secret *secret)
{
    return (Bytes){text.data + secret->start, secret->size};
}

static int by_start(const void *a, const void *b)
{
    size_t first = ((const Secret *)a)->start, second = ((const Secret *)b)->start;
    return (first > second) - (first < second);
}

SecretList spans_merge(Arena *arena, SecretList a, SecretList b)
{
    if (!b.len)
        return a;
    qsort(b.items, b.len, sizeof *b.items, by_start);
    SecretList all = {0};
    for (size_t i = 0, j = 0; i < a.len || j < b.len;) {
        bool first = j == b.len || (i < a.len && a.items[i].start <= b.items[j].start);
        Secret next = first ? a.items[i++] : b.items[j++];
        Secret *last = all.len ? &all.items[all.len - 1] : NULL;
        if (!last || next.start >= last->start + last->size)
            VEC_PUSH(arena, &all, next);
        else if (next.start + next.size > last->start + last->size)
            last->size = next.start + next.size - last->start;
    }
    return all;
}
