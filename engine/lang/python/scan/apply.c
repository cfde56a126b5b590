/* Library functions that apply a function to each item: map, filter and reduce. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/walk.h"

/* One of several rows of the same length gives each argument its own column. */
static void spread_row(Scan *scan, ArgsBuilder *builder, Value row)
{
    size_t width = SIZE_MAX;
    VALUE_EACH (one, row) {
        const Values *items = collection_exact(*one);
        width = items && !one->list->is_dict && (width == SIZE_MAX || width == items->len)
                    ? items->len
                    : 0;
    }
    if (!width || width > MOST_SPREAD)
        call_spread(scan, builder, row);
    else
        for (size_t i = 0; i < width; i++)
            call_add(scan, builder, (Argument){item_get(scan, row, value_integer((int64_t)i))});
}

Value call_map(Scan *scan, const CallArgs *args)
{
    ArgsBuilder each = {.args.rest = args->rest};
    bool spreads = text_starts(args->name, "starmap");
    for (size_t i = 1; i < args->len; i++) {
        Value given = args->items[i].value;
        if (args->items[i].keyword)
            effect_escape(scan, given);
        else if (!spreads)
            call_add(scan, &each, (Argument){collection_element(scan, given)});
        else if (i == 1)
            spread_row(scan, &each, collection_element(scan, given));
    }
    Fork fork = fork_begin_branch(scan);
    Value results = collection_of_any(scan, call_value(scan, args_at(args, 0), &each.args));
    fork_join_maybe(scan, &fork);
    return results;
}

Value call_filter(Scan *scan, const CallArgs *args)
{
    call_map(scan, args);
    return collection_of_any(scan, collection_element(scan, args_at(args, 1)));
}

/* Over items that are not known one by one, two steps and an unknown stand for any number. */
Value call_reduce(Scan *scan, const CallArgs *args)
{
    Value function = args_at(args, 0), iterable = args_at(args, 1);
    Value so_far = args_get(args, 2, "initial");
    const Values *items = collection_exact(iterable);
    if (items && items->len && items->len <= MOST_SPREAD && scan_can_repeat(scan, items->len)) {
        for (size_t i = 0, len = items->len; i < len; i++)
            so_far = so_far.kind == VALUE_ABSENT
                         ? items->items[i]
                         : call_value(scan, function, TWO_ARGS(so_far, items->items[i]));
        return so_far;
    }
    Fork fork = fork_begin_branch(scan);
    Value item = collection_element(scan, iterable);
    so_far = so_far.kind == VALUE_ABSENT ? item : so_far;
    for (int step = 0; step < 2; step++) {
        Value next = call_value(scan, function, TWO_ARGS(so_far, value_another(scan, item)));
        Value later = value_derived(scan, iterable);
        later.flags |= value_taint(next);
        so_far = value_either(scan, value_either(scan, so_far, next), later);
    }
    fork_join_maybe(scan, &fork);
    return so_far;
}

Value call_operator(Scan *scan, const CallArgs *args)
{
    Value left = args_at(args, 0), right = args_at(args, 1);
    if (left.kind == VALUE_ABSENT || right.kind == VALUE_ABSENT)
        return ABSENT;
    if (text_equal(args->name, "getitem"))
        return item_get(scan, left, right);
    return evaluate_operator(scan, text_equal(args->name, "truediv") ? PY_OP_DIV : PY_OP_ADD, left,
                             right);
}
