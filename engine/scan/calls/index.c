/* Finds rows. An owner's names are indexed when a scan first looks into that owner. */
#include "engine/scan/calls/calls.h"
#include "engine/scan/words.h"

static const Call *const tables[] = {calls_language, calls_files, calls_formats,  calls_processes,
                                     calls_network,  calls_web,   calls_services, calls_data};

struct CallOwner {
    VEC(const Call *) rows;
    WordIndex *names;
};

static void fill_owners(WordIndex *index, const void *source)
{
    (void)source;
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const Call *call = tables[i]; call->owners; call++) {
            const char *owners = call->owners;
            for (Bytes name; words_next(&owners, &name);) {
                void **place = map_put(&index->arena, &index->map, name);
                CallOwner *owner = *place = *place ? *place : ARENA_NEW(&index->arena, CallOwner);
                VEC_PUSH(&index->arena, &owner->rows, call);
            }
        }
    }
}

CallOwner *calls_owner(Bytes name)
{
    static WordIndex *owners;
    return words_get(&owners, fill_owners, NULL, name);
}

static void fill_names(WordIndex *index, const void *source)
{
    const CallOwner *owner = source;
    VEC_EACH (row, &owner->rows)
        words_put(index, (*row)->names, *row);
}

const Call *calls_find(CallOwner *owner, Bytes name)
{
    return owner ? words_get(&owner->names, fill_names, owner, name) : NULL;
}
