#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/holder.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/walk.h"

#include <limits.h>

enum { MOST_GROWN = 8 };

static void unpack_exactly(Scan *scan, PyNode *targets, Values items, size_t count)
{
    size_t at = 0, spare = items.len + 1 - count;
    PY_EACH (target, targets) {
        if (target->kind != PY_STARRED) {
            walk_assign(scan, target, items.items[at++]);
            continue;
        }
        Value rest = collection_new(scan, true);
        for (scan->fuel -= (int64_t)spare; spare; spare--)
            collection_add(scan, rest.list, items.items[at++]);
        walk_assign(scan, target->child, rest);
    }
}

/* What stands at this place in a sequence of `count` items. */
static Value unpacked_at(Scan *scan, Value sequence, size_t index, size_t count)
{
    Value item = ABSENT;
    VALUE_EACH (one, sequence) {
        const Values *items = collection_exact(holder_as_tuple(scan, *one));
        if (items && items->len == count)
            item = value_add(scan, item, items->items[index]);
        else if (one->kind != VALUE_NONE)
            item = value_add(scan, item, value_another(scan, collection_element(scan, *one)));
    }
    return value_or_unknown(scan, item);
}

static void unpack(Scan *scan, PyNode *targets, Value value)
{
    size_t count = 0, stars = 0, index = 0;
    PY_EACH (target, targets) {
        count++;
        stars += target->kind == PY_STARRED;
    }
    value = holder_as_tuple(scan, value);
    const Values *items = collection_exact(value);
    if (items && stars == 1 && items->len + 1 >= count) {
        unpack_exactly(scan, targets, *items, count);
        return;
    }
    PY_EACH (target, targets) {
        Value item = unpacked_at(scan, value, index++, stars ? SIZE_MAX : count);
        if (target->kind == PY_STARRED)
            walk_assign(scan, target->child, collection_of_any(scan, item));
        else
            walk_assign(scan, target, item);
    }
}

void walk_assign(Scan *scan, PyNode *target, Value value)
{
    if (target->kind == PY_NAME) {
        if (value.kind == VALUE_FUNCTION)
            function_note_name(scan, value.function, target->name->text);
        if (value.kind == VALUE_LIST && value.list->live && scan->frame == scan->module)
            for (size_t i = 0; i < value.list->items.len; i++, scan->fuel--)
                if (value.list->items.items[i].kind == VALUE_FUNCTION)
                    function_note_name(scan, value.list->items.items[i].function,
                                       target->name->text);
        scope_store(scan, scan->frame, scope_symbol(scan, target->name), value);
    } else if (target->kind == PY_ATTRIBUTE) {
        attribute_set(scan, evaluate(scan, target->child), scope_symbol(scan, target->name), value);
    } else if (target->kind == PY_SUBSCRIPT) {
        Value owner = evaluate(scan, target->child), key = evaluate(scan, target->child->next);
        bool slice = target->child->next->kind == PY_SLICE;
        item_set(scan, owner, key, slice ? collection_element(scan, value) : value);
    } else if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        unpack(scan, target, value);
    }
}

static void assign_all(Scan *scan, PyNode *node)
{
    PyNode *last = node->child;
    while (last->next)
        last = last->next;
    Value value = evaluate(scan, last);
    for (PyNode *target = node->child; target != last; target = target->next)
        walk_assign(scan, target, value);
}

static Value augmented(Scan *scan, PyOp op, Value before, Value operand)
{
    if (before.kind == VALUE_LIST && (op == PY_OP_ADD || op == PY_OP_BIT_OR)) {
        CallArgs args = {&(Argument){operand}, 1, .self = before, .name = "update"};
        collection_call_method(scan, &args);
        return before;
    }
    /* Text that grows and grows is a document, and following it would take quadratic time. */
    if (before.kind == VALUE_TEXT && before.size > PATH_MAX)
        return value_unknown(scan, IS_LOST);
    if (value_count(before) > MOST_GROWN && value_may_be(before, VALUE_TEXT) &&
        !value_is_live(before))
        return value_unknown(scan, (value_taint(before) | value_taint(operand)) & IS_MADE);
    return evaluate_operator(scan, op, before, operand);
}

/* The target's parts are worked out once, since they may hold calls. */
static void assign_augmented(Scan *scan, PyNode *node)
{
    PyNode *target = node->child, *operand = target->next;
    if (target->kind == PY_NAME) {
        Value before = evaluate(scan, target);
        walk_assign(scan, target, augmented(scan, node->op, before, evaluate(scan, operand)));
        return;
    }
    Value owner = evaluate(scan, target->child);
    if (target->kind == PY_ATTRIBUTE) {
        Symbol *name = scope_symbol(scan, target->name);
        Value before = attribute_get(scan, owner, name);
        attribute_set(scan, owner, name,
                      augmented(scan, node->op, before, evaluate(scan, operand)));
    } else {
        Value key = evaluate(scan, target->child->next), before = item_get(scan, owner, key);
        item_set(scan, owner, key, augmented(scan, node->op, before, evaluate(scan, operand)));
    }
}

static void assign_annotated(Scan *scan, PyNode *node)
{
    PyNode *target = node->child;
    Value value = evaluate(scan, target->next->next);
    evaluate_quietly(scan, target->next);
    if (value.kind != VALUE_ABSENT)
        walk_assign(scan, target, value);
    else if (target->kind != PY_NAME)
        evaluate(scan, target);
    if (target->kind == PY_NAME && scan->frame->kind == FRAME_CLASS)
        VEC_PUSH(&scan->arena, &scan->frame->class->fields, scope_symbol(scan, target->name));
}

static void delete_all(Scan *scan, PyNode *targets)
{
    PY_EACH (target, targets) {
        if (target->kind == PY_NAME) {
            walk_assign(scan, target, ABSENT);
        } else if (target->kind == PY_ATTRIBUTE) {
            evaluate(scan, target->child);
        } else if (target->kind == PY_SUBSCRIPT) {
            Value owner = evaluate(scan, target->child);
            evaluate(scan, target->child->next);
            VALUE_EACH (one, owner)
                if (one->kind == VALUE_LIST)
                    one->list->exact = one->list->head = false;
        } else {
            delete_all(scan, target);
        }
    }
}

static void walk_expression(Scan *scan, PyNode *node)
{
    if (node->child->kind == PY_CALL)
        evaluate_call(scan, node->child, true);
    else
        evaluate(scan, node->child);
}

static void walk_type_alias(Scan *scan, PyNode *node)
{
    evaluate_quietly(scan, py_child(node, 1));
    walk_assign(scan, node->child, evaluate_quietly(scan, py_child(node, 2)));
}

static void walk_jump(Scan *scan, PyNode *node)
{
    Fork *towards = node->kind == PY_BREAK ? scan->loop.breaks : scan->loop.continues;
    if (towards)
        fork_leave(scan, towards);
    scan->dead = true;
}

static void walk_return(Scan *scan, PyNode *node)
{
    Value value = node->child->kind == PY_EMPTY ? NONE_VALUE : evaluate(scan, node->child);
    Activation *activation = scan->activation;
    if (activation) {
        activation->returned = value_add(scan, activation->returned, own_mark(scan, value));
        fork_leave(scan, &activation->exits);
    }
    scan->dead = true;
}

static void walk_raise(Scan *scan, PyNode *node)
{
    PY_EACH (part, node)
        effect_shown(scan, evaluate(scan, part));
    scan->dead |= node->kind == PY_RAISE;
}

static void walk_declaration(Scan *scan, PyNode *node)
{
    PY_EACH (name, node)
        scope_declare(scan, scope_symbol(scan, name->name), node->kind == PY_GLOBAL);
}

static void (*const statements[PY_KIND_COUNT])(Scan *scan, PyNode *node) = {
    [PY_EXPRESSION] = walk_expression,
    [PY_ASSIGN] = assign_all,
    [PY_AUG_ASSIGN] = assign_augmented,
    [PY_ANN_ASSIGN] = assign_annotated,
    [PY_TYPE_ALIAS] = walk_type_alias,
    [PY_DELETE] = delete_all,
    [PY_BREAK] = walk_jump,
    [PY_CONTINUE] = walk_jump,
    [PY_RETURN] = walk_return,
    [PY_RAISE] = walk_raise,
    [PY_ASSERT] = walk_raise,
    [PY_GLOBAL] = walk_declaration,
    [PY_NONLOCAL] = walk_declaration,
    [PY_IMPORT] = walk_import,
    [PY_IMPORT_FROM] = walk_import_from,
    [PY_IF] = walk_if,
    [PY_WHILE] = walk_while,
    [PY_FOR] = walk_for,
    [PY_WITH] = walk_with,
    [PY_TRY] = walk_try,
    [PY_MATCH] = walk_match,
    [PY_FUNCTION] = definition_walk,
    [PY_CLASS] = definition_walk,
    [PY_NOTEBOOK] = dynamic_notebook_line,
};

void walk_block(Scan *scan, PyNode *block)
{
    scan->depth++;
    PY_EACH (statement, block) {
        walk_to(scan, statement);
        scan->fuel--;
        if (!scan_can_go_on(scan))
            break;
        if (statements[statement->kind])
            statements[statement->kind](scan, statement);
        else if (statement->child) /* the block below an unreadable statement */
            walk_block(scan, statement->child);
    }
    scan->depth--;
}
