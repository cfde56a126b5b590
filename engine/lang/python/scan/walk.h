/* Follows statements and works out expressions. Every branch is read, whatever its condition. */
#pragma once

#include "engine/lang/python/scan/state.h"

/* Statements */
void walk_block(Scan *scan, PyNode *block); /* or PY_EMPTY */
void walk_assign(Scan *scan, PyNode *target, Value value);
void walk_import(Scan *scan, PyNode *node);
void walk_import_from(Scan *scan, PyNode *node);
void walk_if(Scan *scan, PyNode *node);
void walk_try(Scan *scan, PyNode *node);
void walk_with(Scan *scan, PyNode *node);
void walk_match(Scan *scan, PyNode *node);
void walk_for(Scan *scan, PyNode *node);
void walk_while(Scan *scan, PyNode *node);

/* Code in a string has the line of the call that runs it. */
static inline void walk_to(Scan *scan, const PyNode *node)
{
    scan->line = scan->pinned_line ? scan->pinned_line : node->line;
}

/* Expressions. Only PY_EMPTY gives an absent value. */
Value evaluate(Scan *scan, PyNode *node);
Value evaluate_quietly(Scan *scan, PyNode *node); /* a type, which names without using */
void evaluate_element(Scan *scan, List *result, PyNode *element); /* and adds it */
Value evaluate_comprehension(Scan *scan, PyNode *node);
Value evaluate_call(Scan *scan, PyNode *node, bool discarded);
Value evaluate_operator(Scan *scan, PyOp op, Value left, Value right);

Value attribute_get(Scan *scan, Value owner, Symbol *name);
Value attribute_of_unknown(Scan *scan, Value owner, Symbol *name);
void attribute_set(Scan *scan, Value owner, Symbol *name, Value value);

Value item_get(Scan *scan, Value owner, Value key);
Value item_slice(Scan *scan, Value owner, const Value bounds[3]);
void item_set(Scan *scan, Value owner, Value key, Value value);

enum { MOST_SPREAD = 64 }; /* items that are passed one by one */

/* Arguments being collected. `{0}` is ready; it must not be copied. */
typedef struct {
    CallArgs args;
    size_t capacity;
    bool uncounted; /* an unknown number of positional arguments came before */
    Argument few[6];
} ArgsBuilder;

static inline void call_add(Scan *scan, ArgsBuilder *builder, Argument argument)
{
    CallArgs *args = &builder->args;
    if (builder->uncounted && !argument.keyword) {
        args->rest = value_add(scan, args->rest, argument.value);
        return;
    }
    if (!args->items) {
        args->items = builder->few;
        builder->capacity = ARRAY_LEN(builder->few);
    } else if (args->len == builder->capacity) {
        args->items = vec_grow(&scan->arena, args->items, &builder->capacity, sizeof(Argument));
    }
    args->items[args->len].value = argument.value;
    args->items[args->len++].keyword = argument.keyword;
}

void call_spread(Scan *scan, ArgsBuilder *builder, Value iterable);
void call_spread_keywords(Scan *scan, ArgsBuilder *builder, Value mapping);

Value call_value(Scan *scan, Value callee, const CallArgs *args);

/* `args` are copied. With an absent callee it is the method `args->name` of `args->self`. */
Value call_bind(Scan *scan, Value callee, const CallArgs *args);

/* For rows: partial, map, filter, reduce, the operator module, and what `with` gives. */
Fold call_partial, call_map, call_filter, call_reduce, call_operator, call_enter;
