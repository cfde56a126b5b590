/* Names are the commonest tokens, and most are short. So a name is hashed and compared sixteen
 * bytes at a time, and is stored with zeros up to the end of its last sixteen. */
#include "engine/lang/python/syntax/names.h"

#include "engine/base/buf.h"
#include "engine/base/hash.h"
#include "engine/base/lanes.h"

enum { FEWEST_SLOTS = 64, GROWTH = 4 };

typedef struct NameSlot {
    uint32_t hash;
    uint32_t count; /* its name's id plus one; 0 in a free slot */
} NameSlot;

static inline uint32_t hash_of(Bytes text)
{
    uint64_t hash = hash_start();
    size_t at = 0;
    do {
        LaneWords part = lanes_within(text.data + at, text.size - at);
        hash = hash_add(hash, part[0], part[1]);
    } while ((at += LANES) < text.size);
    return (uint32_t)hash_finish(hash);
}

static inline bool is_spelled(const PyName *name, Bytes text)
{
    if (name->size != text.size)
        return false;
    size_t at = 0;
    do {
        LaneWords other =
            lanes_within(text.data + at, text.size - at) ^ (LaneWords)lanes_at(name->text + at);
        if (other[0] | other[1])
            return false;
    } while ((at += LANES) < text.size);
    return true;
}

/* Its slot, or else a free one. At most half of the slots are taken. */
static inline NameSlot *find(const PyNames *names, Bytes text, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        NameSlot *slot = &names->slots[at & (names->capacity - 1)];
        if (!slot->count ||
            (slot->hash == hash && is_spelled(names->by_id.items[slot->count - 1], text)))
            return slot;
    }
}

static void place(PyNames *names, NameSlot slot)
{
    size_t at = slot.hash;
    while (names->slots[at & (names->capacity - 1)].count)
        at++;
    names->slots[at & (names->capacity - 1)] = slot;
}

static void grow(Arena *arena, PyNames *names)
{
    PyNames before = *names;
    names->capacity = before.capacity ? before.capacity * GROWTH : FEWEST_SLOTS;
    names->slots = arena_alloc(arena, names->capacity * sizeof(NameSlot));
    for (size_t i = 0; i < before.capacity; i++)
        if (before.slots[i].count)
            place(names, before.slots[i]);
}

static OUT_OF_LINE const PyName *add_new(Arena *arena, PyNames *names, Bytes text, uint32_t hash)
{
    if (names->by_id.len * 2 >= names->capacity)
        grow(arena, names);
    PyName *name = arena_alloc(arena, sizeof *name + (text.size / LANES + 1) * LANES);
    char *spelling = (char *)(name + 1);
    for (size_t at = 0; at <= text.size; at += LANES) {
        LaneWords part = lanes_within(text.data + at, text.size - at);
        memcpy(spelling + at, &part, sizeof part);
    }
    *name = (PyName){spelling, (uint32_t)text.size, (uint32_t)names->by_id.len};
    VEC_PUSH(arena, &names->by_id, name);
    place(names, (NameSlot){hash, name->id + 1});
    return name;
}

const PyName *py_names_add_padded(Arena *arena, PyNames *names, Bytes text)
{
    uint32_t hash = hash_of(text);
    uint32_t count = names->capacity ? find(names, text, hash)->count : 0;
    return count ? names->by_id.items[count - 1] : add_new(arena, names, text, hash);
}

const PyName *py_names_add(Arena *arena, PyNames *names, Bytes text)
{
    AUTO_BUF Buf copy = {0};
    buf_add(&copy, text.data, text.size);
    memset(buf_reserve(&copy, LANES), 0, LANES);
    return py_names_add_padded(arena, names, buf_bytes(&copy));
}
