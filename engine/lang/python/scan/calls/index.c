/* Finds rows. An owner's names are indexed when a scan first looks into that owner. */
#include "engine/lang/python/scan/calls/calls.h"

#include "engine/base/map.h"

static const CallRow *const tables[] = {
    calls_builtins, calls_files, calls_formats, calls_processes, calls_network, calls_web,
    calls_services, calls_data,  calls_loaders, calls_imports,   calls_packages};

typedef struct Row {
    const struct Row *earlier;
    const CallRow *call;
} Row;

/* It lasts as long as the process, and any number of threads may read it. */
typedef struct {
    Arena arena;
    Map map;
} Index;

struct CallOwner {
    const Row *last;
    Index *names;
};

/* Takes the next word off the list; false at its end. */
static bool next_word(const char **words, Bytes *word)
{
    const char *start = *words;
    while (*start == ' ')
        start++;
    *words = strchrnul(start, ' ');
    *word = (Bytes){start, (size_t)(*words - start)};
    return word->size;
}

/* Of two threads that make an index at once, the first to finish wins. */
static Index *publish(Index **place, Index *own)
{
    Index *first = NULL;
    if (__atomic_compare_exchange_n(place, &first, own, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return own;
    arena_free(&own->arena);
    free(own);
    return first;
}

static Index *index_owners(void)
{
    enum { ABOUT_HOW_MANY = 700 };
    Index *index = mem_alloc(sizeof *index);
    map_reserve(&index->arena, &index->map, ABOUT_HOW_MANY);
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const CallRow *call = tables[i]; call->owners; call++) {
            const char *owners = call->owners;
            for (Bytes name; next_word(&owners, &name);) {
                void **place = map_put(&index->arena, &index->map, name);
                CallOwner *owner = *place = *place ? *place : ARENA_NEW(&index->arena, CallOwner);
                Row *row = ARENA_NEW(&index->arena, Row);
                *row = (Row){owner->last, call};
                owner->last = row;
            }
        }
    }
    return index;
}

CallOwner *calls_owner(Bytes name)
{
    static Index *owners;
    const Index *index = __atomic_load_n(&owners, __ATOMIC_ACQUIRE);
    return map_get(&(index ? index : publish(&owners, index_owners()))->map, name);
}

static Index *index_names(const CallOwner *owner)
{
    Index *index = mem_alloc(sizeof *index);
    for (const Row *row = owner->last; row; row = row->earlier) {
        const char *names = row->call->names;
        for (Bytes name; next_word(&names, &name);) {
            void **place = map_put(&index->arena, &index->map, name);
            *place = *place ? *place : (void *)row->call;
        }
    }
    return index;
}

const CallRow *calls_find(CallOwner *owner, Bytes name)
{
    if (!owner)
        return NULL;
    const Index *index = __atomic_load_n(&owner->names, __ATOMIC_ACQUIRE);
    return map_get(&(index ? index : publish(&owner->names, index_names(owner)))->map, name);
}
