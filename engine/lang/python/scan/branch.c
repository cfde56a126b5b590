/* Statements whose ways part and meet again: if, try, with and match. */
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/library.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/walk.h"

static bool is_main_guard(const PyNode *test)
{
    const PyNode *left = test->child;
    return test->kind == PY_COMPARE && test->op == PY_OP_EQ && left->kind == PY_NAME &&
           text_equal(left->name->text, "__name__") && left->next->kind == PY_STRING &&
           !left->next->next && bytes_equal(left->next->text, bytes_of("__main__"));
}

void walk_if(Scan *scan, PyNode *node)
{
    PyNode *part = node->child;
    if (is_main_guard(part) && !part->next->next) {
        walk_block(scan, part->next);
        return;
    }
    evaluate_quietly(scan, part);
    Fork fork = fork_begin_branch(scan);
    for (; part && part->next; part = part->next->next) {
        if (part != node->child)
            evaluate_quietly(scan, part);
        size_t tested = scan->trail.len;
        walk_block(scan, part->next);
        fork_end_arm_at(scan, &fork, tested);
    }
    if (part)
        walk_block(scan, part);
    fork_end_arm(scan, &fork);
    fork_join(scan, &fork);
}

/* Code that an exception may cut short at any point. */
typedef struct {
    Fork fork;
    size_t history;
    SlotChanges files;
} TriedBlock;

static TriedBlock attempt_body(Scan *scan, PyNode *body)
{
    TriedBlock attempt = {fork_begin_branch(scan), scan->history.len};
    scan->trying++;
    walk_block(scan, body);
    attempt.files = own_files_since(scan, attempt.fork.trail);
    return attempt;
}

/* A file that the body overwrites is its own either way. A folder is not: making it fails just when
 * it was there before. */
static void assume_failure(Scan *scan, const TriedBlock *attempt, bool surely)
{
    fork_widen(scan, attempt->history);
    own_assume(scan, &attempt->files, surely);
}

static void attempt_end(Scan *scan, TriedBlock *attempt)
{
    if (!--scan->trying)
        scan->history.len = 0;
    fork_join(scan, &attempt->fork);
}

void walk_try(Scan *scan, PyNode *node)
{
    PyNode *otherwise = node->child->next;
    while (otherwise->kind == PY_HANDLER)
        otherwise = otherwise->next;
    TriedBlock attempt = attempt_body(scan, node->child);
    walk_block(scan, otherwise);
    fork_end_arm(scan, &attempt.fork);
    for (PyNode *handler = node->child->next; handler != otherwise; handler = handler->next) {
        if (!scan_can_go_on(scan))
            break;
        assume_failure(scan, &attempt, true);
        evaluate_quietly(scan, handler->child);
        walk_assign(scan, handler->child->next, value_unknown(scan, 0));
        walk_block(scan, py_child(handler, 2));
        fork_end_arm(scan, &attempt.fork);
    }
    PyNode *last = otherwise->next;
    bool again = false;
    if (last->child) { /* read as after a failure, and again below if it changes anything */
        assume_failure(scan, &attempt, false);
        size_t trail = scan->trail.len;
        walk_block(scan, last);
        again = scan->trail.len > trail;
        scan->dead = true;
        fork_end_arm(scan, &attempt.fork);
    }
    attempt_end(scan, &attempt);
    if (again && scan_can_repeat(scan, 2)) {
        scan->repeats *= 2;
        walk_block(scan, last);
        scan->repeats /= 2;
    }
}

static void walk_suppressed(Scan *scan, PyNode *body)
{
    TriedBlock attempt = attempt_body(scan, body);
    fork_end_arm(scan, &attempt.fork);
    assume_failure(scan, &attempt, false);
    fork_end_arm(scan, &attempt.fork);
    attempt_end(scan, &attempt);
}

static Value enter(Scan *scan, Value manager, bool async)
{
    if (mock_enter(scan, manager))
        return value_unknown(scan, 0);
    Value entered = ABSENT;
    VALUE_EACH (one, manager) {
        Value given = *one;
        if (one->kind == VALUE_LIST)
            given = function_enter_generator(scan, *one);
        else if (one->kind == VALUE_OBJECT)
            given = object_call_special(scan, *one, async ? "__aenter__" : "__enter__", NO_ARGS);
        entered = value_add(scan, entered, given.kind == VALUE_ABSENT ? *one : given);
    }
    return entered;
}

Value call_enter(Scan *scan, const CallArgs *args)
{
    return enter(scan, args_at(args, 0), false);
}

void walk_with(Scan *scan, PyNode *node)
{
    bool async = node->flags & PY_ASYNC, suppresses = false;
    Value folder = scan->folder.value, patched = scan->patched.value;
    size_t patches = scan->patches.len;
    Values objects = {0};
    PyNode *item = node->child;
    for (; item->next; item = item->next) {
        Value manager = evaluate(scan, item->child);
        suppresses |= manager.kind == VALUE_LIBRARY &&
                      text_equal(manager.library->name, "contextlib.suppress()");
        if (manager.kind == VALUE_OBJECT)
            VEC_PUSH(&scan->arena, &objects, manager);
        walk_assign(scan, item->child->next, enter(scan, manager, async));
    }
    bool moved = !value_same(folder, scan->folder.value);
    (suppresses ? walk_suppressed : walk_block)(scan, item);
    mock_leave(scan, patches, patched);
    VEC_EACH (object, &objects)
        object_call_special(scan, *object, async ? "__aexit__" : "__exit__",
                            &(CallArgs){.rest = value_unknown(scan, 0)});
    if (moved)
        scope_write(scan, &scan->folder, folder);
}

static void bind_pattern(Scan *scan, PyNode *pattern, Value subject)
{
    if (pattern->kind == PY_NAME && pattern->flags & PY_STORE) {
        walk_assign(scan, pattern, subject);
    } else if (pattern->kind == PY_STARRED || pattern->kind == PY_DOUBLE_STARRED) {
        bind_pattern(scan, pattern->child, subject);
    } else if (pattern->kind == PY_KEYWORD) {
        bind_pattern(scan, pattern->child,
                     attribute_get(scan, subject, scope_symbol(scan, pattern->name)));
    } else if (pattern->kind == PY_PAIR) {
        bind_pattern(scan, pattern->child->next,
                     item_get(scan, subject, evaluate_quietly(scan, pattern->child)));
    } else if (pattern->kind >= PY_MATCH_SEQUENCE) {
        PY_EACH (part, pattern) {
            Value inner = subject;
            if (pattern->kind == PY_MATCH_SEQUENCE && part->kind != PY_STARRED)
                inner = value_another(scan, collection_element(scan, subject));
            else if (pattern->kind == PY_MATCH_CLASS && part->kind != PY_KEYWORD)
                inner = value_either(scan, subject, value_derived(scan, subject));
            bind_pattern(scan, part, inner);
        }
    }
}

void walk_match(Scan *scan, PyNode *node)
{
    Value subject = evaluate(scan, node->child);
    Fork fork = fork_begin_branch(scan);
    for (PyNode *arm = node->child->next; arm; arm = arm->next) {
        walk_to(scan, arm->child);
        bind_pattern(scan, arm->child, subject);
        evaluate(scan, arm->child->next);
        walk_block(scan, py_child(arm, 2));
        fork_end_arm(scan, &fork);
    }
    fork.arms++;
    fork_join(scan, &fork);
}
