#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/walk.h"

void evaluate_element(Scan *scan, List *result, PyNode *element)
{
    if (element->kind == PY_PAIR) {
        Value key = evaluate(scan, element->child);
        collection_put(scan, result, key, evaluate(scan, element->child->next));
    } else if (element->kind == PY_DOUBLE_STARRED) {
        collection_put_all(scan, result, evaluate(scan, element->child));
    } else if (element->kind == PY_STARRED) {
        collection_add_all(scan, result, evaluate(scan, element->child));
    } else {
        collection_add(scan, result, evaluate(scan, element));
    }
}

static Value evaluate_display(Scan *scan, PyNode *node)
{
    Value result = node->kind == PY_DICT ? collection_new_dict(scan) : collection_new(scan, true);
    PY_EACH (element, node)
        evaluate_element(scan, result.list, element);
    return result;
}

static Value evaluate_fstring(Scan *scan, PyNode *node)
{
    ArgsBuilder parts = {0};
    PY_EACH (part, node) {
        Value value = evaluate(scan, part->kind == PY_FIELD ? part->child : part);
        if (part->kind == PY_FIELD) {
            Value format = evaluate(scan, part->child->next);
            value = part->op && part->op != 's' ? fold_field(scan, value, false)
                                                : fold_formatted(scan, value, format);
        }
        call_add(scan, &parts, (Argument){value});
    }
    if (node->flags & PY_TEMPLATE)
        return effect_unseen_call(scan, &parts.args);
    return args_fold(scan, fold_concatenate, &parts.args);
}

static Value evaluate_subscript(Scan *scan, PyNode *node)
{
    Value owner = evaluate(scan, node->child), bounds[3];
    PyNode *index = node->child->next;
    if (index->kind != PY_SLICE) {
        Value key = evaluate(scan, index);
        walk_to(scan, node);
        return item_get(scan, owner, key);
    }
    Value *bound = bounds;
    PY_EACH (part, index)
        *bound++ = evaluate(scan, part);
    return item_slice(scan, owner, bounds);
}

static Value evaluate_unary(Scan *scan, PyNode *node)
{
    Value operand = (node->op == PY_OP_NOT ? evaluate_quietly : evaluate)(scan, node->child);
    if (node->op == PY_OP_SUB && operand.kind == VALUE_INTEGER && operand.integer != INT64_MIN)
        return value_integer(-operand.integer);
    return value_unknown(scan, IS_NUMBER);
}

static Value evaluate_binary(Scan *scan, PyNode *node)
{
    Value value = evaluate(scan, node->child);
    for (PyNode *operand = node->child->next; operand; operand = operand->next)
        value = evaluate_operator(scan, node->op, value, evaluate(scan, operand));
    return value;
}

static Value evaluate_boolean(Scan *scan, PyNode *node)
{
    Value earlier = ABSENT, last = evaluate(scan, node->child);
    Fork fork = fork_begin_branch(scan);
    for (PyNode *operand = node->child->next; operand; operand = operand->next) {
        /* `or` gives no None but its last, and what `and` gives early is empty. */
        if (node->op == PY_OP_OR)
            earlier = value_add(scan, earlier, value_without(scan, last, VALUE_NONE));
        else
            earlier = NONE_VALUE;
        last = evaluate(scan, operand);
    }
    fork_join_maybe(scan, &fork);
    return value_add(scan, earlier, last);
}

static Value evaluate_conditional(Scan *scan, PyNode *node)
{
    evaluate_quietly(scan, node->child->next);
    Fork fork = fork_begin_branch(scan);
    Value first = evaluate(scan, node->child);
    fork_end_arm(scan, &fork);
    Value second = evaluate(scan, py_child(node, 2));
    fork_end_arm(scan, &fork);
    fork_join(scan, &fork);
    return value_either(scan, first, second);
}

static Value evaluate_comparison(Scan *scan, PyNode *node)
{
    Value left = evaluate_quietly(scan, node->child);
    for (PyNode *operand = node->child->next; operand; operand = operand->next) {
        Value right = evaluate_quietly(scan, operand);
        if (library_is(right, scan->environ) && (node->op == PY_OP_IN || node->op == PY_OP_NOT_IN))
            environ_read(scan, left, ABSENT);
    }
    return value_unknown(scan, IS_NUMBER);
}

static Value evaluate_walrus(Scan *scan, PyNode *node)
{
    Value value = evaluate(scan, node->child->next);
    Frame *frame = scan->frame;
    while (frame->kind == FRAME_COMPREHENSION)
        frame = frame->outer;
    scope_store(scan, frame, scope_symbol(scan, node->child->name), value);
    return value;
}

static Value evaluate_yield(Scan *scan, PyNode *node)
{
    Value value = evaluate(scan, node->child);
    Activation *activation = scan->activation;
    if (activation) {
        if (!activation->yielded)
            activation->yielded = collection_new(scan, false).list;
        activation->yielded->folder =
            value_add(scan, activation->yielded->folder, scan->folder.value);
        collection_add(scan, activation->yielded,
                       node->kind == PY_YIELD ? value : collection_element(scan, value));
    }
    return value_unknown(scan, 0);
}

static Value evaluate_attribute(Scan *scan, PyNode *node);

/* Before a dot, a name is only the way to something else. */
static inline Value evaluate_reference(Scan *scan, PyNode *node)
{
    if (node->kind != PY_NAME)
        return evaluate_attribute(scan, node);
    Symbol *name = scope_symbol(scan, node->name);
    return scan->patches.len ? mock_load(scan, name) : scope_load(scan, scan->frame, name);
}

static OUT_OF_LINE Value evaluate_attribute(Scan *scan, PyNode *node)
{
    Symbol *name = scope_symbol(scan, node->name);
    PyNode *inner = node->child;
    scan->depth++;
    scan->fuel--;
    Value owner = inner->kind == PY_NAME || inner->kind == PY_ATTRIBUTE
                      ? evaluate_reference(scan, inner)
                      : evaluate(scan, inner);
    scan->depth--;
    walk_to(scan, node);
    return attribute_get(scan, owner, name);
}

static Value evaluate_used_call(Scan *scan, PyNode *node)
{
    return evaluate_call(scan, node, false);
}

static Value evaluate_await(Scan *scan, PyNode *node)
{
    return evaluate(scan, node->child);
}

static Value evaluate_parts(Scan *scan, PyNode *node)
{
    PY_EACH (part, node)
        effect_escape(scan, evaluate(scan, part));
    return value_unknown(scan, 0);
}

static Value (*const compounds[PY_KIND_COUNT])(Scan *scan, PyNode *node) = {
    [PY_SUBSCRIPT] = evaluate_subscript,
    [PY_CALL] = evaluate_used_call,
    [PY_FSTRING] = evaluate_fstring,
    [PY_TUPLE... PY_DICT] = evaluate_display,
    [PY_LIST_COMP... PY_DICT_COMP] = evaluate_comprehension,
    [PY_UNARY] = evaluate_unary,
    [PY_BINARY] = evaluate_binary,
    [PY_BOOLEAN] = evaluate_boolean,
    [PY_COMPARE] = evaluate_comparison,
    [PY_CONDITIONAL] = evaluate_conditional,
    [PY_LAMBDA] = function_define,
    [PY_WALRUS] = evaluate_walrus,
    [PY_AWAIT] = evaluate_await,
    [PY_YIELD... PY_YIELD_FROM] = evaluate_yield,
};

Value evaluate(Scan *scan, PyNode *node)
{
    scan->fuel--;
    Value value;
    if (node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) {
        value = evaluate_reference(scan, node);
        return value.kind == VALUE_LIBRARY ? effect_mention(scan, value, node) : value;
    }
    switch (node->kind) {
    case PY_EMPTY:
        return ABSENT;
    case PY_NONE:
        return NONE_VALUE;
    case PY_TRUE:
    case PY_FALSE:
        return value_integer(node->kind == PY_TRUE);
    case PY_INTEGER:
        return value_integer(node->integer);
    case PY_NUMBER:
        return value_unknown(scan, IS_NUMBER);
    case PY_STRING:
        return hole_view(node->text.data, node->text.size, 0);
    case PY_BYTES:
        return hole_from_bytes(scan, node->text);
    default:
        if (scan->fuel < 0 && !scan_can_go_on(scan))
            return value_unknown(scan, IS_LOST);
        scan->depth++;
        value = (compounds[node->kind] ? compounds[node->kind] : evaluate_parts)(scan, node);
        scan->depth--;
        return value;
    }
}

Value evaluate_quietly(Scan *scan, PyNode *node)
{
    bool quiet = scan->quiet;
    scan->quiet = true;
    Value value = evaluate(scan, node);
    scan->quiet = quiet;
    return value;
}
