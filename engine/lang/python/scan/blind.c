/* Reads each function that the program never calls, or that other code may call too. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"

enum { MOST_BLIND_RUNS = 5 };

/* Callers go before what they call, and constructors before other methods, as far as one can tell
 * without reading them. */
typedef enum { TURN_FUNCTION, TURN_CONSTRUCTOR, TURN_METHOD, TURN_COUNT } Turn;

/* The first of each pair has always run before the second, and a set-up before each test. */
static const char *const preludes[][2] = {
    {"setUpClass", "tearDownClass"}, {"setup_class", "teardown_class"},   {"setUp", "tearDown"},
    {"asyncSetUp", "asyncTearDown"}, {"setup_method", "teardown_method"}, {"__enter__", "__exit__"},
    {"__aenter__", "__aexit__"},
};

bool blind_run_needed(const Function *function)
{
    return !function->called || function->escaped ||
           (function->attribute && function->attribute->used_blindly);
}

/* The calls that the scan saw are not the only ones. What a function keeps of its arguments or
 * gives back may be used elsewhere, even by one that takes none. */
static bool has_other_callers(const Scan *scan, const Function *function)
{
    const FunctionDef *def = function->def;
    if (!function->is_public || !def->param_count)
        return function->is_public && def->has_effects && scan->callers_store && !def->is_main;
    return def->has_effects || (function->has_example && (function->stores || function->gives));
}

static Turn turn_of(const Function *function, const Symbol *constructor)
{
    if (!function->class)
        return TURN_FUNCTION;
    return function->attribute == constructor ? TURN_CONSTRUCTOR : TURN_METHOD;
}

static void run_prelude(Scan *scan, Value any, const char *name)
{
    bool is_test = text_starts(name, "test");
    for (size_t i = 0; i < ARRAY_LEN(preludes); i++)
        if (is_test ? preludes[i][0][0] != '_' : text_equal(name, preludes[i][1]))
            object_call_special(scan, any, preludes[i][0], NO_ARGS);
}

static void run(Scan *scan, Function *function)
{
    size_t trail = scan->trail.len;
    scan->region = scan->run = function->last_run = ++scan->clock;
    scan->root = function;
    scan->dead = false;
    scan->first_patch = scan->patches.len;
    function->stale = STALE_NOT;
    function->def->was_blind = true;
    function->blind_runs++;
    scan->callers_store |= function->has_example && function->stores && function->def->param_count;

    CallArgs args = {.rest = value_unknown(scan, IS_CALLERS)};
    if (function->class) {
        Value any = {.kind = VALUE_OBJECT, .object = &function->class->any};
        if (function->binding != BINDS_NOTHING)
            args.self = function->binding == BINDS_CLASS ? class_value(function->class) : any;
        run_prelude(scan, any, function->attribute->text.data);
    }
    Value result = function_follow(scan, function, &args, true);
    scan->line = function->def->line;
    effect_shown(scan, result);

    fork_undo(scan, trail);
    scan->root = NULL;
    scan->run = 0;
}

static bool is_due(Scan *scan, const Function *function)
{
    if ((function->blind_runs && !function->stale) || function->blind_runs == MOST_BLIND_RUNS ||
        !(blind_run_needed(function) || has_other_callers(scan, function)))
        return false;
    /* Come what may, each definition is read blindly once, and each function that can do something.
     */
    const FunctionDef *def = function->def;
    bool must = !def->was_blind || (def->has_effects && !function->blind_runs) ||
                function->stale == STALE_LIBRARY;
    return (must || budget_allows_rereading(scan, def) ||
            (def->has_effects && function->blind_runs == 1)) &&
           scan_can_go_on(scan);
}

static void run_due(Scan *scan)
{
    const Symbol *constructor = scope_named(scan, "__init__");
    for (bool any = true; any;) {
        any = false;
        for (Turn turn = 0; turn < TURN_COUNT; turn++) {
            scan->fuel -= (int64_t)scan->functions.len / 8;
            for (size_t i = scan->functions.len; i--;) {
                Function *function = scan->functions.items[i];
                if (is_due(scan, function) && turn_of(function, constructor) == turn) {
                    run(scan, function);
                    any = true;
                }
            }
        }
    }
}

/* A list does not know who has read it, so what examples showed is read again once callers may have
 * added to one. */
void blind_run_all(Scan *scan)
{
    bool stored = scan->callers_store;
    run_due(scan);
    if (stored == scan->callers_store)
        return;
    VEC_EACH (function, &scan->functions)
        if ((*function)->has_example && (*function)->def->has_effects && !(*function)->stale)
            (*function)->stale = STALE_VALUE;
    run_due(scan);
}
