/* Loops and comprehensions. One over known items is followed item by item while that can matter.
 * Any other is read again until its variables hold all that they can. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/walk.h"

enum { MOST_PASSES = 4, FEW_ITEMS = 16, MOST_REPEATS = 2000 };

typedef struct {
    PyNode *target, *test; /* one of them is NULL */
    PyNode *body;
} Loop;

bool scan_can_repeat(const Scan *scan, size_t times)
{
    return scan->repeats * times <= MOST_REPEATS && scan_has_fuel(scan);
}

static uint32_t birth_of(Value value)
{
    uint32_t born = value.kind == VALUE_TEXT ? hole_youngest(hole_bytes(value)) : value.id;
    return born && value.kind != VALUE_LIBRARY ? born : UINT32_MAX;
}

/* Leaves the fork for the caller to join. */
static void pass(Scan *scan, const Loop *loop, Fork *fork, Value item)
{
    scan->loop.continues = fork;
    if (loop->target)
        walk_assign(scan, loop->target, item);
    walk_block(scan, loop->body);
    if (loop->test)
        evaluate_quietly(scan, loop->test);
    fork_end_arm(scan, fork);
}

static void repeat(Scan *scan, const Loop *loop, Value iterable)
{
    size_t repeats = scan->repeats;
    for (size_t count = 1;; count++) {
        uint32_t effects = scan->effects, epoch = scan->epoch;
        Value item = loop->target ? collection_element(scan, iterable) : ABSENT;
        Fork fork = fork_begin_branch(scan);
        pass(scan, loop, &fork, item);
        /* What holds of the item after every pass holds for the next loop over the same items. */
        if (fork.arms == 1 && !scan->loop.breaks->arms)
            fork.keep_facts_from = birth_of(item);
        fork.widens = count > 1 ? WIDEN_ALL : WIDEN_NUMBERS;
        fork.arms++;
        fork_join(scan, &fork);

        bool changed = fork.grew || epoch != scan->epoch;
        bool again = fork.grew_library ||
                     (count == 1 && fork.grew_notable && repeats <= FEW_ITEMS) ||
                     (changed && effects != scan->effects && count < MOST_PASSES - 1);
        if (!again || count == MOST_PASSES)
            break;
        if (!scan_can_repeat(scan, 2)) {
            if (effects != scan->effects)
                effect_unscanned(scan, "Loops are nested deeper than the scan follows.");
            break;
        }
        scan->repeats = repeats * 2;
    }
    scan->repeats = repeats;
}

/* Gives whether it went through every item. */
static bool unroll(Scan *scan, const Loop *loop, Value iterable)
{
    const Values *items = collection_exact(iterable);
    if (!items || !items->len || !scan_can_repeat(scan, items->len))
        return false;
    size_t len = items->len, done = 0;
    bool always = iterable.list->live || (iterable.list->notable && len <= FEW_ITEMS);
    scan->repeats *= len;
    for (bool matters = true; done < len && matters; done++) {
        uint32_t effects = scan->effects;
        Fork fork = fork_begin_branch(scan);
        pass(scan, loop, &fork, items->items[done]);
        fork_join(scan, &fork);
        matters = (always || effects != scan->effects) && scan_has_fuel(scan);
    }
    scan->repeats /= len;
    return done == len && collection_exact(iterable) && items->len == len;
}

static void walk_loop(Scan *scan, const Loop *loop, Value iterable)
{
    LoopExits outer = scan->loop;
    Fork breaks = fork_begin(scan);
    scan->loop.breaks = &breaks;
    if (!unroll(scan, loop, iterable))
        repeat(scan, loop, iterable);
    scan->loop = outer;
    scan->dead |= loop->test && loop->test->kind == PY_TRUE && breaks.arms;
    walk_block(scan, loop->body->next);
    fork_end_arm(scan, &breaks);
    fork_join(scan, &breaks);
}

void walk_for(Scan *scan, PyNode *node)
{
    walk_loop(scan, &(Loop){node->child, NULL, node->child->next->next},
              evaluate(scan, node->child->next));
}

void walk_while(Scan *scan, PyNode *node)
{
    evaluate_quietly(scan, node->child);
    walk_loop(scan, &(Loop){NULL, node->child, node->child->next}, ABSENT);
}

static void run_clause(Scan *scan, List *result, PyNode *element, PyNode *clause, Value iterable);

/* A clause takes a level of the stack, though clauses are siblings in the tree. */
static void run_item(Scan *scan, List *result, PyNode *element, PyNode *clause, Value item)
{
    walk_assign(scan, clause->child, item);
    for (PyNode *test = py_child(clause, 2); test; test = test->next)
        evaluate_quietly(scan, test);
    if (!clause->next)
        evaluate_element(scan, result, element);
    else if (scan->depth > DEEPEST_FOLLOWED)
        effect_unscanned(scan, "A comprehension has more clauses than the scan follows.");
    else
        run_clause(scan, result, element, clause->next, evaluate(scan, clause->next->child->next));
}

static void run_clause(Scan *scan, List *result, PyNode *element, PyNode *clause, Value iterable)
{
    const Values *items = collection_exact(iterable);
    size_t len = items && (iterable.list->notable || items->len <= FEW_ITEMS) ? items->len : 0;
    bool each = len && scan_can_repeat(scan, len), sure = each && !py_child(clause, 2);
    Fork fork = sure ? fork_begin(scan) : fork_begin_branch(scan);
    scan->depth++;
    if (each) {
        scan->repeats *= len;
        for (size_t i = 0; i < len && scan_can_go_on(scan); i++)
            run_item(scan, result, element, clause, items->items[i]);
        scan->repeats /= len;
    } else {
        run_item(scan, result, element, clause, collection_element(scan, iterable));
    }
    scan->depth--;
    fork_end_arm(scan, &fork);
    fork.arms += !sure;
    fork_join(scan, &fork);
}

Value evaluate_comprehension(Scan *scan, PyNode *node)
{
    PyNode *clause = node->child->next;
    Value iterable = evaluate(scan, clause->child->next);
    Value result = node->kind == PY_DICT_COMP ? collection_new_dict(scan)
                                              : collection_new(scan, node->kind != PY_SET_COMP);
    Frame *outer = scan->frame;
    size_t first_patch = scan->first_patch;
    if (node->kind == PY_GENERATOR && node != scan->argument) /* it runs later */
        scan->first_patch = scan->patches.len;
    scan->frame = scope_new_frame(scan, FRAME_COMPREHENSION, outer);
    scan->frame->names.finished = true;
    run_clause(scan, result.list, node->child, clause, iterable);
    scan->frame = outer;
    scan->first_patch = first_patch;
    return result;
}
