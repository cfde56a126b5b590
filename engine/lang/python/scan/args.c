/* Finds a call's arguments, and goes through the combinations of what they may be. */
#include "engine/lang/python/scan/state.h"

enum { MOST_COMBINATIONS = 48 };

Value args_get(const CallArgs *args, int position, const char *keyword)
{
    VEC_EACH (arg, args)
        if (arg->keyword ? keyword && strcmp(arg->keyword, keyword) == 0 : position-- == 0)
            return arg->value;
    return args->rest;
}

Value args_subject(const CallArgs *args, const char *keyword)
{
    return args->self.kind == VALUE_ABSENT ? args_get(args, 0, keyword) : args->self;
}

/* Index `len` is the receiver. */
static Value *argument_at(CallArgs *args, size_t index)
{
    return index < args->len ? &args->items[index].value : &args->self;
}

static Value fold_from(Scan *scan, Fold *fold, CallArgs *args, size_t index)
{
    while (index <= args->len && argument_at(args, index)->kind != VALUE_CHOICE)
        index++;
    if (index > args->len)
        return fold(scan, args);
    Value *place = argument_at(args, index), choice = *place, result = ABSENT;
    VALUE_EACH (one, choice) {
        if (value_is_nothing(*one)) /* which code tests for first */
            continue;
        *place = *one;
        scan->fuel--;
        result = value_add(scan, result, fold_from(scan, fold, args, index + 1));
    }
    *place = choice;
    return result;
}

/* Makes arguments unknown until few enough combinations are left. The inert ones go first. */
static void thin_out(Scan *scan, CallArgs *args)
{
    size_t combinations = 1;
    for (int late = 0; late < 2; late++) {
        for (size_t i = 0; i <= args->len; i++) {
            Value *value = argument_at(args, i);
            if (value->kind != VALUE_CHOICE || value_is_inert(scan, *value) != late)
                continue;
            if (combinations * value->choice->len <= MOST_COMBINATIONS)
                combinations *= value->choice->len;
            else
                *value = value_unknown(scan, late ? value_taint(*value) : IS_LOST);
        }
    }
}

Value args_fold(Scan *scan, Fold *fold, const CallArgs *args)
{
    CallArgs each = *args;
    size_t combinations = 1, choices = 0;
    uint32_t id = 0;
    for (size_t i = 0; i <= each.len; i++) {
        Value value = *argument_at(&each, i);
        if (value.kind != VALUE_CHOICE)
            continue;
        if (!choices++)
            each.items =
                (Argument *)arena_copy(&scan->arena, args->items, args->len * sizeof(Argument));
        if (combinations <= MOST_COMBINATIONS)
            combinations *= value.choice->len;
        id = value.id;
    }
    if (combinations > MOST_COMBINATIONS)
        thin_out(scan, &each);
    Value result = fold_from(scan, fold, &each, 0);
    if (result.kind == VALUE_CHOICE && choices == 1)
        result.id = id;
    return result.kind == VALUE_ABSENT ? value_derived_from_args(scan, args) : result;
}
