/* Finds rows. An owner's names are indexed when a scan first looks into that owner. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/words.h"

static const CallRow *const tables[] = {calls_builtins,  calls_files,   calls_formats,
                                        calls_processes, calls_network, calls_web,
                                        calls_services,  calls_data,    calls_loaders};

typedef struct Row {
    const struct Row *earlier;
    const CallRow *call;
} Row;

struct CallOwner {
    const Row *last;
    WordIndex *names;
};

static void fill_owners(WordIndex *index, const void *source)
{
    enum { ABOUT_HOW_MANY = 700 };
    (void)source;
    map_reserve(&index->arena, &index->map, ABOUT_HOW_MANY);
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const CallRow *call = tables[i]; call->owners; call++) {
            const char *owners = call->owners;
            for (Bytes name; words_next(&owners, &name);) {
                void **place = map_put(&index->arena, &index->map, name);
                CallOwner *owner = *place = *place ? *place : ARENA_NEW(&index->arena, CallOwner);
                Row *row = ARENA_NEW(&index->arena, Row);
                *row = (Row){owner->last, call};
                owner->last = row;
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
    size_t count = 0;
    for (const Row *row = owner->last; row; row = row->earlier)
        count += words_count(row->call->names);
    map_reserve(&index->arena, &index->map, count);
    for (const Row *row = owner->last; row; row = row->earlier)
        words_put(index, row->call->names, row->call);
}

const CallRow *calls_find(CallOwner *owner, Bytes name)
{
    return owner ? words_get(&owner->names, fill_names, owner, name) : NULL;
}
