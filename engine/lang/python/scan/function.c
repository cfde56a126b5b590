/* Follows calls into the snippet's functions. */
#include "engine/lang/python/scan/function.h"

#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/walk.h"

static Value run_body(Scan *scan, Function *function, const CallArgs *args, bool blind)
{
    const FunctionDef *def = function->def;
    Frame *frame = scan->frame = scope_new_frame(scan, FRAME_FUNCTION, function->frame);
    frame->class = function->class;
    Activation activation = {fork_begin(scan), .born = ++scan->clock};
    activation.exits.ignored = &frame->names;
    scan->activation = &activation;
    function_bind(scan, function, args, blind);
    if (def->body->kind != PY_BLOCK) {
        activation.returned = evaluate(scan, def->body);
    } else {
        walk_block(scan, def->body);
        if (!scan->dead)
            activation.returned = value_add(scan, activation.returned, NONE_VALUE);
    }
    fork_end_arm(scan, &activation.exits);
    frame->names.finished = true;
    /* An abstract method only raises, and its callers go on all the same. */
    activation.exits.arms += !activation.exits.arms;
    fork_join(scan, &activation.exits);
    scan->activation = NULL;
    function->def->yields |= activation.yielded != NULL;
    if (activation.yielded)
        return (Value){.kind = VALUE_LIST, .list = activation.yielded};
    return value_or_unknown(scan, activation.returned);
}

static bool has_yield(const PyNode *node)
{
    if (node->kind == PY_YIELD || node->kind == PY_YIELD_FROM)
        return true;
    PY_EACH (child, node)
        if (child->kind != PY_FUNCTION && has_yield(child))
            return true;
    return false;
}

/* A patch at the call does not hold for a public function, which has other callers too, nor for a
 * body that runs later. */
static size_t first_patch_for(const Scan *scan, const Function *function, bool blind)
{
    const FunctionDef *def = function->def;
    if (blind || scan->first_patch == scan->patches.len)
        return scan->first_patch;
    return function->is_public || def->is_async || has_yield(def->body) ? scan->patches.len
                                                                        : scan->first_patch;
}

Value function_follow(Scan *scan, Function *function, const CallArgs *args, bool blind)
{
    FunctionDef *def = function->def;
    Walker walker = scan->walker;
    uint32_t effects = scan->effects, stores = scan->stores;
    int64_t fuel = scan->fuel;
    bool is_example = def->is_test || def->is_main || !def->param_count;
    function->live_epoch = scan->live_epoch;
    scan->walker = (Walker){.line = def->line,
                            .pinned_line = def->pinned_line,
                            .repeats = 1,
                            .first_patch = first_patch_for(scan, function, blind),
                            .deferred = walker.deferred,
                            .in_fixture = function->is_fixture && function != scan->root,
                            .in_use = walker.in_use || !is_example,
                            .calls = walker.calls + 1,
                            .evals = walker.evals};
    function->active++;
    size_t patches = scan->patches.len;
    Value patched = scan->patched.value;
    bool decorated = function->patchers.len && !has_yield(def->body);
    for (size_t i = 0; decorated && i < function->patchers.len; i++, scan->fuel--)
        mock_enter(scan, function->patchers.items[i]);
    Value result = run_body(scan, function, args, blind);
    if (decorated || (def->yields && !function->is_fixture))
        mock_leave(scan, patches, patched);
    function->active--;
    def->spent += fuel - scan->fuel - scan->spent_in_calls;
    scan->walker = walker;
    scan->spent_in_calls += fuel - scan->fuel;

    def->was_read = true;
    def->has_effects |= effects != scan->effects;
    function->stores |= stores != scan->stores;
    budget_note_run(scan, function, args, result);
    return result;
}

static Value unfollowed_result(Scan *scan, const Function *function, const CallArgs *args)
{
    Value result =
        (function->active ? value_derived_from_args : origin_mixed_from_args)(scan, args);
    result.flags |= function->gives_made ? IS_MADE : 0;
    return result;
}

/* A blind run stands in for the call, and knows nothing of its arguments. */
static Value leave_unfollowed(Scan *scan, Function *function, const CallArgs *args)
{
    function_escape(scan, function);
    for (size_t i = 0; i < args->len; i++) {
        VALUE_EACH (one, args->items[i].value) {
            if (one->kind == VALUE_LIST)
                collection_blur(scan, one->list);
            if (one->kind == VALUE_FUNCTION || !function->active)
                effect_escape(scan, *one);
        }
    }
    return value_add(scan, unfollowed_result(scan, function, args), function->libraries_given);
}

/* A default is what the next caller gets, though this one passed something else. */
static void try_defaults(Scan *scan, Function *function, CallArgs args)
{
    function->def->tried_defaults = true;
    if (!function_use_defaults(scan, function, &args))
        return;
    Fork fork = fork_begin_branch(scan);
    function_follow(scan, function, &args, false);
    scan->dead = true;
    fork_join_maybe(scan, &fork);
}

Value function_call(Scan *scan, Function *function, const CallArgs *args)
{
    function->called = true;
    function->has_example |= !scan->in_use;
    /* An example at the top level shows it off, whatever its name. */
    function->is_public |= !scan->calls && function->def->body->kind == PY_BLOCK &&
                           (function->frame == scan->module || function->class);
    if (function == scan->root)
        function_escape(scan, function);
    Worth worth = budget_for_call(scan, function, args);
    if (worth == WORTH_NOTHING)
        return unfollowed_result(scan, function, args);
    if (worth == WORTH_TOO_MUCH)
        effect_unscanned(scan, "There are more calls than the scan follows.");
    if (worth != WORTH_FOLLOWING)
        return leave_unfollowed(scan, function, args);
    Value result = function_follow(scan, function, args, false);
    /* No blind run stands in for the other callers of one that takes nothing. */
    if (result.kind == VALUE_FUNCTION && !function->def->param_count)
        result.function->is_public |= function->is_public;
    if (function->def->has_effects && !function->def->tried_defaults)
        try_defaults(scan, function, *args);
    return result;
}

Value function_enter_generator(Scan *scan, Value yielded)
{
    if (yielded.kind == VALUE_LIST && yielded.list->folder.kind != VALUE_ABSENT)
        scope_write(scan, &scan->folder, yielded.list->folder);
    return collection_element(scan, yielded);
}

void function_escape(Scan *scan, Function *function)
{
    function->escaped = true;
    if (function->escaped_at > scan->clock)
        function->escaped_at = scan->clock;
}
