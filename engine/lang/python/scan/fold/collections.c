/* The functions that make collections, and the methods of lists and dictionaries. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/walk.h"

enum { LONGEST_RANGE = 32 };

Value collection_copy(Scan *scan, const CallArgs *args)
{
    Value from = args->self.kind == VALUE_LIST ? args->self : args_at(args, 0);
    if (from.kind == VALUE_LIST && !from.list->is_dict && !from.list->exact && from.list->notable)
        return from;
    Value copy = collection_new(scan, true);
    if (from.kind != VALUE_ABSENT)
        collection_add_all(scan, copy.list, from);
    return copy;
}

/* The order is forgotten, but not that each item is there once. */
Value collection_shuffled(Scan *scan, const CallArgs *args)
{
    effect_escape(scan, args_get(args, -1, "key"));
    Value copy = collection_copy(scan, args);
    copy.list->exact &= copy.list->items.len < 2;
    copy.list->head = false;
    return copy;
}

Value collection_reversed(Scan *scan, const CallArgs *args)
{
    Value from = args_at(args, 0), backwards[] = {ABSENT, ABSENT, value_integer(-1)};
    return collection_exact(from) ? item_slice(scan, from, backwards)
                                  : collection_shuffled(scan, args);
}

Value collection_pick(Scan *scan, const CallArgs *args)
{
    effect_escape(scan, args_get(args, -1, "key"));
    Value second = args_at(args, 1), first = args_at(args, 0);
    if (second.kind != VALUE_ABSENT && !text_equal(args->name, "next"))
        return value_derived_from_args(scan, args);
    if (text_equal(args->name, "choice") && first.kind == VALUE_TEXT && !value_taint(first) &&
        !hole_holds(first, ".") && !hole_holds(first, "/"))
        return value_unknown(scan, IS_NUMBER); /* a letter of a random name */
    Value picked = value_another(scan, collection_element(scan, first));
    return value_add(scan, value_add(scan, picked, second), args_get(args, -1, "default"));
}

Value collection_picks(Scan *scan, const CallArgs *args)
{
    CallArgs population = {&(Argument){args_get(args, 0, "population")}, 1, .name = "choice"};
    return collection_of_any(scan, collection_pick(scan, &population));
}

Value collection_changed(Scan *scan, const CallArgs *args)
{
    Value target = args_at(args, 0);
    VALUE_EACH (one, target) {
        if (one->kind != VALUE_LIST)
            continue;
        one->list->exact = one->list->head = false;
        for (size_t i = 1; i < args->len; i++)
            collection_add(scan, one->list, args->items[i].value);
        collection_note_change(scan, one->list);
    }
    return value_another(scan, collection_element(scan, target));
}

static void put_arguments(Scan *scan, List *dict, const CallArgs *args)
{
    VEC_EACH (arg, args) {
        if (arg->keyword)
            collection_put(scan, dict, hole_literal(arg->keyword), arg->value);
        else
            collection_put_all(scan, dict, arg->value);
    }
    if (args->rest.kind != VALUE_ABSENT)
        collection_put(scan, dict, value_unknown(scan, 0), args->rest);
}

Value collection_dict(Scan *scan, const CallArgs *args)
{
    Value dict = collection_new_dict(scan);
    put_arguments(scan, dict.list, args);
    return dict;
}

/* Equal arguments give the same list, so that two loops over it are seen to meet the same items. */
Value collection_range(Scan *scan, const CallArgs *args)
{
    Value bounds[3] = {args_at(args, 0), args_at(args, 1), args_at(args, 2)};
    for (size_t i = 0; i < ARRAY_LEN(bounds); i++)
        bounds[i].flags = 0;
    Bytes bytes = {(const char *)bounds, sizeof bounds};
    Value range = {.kind = VALUE_LIST, .list = map_get(&scan->ranges, bytes)};
    if (range.list)
        return range;

    bool one = bounds[1].kind == VALUE_ABSENT;
    Value start = one ? value_integer(0) : bounds[0], stop = bounds[one ? 0 : 1];
    int64_t len = 0;
    bool known = start.kind == VALUE_INTEGER && stop.kind == VALUE_INTEGER &&
                 bounds[2].kind == VALUE_ABSENT &&
                 !__builtin_sub_overflow(stop.integer, start.integer, &len) && len <= LONGEST_RANGE;
    range = known ? collection_new(scan, true)
                  : collection_of_any(scan, value_unknown(scan, IS_NUMBER));
    for (int64_t i = 0; known && i < len; i++)
        collection_add(scan, range.list, value_integer(start.integer + i));
    *map_put(&scan->arena, &scan->ranges, arena_bytes(&scan->arena, bytes)) = range.list;
    return range;
}

Value collection_enumerate(Scan *scan, const CallArgs *args)
{
    Value from = args_get(args, 0, "iterable"), start = args_get(args, 1, "start");
    const Values *items = collection_exact(from);
    bool counted =
        start.kind == VALUE_ABSENT || (start.kind == VALUE_INTEGER && start.integer < INT32_MAX);
    bool exact = items && counted && items->len <= LONGEST_RANGE;
    Value pairs = collection_new(scan, exact);
    for (size_t i = 0; i < (exact ? items->len : 1); i++, scan->fuel--) {
        Value item = exact ? items->items[i] : collection_element(scan, from);
        Value number =
            exact ? value_integer(start.integer + (int64_t)i) : value_unknown(scan, IS_NUMBER);
        collection_add(scan, pairs.list, collection_pair(scan, number, item));
    }
    return pairs;
}

Value collection_zip(Scan *scan, const CallArgs *args)
{
    size_t len = SIZE_MAX;
    bool exact = args->len && args->rest.kind == VALUE_ABSENT && text_equal(args->name, "zip");
    for (size_t i = 0; i < args->len && exact; i++) {
        const Values *items = collection_exact(args->items[i].value);
        exact = items && items->len <= LONGEST_RANGE;
        len = exact && items->len < len ? items->len : len;
    }
    Value rows = collection_new(scan, exact);
    for (size_t at = 0; at < (exact ? len : 1); at++) {
        Value row = collection_new(scan, args_get(args, -1, "repeat").kind == VALUE_ABSENT);
        for (size_t i = 0; i < args->len; i++, scan->fuel--) {
            Value column = args->items[i].value;
            if (!args->items[i].keyword)
                collection_add(scan, row.list,
                               exact ? collection_exact(column)->items[at]
                                     : collection_element(scan, column));
        }
        if (args->rest.kind != VALUE_ABSENT)
            collection_add(scan, row.list, collection_element(scan, args->rest));
        collection_add(scan, rows.list, row);
    }
    return rows;
}

Value collection_chain(Scan *scan, const CallArgs *args)
{
    Value all = collection_new(scan, args->rest.kind == VALUE_ABSENT);
    for (size_t i = 0; i < args->len; i++)
        collection_add_all(scan, all.list, args->items[i].value);
    if (args->rest.kind != VALUE_ABSENT)
        collection_add_all(scan, all.list, args->rest);
    return all;
}

/* One list stands for those of all the keys. */
Value collection_default_dict(Scan *scan, const CallArgs *args)
{
    Value factory = args_at(args, 0);
    if (args->len != 1 || factory.kind != VALUE_LIBRARY ||
        !text_is_among(factory.library->name, "builtins.list builtins.set"))
        return effect_unseen_call(scan, args);
    Value dict = collection_new_dict(scan);
    collection_put(scan, dict.list, value_unknown(scan, 0), collection_new(scan, false));
    return dict;
}

Value collection_from_keys(Scan *scan, const CallArgs *args)
{
    Value dict = collection_new_dict(scan), item = args_at(args, 1);
    dict.list->exact = false;
    collection_put(scan, dict.list, collection_element(scan, args_at(args, 0)),
                   item.kind == VALUE_ABSENT ? NONE_VALUE : item);
    return dict;
}

static Value dict_view(Scan *scan, List *dict, bool keys, bool items)
{
    bool each = dict->items.len <= LONGEST_RANGE;
    Value view = collection_new(scan, dict->exact && each);
    for (size_t i = 0; i < (each ? dict->items.len : 1); i++, scan->fuel--) {
        Value key = each ? dict->keys.items[i] : collection_any_key(scan, dict);
        Value item = each ? dict->items.items[i] : collection_any_item(scan, dict);
        collection_add(scan, view.list,
                       keys && items ? collection_pair(scan, key, item)
                       : keys        ? key
                                     : item);
    }
    return view;
}

static Value dict_method(Scan *scan, List *dict, const CallArgs *args)
{
    const char *name = args->name;
    if (text_is_among(name, "get pop setdefault __getitem__")) {
        Value fallback = args_at(args, 1);
        if (text_equal(name, "setdefault")) {
            dict->exact = false;
            collection_put(scan, dict, args_at(args, 0), fallback);
        }
        Value key = args_at(args, 0), found = collection_get(scan, dict, key);
        if (found.kind == VALUE_ABSENT || !dict->exact || !collection_is_plain_key(key))
            found = value_add(scan, found, fallback.kind == VALUE_ABSENT ? NONE_VALUE : fallback);
        dict->exact &= !text_equal(name, "pop");
        return found;
    }
    if (text_is_among(name, "keys values items"))
        return dict_view(scan, dict, name[0] != 'v', name[0] != 'k');
    if (text_equal(name, "copy")) {
        Value copy = collection_new_dict(scan);
        collection_put_all(scan, copy.list, args->self);
        return copy;
    }
    if (!text_equal(name, "update"))
        return ABSENT;
    put_arguments(scan, dict, args);
    return NONE_VALUE;
}

static Value list_method(Scan *scan, List *list, const CallArgs *args)
{
    const char *name = args->name;
    if (text_is_among(name, "append add insert appendleft")) {
        if (!text_equal(name, "append"))
            list->exact = list->head = false;
        collection_add(scan, list, args_at(args, text_equal(name, "insert")));
        return NONE_VALUE;
    }
    if (text_is_among(name, "extend update")) {
        collection_add_all(scan, list, args_at(args, 0));
        return NONE_VALUE;
    }
    if (text_is_among(name, "pop popleft remove discard sort reverse clear __next__")) {
        effect_escape(scan, args_get(args, -1, "key"));
        list->exact = list->head = false;
        return value_another(scan, collection_any_item(scan, list));
    }
    if (text_is_among(name, "index count"))
        return value_unknown(scan, IS_NUMBER);
    return text_equal(name, "copy") ? collection_copy(scan, args) : ABSENT;
}

Value collection_call_method(Scan *scan, const CallArgs *args)
{
    List *list = args->self.list;
    size_t len = list->items.len;
    bool exact = list->exact;
    Value result = list->is_dict ? dict_method(scan, list, args) : list_method(scan, list, args);
    if (result.kind == VALUE_ABSENT) {
        effect_escape_args(scan, args);
        result = value_another(scan, collection_any_item(scan, list));
        result = value_either(scan, result, value_unknown(scan, 0));
        collection_blur(scan, list);
    }
    if (len != list->items.len || exact != list->exact)
        collection_note_change(scan, list);
    return result;
}
