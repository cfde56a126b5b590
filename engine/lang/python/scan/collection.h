/* Lists, tuples, sets and dictionaries. What one may hold only ever grows. */
#pragma once

#include "engine/lang/python/scan/state.h"

typedef VEC(Value) Values;

struct List {
    Values items;
    Values keys; /* beside the items, in a dictionary */
    bool is_dict;
    bool exact; /* it holds just these, in this order; else any number of each */
    bool head;  /* the first item is surely first, even if it is not exact */
    bool live, notable;

    uint32_t born, region, escaped;
    Value any; /* any of the first `any_len` items */
    size_t any_len;
    unsigned origin; /* origin.c's summary of the first `origin_len` items */
    uint32_t origin_len;
    Value folder; /* of a generator: where os.chdir had moved to when it yielded */
};

Value collection_new(Scan *scan, bool exact);
Value collection_new_dict(Scan *scan);
Value collection_of_any(Scan *scan, Value item); /* any number of such items */
Value collection_of_arguments(Scan *scan, const CallArgs *args, int first); /* positional ones */
Value collection_pair(Scan *scan, Value first, Value second);

void collection_add(Scan *scan, List *list, Value item);
void collection_add_all(Scan *scan, List *list, Value iterable);
void collection_put(Scan *scan, List *list, Value key, Value item);
void collection_put_all(Scan *scan, List *dict, Value mapping);

void collection_note_change(Scan *scan, const List *list);

/* Code that the scan cannot see may have changed it. */
void collection_blur(Scan *scan, List *list);

/* What iterating over any value may give. Two calls on one list give the same value. */
Value collection_element(Scan *scan, Value iterable);
Value collection_any_item(Scan *scan, List *list);
Value collection_any_key(Scan *scan, const List *dict);

bool collection_is_plain_key(Value key); /* wholly known */

/* Absent if it surely has no such item. */
Value collection_get(Scan *scan, List *list, Value key);

/* The items in order, if `value` is a sequence of which just that is known; else NULL. */
const Values *collection_exact(Value value);

Value collection_call_method(Scan *scan, const CallArgs *args);

Fold collection_copy, collection_shuffled, collection_reversed, collection_pick, collection_picks,
    collection_dict, collection_range, collection_enumerate, collection_zip, collection_chain,
    collection_default_dict, collection_from_keys, collection_changed;
