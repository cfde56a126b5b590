#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"

static bool is_sealed(Value value)
{
    return value_is_number(value) || value.flags & IS_SEALED;
}

static bool is_client(Value value)
{
    return value.kind == VALUE_LIBRARY && value.library->in_client;
}

static Value on_integers(Scan *scan, PyOp op, int64_t left, int64_t right)
{
    int64_t result = left | right;
    bool known = op == PY_OP_BIT_OR ||
                 (op == PY_OP_ADD && !__builtin_add_overflow(left, right, &result)) ||
                 (op == PY_OP_SUB && !__builtin_sub_overflow(left, right, &result)) ||
                 (op == PY_OP_MUL && !__builtin_mul_overflow(left, right, &result));
    return known ? value_integer(result) : value_unknown(scan, IS_NUMBER);
}

static Value on_lists(Scan *scan, PyOp op, const CallArgs *both, bool dict)
{
    Value result = dict ? collection_new_dict(scan) : collection_new(scan, op == PY_OP_ADD);
    VEC_EACH (operand, both)
        if (op != PY_OP_MUL || operand->value.kind == VALUE_LIST)
            (dict ? collection_put_all : collection_add_all)(scan, result.list, operand->value);
    return result;
}

/* "../" * 5 can be a path, and a long rule of dashes cannot matter. */
static Value repeated(Scan *scan, Value text, Value count)
{
    enum { MOST_TIMES = 32, LONGEST = 64 };
    if (count.kind != VALUE_INTEGER || count.integer > MOST_TIMES || text.size > LONGEST)
        return value_derived(scan, text);
    AUTO_BUF Buf out = {0};
    for (int64_t i = 0; i < count.integer; i++)
        hole_add_value(scan, &out, text);
    return hole_finish(scan, &out, 0);
}

static Value operate(Scan *scan, const CallArgs *args)
{
    Value left = args->items[0].value, right = args->items[1].value;
    PyOp op = (PyOp)args->self.integer;
    bool text = left.kind == VALUE_TEXT || right.kind == VALUE_TEXT;
    if (left.kind == VALUE_INTEGER && right.kind == VALUE_INTEGER)
        return on_integers(scan, op, left.integer, right.integer);
    if (op == PY_OP_MOD && left.kind == VALUE_TEXT)
        return fold_percent(scan, left, right);
    if (left.kind == VALUE_NONE || right.kind == VALUE_NONE)
        return ABSENT;
    if (left.kind == VALUE_OBJECT && right.kind == VALUE_TEXT &&
        (op == PY_OP_ADD || op == PY_OP_DIV)) {
        Value result = object_call_special(scan, left, op == PY_OP_ADD ? "__add__" : "__truediv__",
                                           &(CallArgs){args->items + 1, 1});
        if (result.kind != VALUE_ABSENT)
            return result;
    }
    if (op == PY_OP_BIT_OR &&
        (is_client(left) || is_client(right))) /* a chain with a model in it */
        return is_client(left) ? left : right;
    if (left.kind == VALUE_LIST || right.kind == VALUE_LIST)
        return on_lists(scan, op, args, (left.kind == VALUE_LIST ? left : right).list->is_dict);
    if (text && op == PY_OP_ADD)
        return fold_concatenate(scan, args);
    if (text && op == PY_OP_DIV)
        return fold_path(scan, &(CallArgs){args->items, 2});
    if (text && op == PY_OP_MUL)
        return left.kind == VALUE_TEXT ? repeated(scan, left, right) : repeated(scan, right, left);
    return effect_unseen_call(scan, args);
}

Value evaluate_operator(Scan *scan, PyOp op, Value left, Value right)
{
    if (left.kind == VALUE_INTEGER && right.kind == VALUE_INTEGER)
        return on_integers(scan, op, left.integer, right.integer);
    if (left.kind < VALUE_TEXT && right.kind < VALUE_TEXT)
        return value_unknown(scan, value_is_number(left) && value_is_number(right)
                                       ? IS_NUMBER
                                       : ((left.flags | right.flags) & IS_TAINT) |
                                             (is_sealed(left) && is_sealed(right) ? IS_SEALED : 0));
    if (!scan_can_go_on(scan))
        return value_unknown(scan, IS_LOST);
    Argument operands[] = {{left}, {right}};
    return args_fold(scan, operate, &(CallArgs){operands, 2, .self = value_integer(op)});
}
