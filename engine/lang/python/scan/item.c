/* What stands in square brackets, on any kind of value. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/holder.h"
#include "engine/lang/python/scan/package.h"
#include "engine/lang/python/scan/walk.h"

/* Equal keys give equal unknowns, so that sys.argv[1] is one path wherever it is written. */
static Value unknown_item(Scan *scan, Value owner, Value key)
{
    enum { LONGEST_KEY = 64, PRIME = 16777619 };
    if (key.kind == VALUE_INTEGER)
        return value_part(scan, owner, ~(uint64_t)key.integer);
    if (key.kind != VALUE_TEXT || key.size > LONGEST_KEY)
        return origin_picked(value_derived(scan, owner), key);
    uint64_t hash = 1;
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (unsigned char)key.text[i]) * PRIME;
    return value_part(scan, owner, hash);
}

static Value of_library(Scan *scan, Value owner, Value key)
{
    Library *library = owner.library;
    if (owner.flags & IS_NAMESPACE || library == scan->builtins)
        return dynamic_lookup(scan, library_value(library), key, ABSENT);
    if (library == scan->environ)
        return environ_read(scan, key, ABSENT);
    if (!library->known) {
        bool called = !scan->quiet && *library->member != '(';
        return value_add(scan, unknown_item(scan, owner, key),
                         (called ? package_call : package_result)(scan, library));
    }
    if (text_equal(library->name, "sys.modules"))
        return dynamic_loaded_module(scan, ONE_ARG(key));
    return owner; /* a generic type, a client's database, a frame's column */
}

static Value of_one(Scan *scan, Value owner, Value key)
{
    Value found = ABSENT;
    owner = holder_as_tuple(scan, owner);
    if (owner.kind == VALUE_LIBRARY)
        return of_library(scan, owner, key);
    if (owner.kind == VALUE_CLASS)
        return value_either(scan, owner, value_unknown(scan, 0));
    if (owner.kind == VALUE_LIST) {
        VALUE_EACH (one, key)
            found = value_add(scan, found, collection_get(scan, owner.list, *one));
    } else if (owner.kind == VALUE_TEXT && key.kind == VALUE_INTEGER && key.integer < INT32_MAX) {
        Value stop = key.integer == -1 ? ABSENT : value_integer(key.integer + 1);
        found = item_slice(scan, owner, (Value[]){key, stop, ABSENT});
    } else if (!value_is_nothing(owner)) {
        effect_escape(scan, key);
        if (owner.kind == VALUE_OBJECT)
            found = object_call_special(scan, owner, "__getitem__", ONE_ARG(key));
        found = value_add(scan, found, unknown_item(scan, owner, key));
    }
    return found;
}

Value item_get(Scan *scan, Value owner, Value key)
{
    Value value = ABSENT;
    VALUE_EACH (one, owner)
        if (one->kind != VALUE_LIST || one->list->items.len)
            value = value_add(scan, value, of_one(scan, *one, key));
    return value_or_unknown(scan, value);
}

typedef struct {
    int64_t start, stop, step;
} Slice;

static bool place(Value bound, int64_t len, bool forward, int64_t *at)
{
    if (bound.kind != VALUE_INTEGER)
        return value_is_nothing(bound);
    int64_t lowest = forward ? 0 : -1, index = bound.integer + (bound.integer < 0 ? len : 0);
    *at = index < lowest ? lowest : index > len + lowest ? len + lowest : index;
    return true;
}

static bool slice_of(const Value bounds[3], size_t size, Slice *slice)
{
    int64_t len = (int64_t)size, step = bounds[2].kind == VALUE_ABSENT ? 1 : bounds[2].integer;
    if ((bounds[2].kind != VALUE_ABSENT && bounds[2].kind != VALUE_INTEGER) || !step ||
        step > INT32_MAX || step < INT32_MIN)
        return false;
    *slice = step > 0 ? (Slice){0, len, step} : (Slice){len - 1, -1, step};
    return place(bounds[0], len, step > 0, &slice->start) &&
           place(bounds[1], len, step > 0, &slice->stop);
}

#define EACH_INDEX(i, slice)                                                                       \
    for (int64_t i = (slice).start; (slice).step > 0 ? i < (slice).stop : i > (slice).stop;        \
         i += (slice).step)

static Value slice_one(Scan *scan, Value owner, const Value bounds[3])
{
    Slice slice;
    if (owner.kind == VALUE_TEXT && hole_is_ascii(scan, owner) &&
        slice_of(bounds, owner.size, &slice)) {
        AUTO_BUF Buf out = {0};
        EACH_INDEX (i, slice)
            buf_add_char(&out, owner.text[i]);
        return hole_finish(scan, &out, 0);
    }
    if (fold_is_bare_name(owner))
        return hole_new(scan, HOLE_ENTRY, 0);
    owner = holder_as_tuple(scan, owner);
    if (owner.kind == VALUE_UNKNOWN && owner.flags & IS_NUMBER)
        return value_unknown(scan, IS_NUMBER);
    if (owner.kind != VALUE_LIST)
        return owner.kind == VALUE_NONE ? ABSENT : value_derived(scan, owner);
    const Values *items = collection_exact(owner);
    if (!items || !slice_of(bounds, items->len, &slice) || !scan_has_fuel(scan) ||
        !scan_can_copy(scan, items->len * sizeof(Value)))
        return collection_of_any(scan, collection_element(scan, owner));
    Value part = collection_new(scan, true);
    scan->fuel -= (int64_t)items->len / 2;
    EACH_INDEX (i, slice)
        collection_add(scan, part.list, items->items[i]);
    return part;
}

Value item_slice(Scan *scan, Value owner, const Value bounds[3])
{
    Value value = ABSENT;
    VALUE_EACH (one, owner)
        value = value_add(scan, value, slice_one(scan, *one, bounds));
    return value_or_unknown(scan, value);
}

void item_set(Scan *scan, Value owner, Value key, Value value)
{
    VALUE_EACH (one, owner) {
        if (one->kind == VALUE_LIST) {
            one->list->exact &= owner.kind != VALUE_CHOICE;
            collection_put(scan, one->list, key, value);
            collection_note_change(scan, one->list);
        } else if (library_is(*one, scan->environ)) {
            environ_write(scan, key, value);
        } else if (one->kind == VALUE_LIBRARY && one->flags & IS_NAMESPACE) {
            dynamic_store(scan, library_value(one->library), key, value);
        } else {
            effect_escape(scan, value);
            origin_fill(scan, *one, value);
        }
    }
}
