#include "engine/lang/python/scan/collection.h"

#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/holder.h"
#include "engine/lang/python/scan/own.h"

Value collection_new(Scan *scan, bool exact)
{
    List *list = ARENA_NEW(&scan->arena, List);
    list->exact = exact;
    list->born = ++scan->clock;
    list->region = scan->region;
    return (Value){.kind = VALUE_LIST, .list = list};
}

Value collection_new_dict(Scan *scan)
{
    Value dict = collection_new(scan, true);
    dict.list->is_dict = true;
    return dict;
}

Value collection_of_any(Scan *scan, Value item)
{
    Value list = collection_new(scan, false);
    collection_add(scan, list.list, value_another(scan, item));
    return list;
}

Value collection_pair(Scan *scan, Value first, Value second)
{
    Value pair = collection_new(scan, true);
    collection_add(scan, pair.list, first);
    collection_add(scan, pair.list, second);
    return pair;
}

Value collection_of_arguments(Scan *scan, const CallArgs *args, int first)
{
    Value list = collection_new(scan, true);
    for (size_t i = 0; i < args->len; i++)
        if (!args->items[i].keyword && first-- <= 0)
            collection_add(scan, list.list, args->items[i].value);
    collection_add(scan, list.list, args->rest);
    return list;
}

static void note_item(Scan *scan, List *list, Value item)
{
    list->exact &= list->region == scan->region;
    if (item.kind < VALUE_TEXT && !(item.flags & IS_MADE))
        return;
    list->live |= value_is_live(item);
    list->notable |= value_is_notable(item);
}

void collection_add(Scan *scan, List *list, Value item)
{
    if (item.kind == VALUE_ABSENT)
        return;
    if (list->is_dict) {
        collection_put(scan, list, value_unknown(scan, 0), item);
        return;
    }
    note_item(scan, list, item);
    list->head |= list->exact && !list->items.len;
    item = own_mark(scan, item);
    if (!list->exact && list->items.len && item.kind == VALUE_UNKNOWN && !(item.flags & IS_OWN)) {
        Value last = list->items.items[list->items.len - 1];
        if (last.kind == VALUE_UNKNOWN && last.flags == item.flags && list->items.len > 1)
            return;
    }
    VEC_PUSH(&scan->arena, &list->items, item);
}

void collection_add_all(Scan *scan, List *list, Value iterable)
{
    const Values *items = collection_exact(iterable);
    if (!items || !scan_has_fuel(scan) || !scan_can_copy(scan, items->len * sizeof(Value))) {
        list->exact = false;
        collection_add(scan, list, collection_element(scan, iterable));
        return;
    }
    scan->fuel -= (int64_t)items->len;
    for (size_t i = 0, len = items->len; i < len; i++)
        collection_add(scan, list, items->items[i]);
}

bool collection_is_plain_key(Value key)
{
    if (key.kind == VALUE_TEXT)
        return key.size > TEXT_LIMIT || !hole_kinds(hole_bytes(key));
    return key.kind == VALUE_INTEGER || key.kind == VALUE_NONE;
}

void collection_put(Scan *scan, List *list, Value key, Value item)
{
    if (!list->is_dict) {
        list->exact = list->head = false;
        collection_add(scan, list, item);
        return;
    }
    note_item(scan, list, item);
    list->notable |= key.kind == VALUE_TEXT;
    list->exact &= collection_is_plain_key(key);
    VEC_PUSH(&scan->arena, &list->keys, key);
    VEC_PUSH(&scan->arena, &list->items, own_mark(scan, item));
}

/* Gives false, having done nothing, unless it is a known sequence of known pairs. */
static bool put_pairs(Scan *scan, List *dict, Value sequence)
{
    const Values *pairs = collection_exact(sequence);
    if (!pairs || sequence.list->is_dict || !dict->is_dict || !scan_has_fuel(scan))
        return false;
    scan->fuel -= (int64_t)pairs->len;
    VEC_EACH (pair, pairs)
        if (!collection_exact(*pair) || pair->list->is_dict || collection_exact(*pair)->len != 2)
            return false;
    for (size_t i = 0, len = pairs->len; i < len; i++) {
        const Value *pair = collection_exact(pairs->items[i])->items;
        collection_put(scan, dict, pair[0], pair[1]);
    }
    return true;
}

void collection_put_all(Scan *scan, List *dict, Value mapping)
{
    if (put_pairs(scan, dict, mapping))
        return;
    VALUE_EACH (one, mapping) {
        if (one->kind != VALUE_LIST || !one->list->is_dict || !scan_has_fuel(scan) ||
            !scan_can_copy(scan, one->list->items.len * 2 * sizeof(Value))) {
            effect_escape(scan, *one);
            collection_put(scan, dict, value_derived(scan, *one), value_derived(scan, *one));
            continue;
        }
        const List *from = one->list;
        dict->exact &= from->exact && mapping.kind != VALUE_CHOICE;
        scan->fuel -= (int64_t)from->items.len;
        for (size_t i = 0, len = from->items.len; i < len; i++)
            collection_put(scan, dict, from->keys.items[i], from->items.items[i]);
    }
}

void collection_note_change(Scan *scan, const List *list)
{
    scan->epoch += list->notable;
    if (scan->activation && list->born > scan->activation->born)
        return;
    scan->stores++;
    scan->live_epoch += list->live;
}

void collection_blur(Scan *scan, List *list)
{
    size_t len = list->items.len;
    bool blurred = !list->exact && len && list->items.items[len - 1].kind == VALUE_UNKNOWN &&
                   !(list->items.items[len - 1].flags & ~IS_TAINT) &&
                   (!list->is_dict || list->keys.items[len - 1].kind == VALUE_UNKNOWN);
    if (!blurred)
        collection_put(scan, list, value_unknown(scan, 0), value_unknown(scan, 0));
}

const Values *collection_exact(Value value)
{
    if (value.kind != VALUE_LIST || !value.list->exact)
        return NULL;
    return value.list->is_dict ? &value.list->keys : &value.list->items;
}

Value collection_any_item(Scan *scan, List *list)
{
    while (list->any_len < list->items.len) {
        Value item = list->items.items[list->any_len++];
        list->any = value_add(scan, list->any, item);
    }
    return value_or_unknown(scan, list->any);
}

Value collection_any_key(Scan *scan, const List *dict)
{
    Value any = ABSENT;
    for (size_t i = 0; i < dict->keys.len && !(value_taint(any) & IS_LOST); i++, scan->fuel--)
        any = value_add(scan, any, dict->keys.items[i]);
    return value_or_unknown(scan, any);
}

Value collection_element(Scan *scan, Value iterable)
{
    Value element = ABSENT;
    VALUE_EACH (one, iterable) {
        if (one->kind == VALUE_LIST && !one->list->items.len && iterable.kind == VALUE_CHOICE)
            continue;
        Value sequence = holder_as_tuple(scan, *one);
        if (sequence.kind == VALUE_OBJECT)
            sequence = object_call_special(scan, sequence, "__iter__", NO_ARGS);
        if (sequence.kind == VALUE_OBJECT)
            element =
                value_add(scan, element, object_call_special(scan, sequence, "__next__", NO_ARGS));
        if (sequence.kind == VALUE_LIST) {
            List *list = sequence.list;
            element = value_add(scan, element,
                                list->is_dict ? collection_any_key(scan, list)
                                              : collection_any_item(scan, list));
        } else if (one->kind == VALUE_CLASS) {
            element = value_add(scan, element, object_members(scan, one->class));
        } else if (!value_is_nothing(*one)) {
            effect_shown(scan, *one);
            element = value_add(scan, element, value_derived(scan, *one));
        }
    }
    return value_or_unknown(scan, element);
}

static Value dict_get(Scan *scan, const List *dict, Value key)
{
    Value found = ABSENT;
    scan->fuel -= (int64_t)dict->keys.len / 8;
    for (size_t i = dict->keys.len; i--;) {
        Value held = dict->keys.items[i];
        if (!value_same(held, key) && (dict->exact || collection_is_plain_key(held)))
            continue;
        found = value_add(scan, found, dict->items.items[i]);
        if (dict->exact)
            break;
    }
    return found;
}

Value collection_get(Scan *scan, List *list, Value key)
{
    if (list->is_dict && collection_is_plain_key(key))
        return dict_get(scan, list, key);
    if (list->exact && !list->is_dict && key.kind == VALUE_INTEGER) {
        int64_t len = (int64_t)list->items.len;
        int64_t at = key.integer < 0 ? key.integer + len : key.integer;
        return at >= 0 && at < len ? list->items.items[at] : ABSENT;
    }
    return value_another(scan, collection_any_item(scan, list));
}
