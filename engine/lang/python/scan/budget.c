/* Whether to follow a call. Following each one would take exponential time, so a function has an
 * allowance of steps, and a larger one for arguments that it has not met before. */
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/library.h"

/* Steps in the function's own body. A program's first steps are free, so a snippet is exact. */
enum {
    FREE_STEPS = 10000,
    STEPS_FOR_VALUES = 300,
    STEPS_FOR_EFFECTS = 1500,
    STEPS_FOR_NEW_ARGUMENTS = 100000,
    MOST_NESTED_CALLS = 48,
};

enum { ITEMS_COMPARED = 16, LEVELS_COMPARED = 2 };

typedef enum { WEIGHT_PLAIN, WEIGHT_NOTABLE, WEIGHT_LIVE } Weight;

/* The greater of the value's weight and `least`. */
static Weight weigh(Value value, Weight least)
{
    bool notable = false;
    VALUE_EACH (one, value)
        notable |= one->kind >= VALUE_TEXT || one->flags & (IS_MADE | IS_SEALED);
    if (!notable || least == WEIGHT_LIVE)
        return least;
    return value_is_live(value) ? WEIGHT_LIVE : WEIGHT_NOTABLE;
}

/* Writes down what could reach a finding: text, without telling holes apart, and what is live. */
static void describe(Scan *scan, Buf *out, Value value, bool texts, int levels)
{
    VALUE_EACH (one, value) {
        scan->fuel--;
        if (one->kind == VALUE_TEXT && texts && one->size <= TEXT_LIMIT) {
            scan->fuel -= one->size / BYTES_PER_STEP;
            hole_add_shape(out, hole_bytes(*one));
        } else if (one->kind == VALUE_UNKNOWN && one->flags & IS_MADE && texts) {
            buf_add_char(out, (char)HOLE_MARK);
        } else if (one->kind == VALUE_LIBRARY && one->library->known) {
            buf_add_text(out, one->library->name);
        } else if (one->kind == VALUE_FUNCTION) {
            buf_add(out, (const void *)&one->function->def, sizeof(FunctionDef *));
        } else if (one->kind == VALUE_LIST && one->list->notable && levels) {
            for (size_t i = 0; i < one->list->items.len && i < ITEMS_COMPARED; i++)
                describe(scan, out, one->list->items.items[i], texts, levels - 1);
        } else if (one->kind == VALUE_OBJECT && levels == LEVELS_COMPARED) {
            const Slot *slot = one->object->attributes->first;
            for (size_t i = 0; slot && i < ITEMS_COMPARED; i++, slot = slot->next)
                describe(scan, out, slot->value, texts, 0);
        }
    }
}

static bool has_new_arguments(Scan *scan, FunctionDef *def, const CallArgs *args)
{
    AUTO_BUF Buf key = {0};
    describe(scan, &key, args->self, def->has_effects, LEVELS_COMPARED);
    describe(scan, &key, args->rest, def->has_effects, LEVELS_COMPARED);
    for (size_t i = 0; i < args->len; i++) {
        size_t size = key.size;
        describe(scan, &key, args->items[i].value, def->has_effects, LEVELS_COMPARED);
        if (key.size > size)
            buf_add_char(&key, (char)i);
    }
    if (!key.size || map_get(&def->arguments_met, buf_bytes(&key)))
        return false;
    return map_add(&scan->arena, &def->arguments_met, arena_bytes(&scan->arena, buf_bytes(&key)));
}

bool budget_allows_rereading(const Scan *scan, const FunctionDef *def)
{
    return scan_has_fuel(scan) &&
           (scan->allowance - scan->fuel < FREE_STEPS ||
            def->spent < (def->has_effects ? STEPS_FOR_EFFECTS : STEPS_FOR_VALUES));
}

Worth budget_for_call(Scan *scan, const Function *function, const CallArgs *args)
{
    FunctionDef *def = function->def;
    Weight weight = weigh(args->rest, WEIGHT_PLAIN);
    VEC_EACH (arg, args)
        weight = weigh(arg->value, weight);
    bool acts = def->has_effects || weight == WEIGHT_LIVE;
    bool settled = function->ran && function->live_epoch == scan->live_epoch &&
                   function->receiver == class_of(args->self);
    if (settled && !acts && weight == WEIGHT_PLAIN && !function->gives && !function->stores)
        return WORTH_NOTHING;
    if (function->active > (acts ? 1U : 0U))
        return WORTH_BLIND_RUN;

    bool affordable =
        scan->calls < MOST_NESTED_CALLS && scan->depth < DEEPEST_FOLLOWED && scan_has_fuel(scan);
    if (affordable && (!def->was_read || budget_allows_rereading(scan, def)))
        return WORTH_FOLLOWING;
    if (!(acts || !def->was_read) || !has_new_arguments(scan, def, args))
        return WORTH_BLIND_RUN;
    if (affordable && def->spent < STEPS_FOR_NEW_ARGUMENTS)
        return WORTH_FOLLOWING;
    return def->has_effects && !function->active ? WORTH_TOO_MUCH : WORTH_BLIND_RUN;
}

void budget_note_run(Scan *scan, Function *function, const CallArgs *args, Value result)
{
    function->ran = true;
    function->gives |= weigh(result, WEIGHT_PLAIN) != WEIGHT_PLAIN;
    function->gives_made |=
        (value_taint(result) & IS_MADE) ||
        (result.kind == VALUE_TEXT && origin_mixed(scan, result).flags & IS_MADE);
    function->receiver = class_of(args->self);
    VALUE_EACH (one, result)
        if (one->kind == VALUE_LIBRARY && one->library->known)
            function->libraries_given = value_add(scan, function->libraries_given, *one);
}
