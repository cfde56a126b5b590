/* Collects a call's arguments, and hands the call to whatever is called. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/holder.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/package.h"
#include "engine/lang/python/scan/walk.h"

void call_spread(Scan *scan, ArgsBuilder *builder, Value iterable)
{
    const Values *items = collection_exact(holder_as_tuple(scan, iterable));
    if (items && items->len <= MOST_SPREAD) {
        VEC_EACH (item, items)
            call_add(scan, builder, (Argument){*item});
    } else if (iterable.kind != VALUE_ABSENT) {
        builder->uncounted = true;
        call_add(scan, builder, (Argument){collection_element(scan, iterable)});
    }
}

void call_spread_keywords(Scan *scan, ArgsBuilder *builder, Value mapping)
{
    CallArgs *args = &builder->args;
    const Values *keys = collection_exact(mapping);
    if (keys && mapping.list->is_dict && keys->len <= MOST_SPREAD) {
        for (size_t i = keys->len; i--;) { /* the last of equal keys counts */
            const char *keyword = hole_known(scan, keys->items[i]);
            if (keyword)
                call_add(scan, builder, (Argument){mapping.list->items.items[i], keyword});
        }
        return;
    }
    VALUE_EACH (one, mapping) {
        if (one->kind == VALUE_LIST) {
            args->rest = value_add(scan, args->rest, collection_any_item(scan, one->list));
        } else if (!value_is_nothing(*one)) {
            effect_escape(scan, *one);
            args->rest = value_add(scan, args->rest, value_derived(scan, *one));
        }
    }
}

Value call_bind(Scan *scan, Value callee, const CallArgs *args)
{
    Bound *bound = ARENA_NEW(&scan->arena, Bound);
    *bound = (Bound){callee, *args};
    if (args->len)
        bound->args.items =
            (Argument *)arena_copy(&scan->arena, args->items, args->len * sizeof(Argument));
    return (Value){.kind = VALUE_BOUND, .bound = bound};
}

/* `subject` is the receiver, or else what is called. */
static Value call_unknown(Scan *scan, Value subject, const CallArgs *given)
{
    CallArgs args = *given;
    args.self = subject;
    Value result = (subject.kind == VALUE_UNKNOWN || subject.kind == VALUE_TEXT
                        ? value_derived_from_args
                        : origin_mixed_from_args)(scan, &args);
    effect_escape_args(scan, &args);
    if (subject.kind == VALUE_UNKNOWN && result.flags & IS_MADE &&
        (args.discarded || text_equal(args.name, "put")))
        origin_fill(scan, subject, result);
    return text_equal(args.name, "get") ? origin_picked(result, args_at(&args, 0)) : result;
}

/* Of settings.get("log", "/var/log/a"). A bare word there may as well be a key as a default. */
static Value default_path(const Symbol *method, const CallArgs *args)
{
    if (args->len < 2 || !text_is_among(method->text.data, "get pop setdefault"))
        return ABSENT;
    Value last = args->items[args->len - 1].value;
    return fold_looks_like_a_path(last) ? last : ABSENT;
}

/* With nothing but the method's name to go by. */
static Value call_guessed(Scan *scan, Symbol *name, const CallArgs *args)
{
    name->used_blindly = true;
    Library *guess = library_guess(scan, name);
    if (name->held.kind != VALUE_ABSENT)
        call_value(scan, name->held, &(CallArgs){args->items, args->len, .rest = args->rest});
    const Symbol *outer = scan->guessing;
    scan->guessing = name;
    CallArgs rest = *args;
    rest.name = name->text.data;
    if (!guess->call && args->len && args->self.kind != VALUE_TEXT)
        fold_guess_paths(scan, &rest, NULL);
    Value result = guess->call ? effect_call(scan, library_value(guess), args) : ABSENT;
    scan->guessing = outer;
    if (guess->call)
        return result;
    Value fallback = default_path(name, args);
    rest.name = args->name;
    rest.len -= fallback.kind != VALUE_ABSENT;
    return value_add(scan, call_unknown(scan, args->self, &rest), fallback);
}

static Value call_text_method(Scan *scan, Symbol *name, const CallArgs *args)
{
    if (args->self.flags & IS_STREAM) {
        if (text_starts(args->name, "write"))
            origin_write(scan, args->self, args_at(args, 0));
        return text_equal(args->name, "fileno") ? args->self : origin_contents(scan, args->self);
    }
    Library *owner = args->self.flags & IS_PATH ? scan->path_methods : scan->text_methods;
    Library *method = library_member_named(scan, owner, name);
    return method->call ? effect_call(scan, library_value(method), args)
                        : call_guessed(scan, name, args);
}

static Value call_one_method(Scan *scan, Value receiver, Symbol *name, const CallArgs *given)
{
    CallArgs args = *given;
    args.self = receiver;
    args.name = name->text.data;
    if (value_is_nothing(receiver))
        return ABSENT;
    if (!name->leads_inside) {
        if (receiver.kind == VALUE_UNKNOWN && receiver.flags & IS_NUMBER &&
            library_member(scan, scan->text_methods, name->text)->call)
            args.self = hole_text_of(scan, receiver);
        if (args.self.kind == VALUE_TEXT)
            return call_text_method(scan, name, &args);
        if (receiver.kind == VALUE_LIST)
            return collection_call_method(scan, &args);
        if (receiver.kind < VALUE_TEXT) {
            Value result = call_guessed(scan, name, &args);
            result.flags |= result.kind == VALUE_UNKNOWN ? receiver.flags & IS_STRING : 0;
            return result;
        }
        if (receiver.flags & IS_NAMESPACE)
            return dynamic_namespace_method(scan, &args);
    }
    Value method = attribute_get(scan, receiver, name);

    bool untabled = method.kind == VALUE_LIBRARY && !method.library->known &&
                    receiver.kind == VALUE_LIBRARY && receiver.library->parent;
    bool nameless = method.kind == VALUE_BOUND && method.bound->callee.kind == VALUE_ABSENT &&
                    method.bound->args.name == args.name &&
                    value_same(method.bound->args.self, receiver);
    if (untabled && args.len &&
        text_is_among(receiver.library->member, "DataFrame Series Figure")) {
        args.self = args_at(given, 0); /* the method was taken from its class */
        args.items++;
        args.len--;
    }
    if (untabled && library_guess(scan, name)->call)
        return value_add(scan, call_guessed(scan, name, &args), package_call(scan, method.library));
    if (nameless)
        return call_guessed(scan, name, &args);
    return call_value(scan, method, given);
}

/* A path that is one of several is judged whole, so that what a call proves holds of whichever. */
static bool is_path_method(Scan *scan, Value receiver, Symbol *name)
{
    VALUE_EACH (one, receiver)
        if (one->kind != VALUE_UNKNOWN && one->kind != VALUE_NONE && !(one->flags & IS_PATH))
            return false;
    return value_may_be(receiver, VALUE_TEXT) &&
           library_member_named(scan, scan->path_methods, name)->call;
}

/* Calls each of the possibilities, or this `method` of each, on a way of its own. */
static Value call_each(Scan *scan, Value choice, Symbol *method, const CallArgs *args)
{
    Value result = ABSENT;
    Fork fork = fork_begin_branch(scan);
    VALUE_EACH (one, choice) {
        if (one->kind == VALUE_NONE)
            continue;
        result = value_add(scan, result,
                           method ? call_one_method(scan, *one, method, args)
                                  : call_value(scan, *one, args));
        fork_end_arm(scan, &fork);
    }
    fork_join(scan, &fork);
    return result;
}

static Value call_method(Scan *scan, Value receiver, Symbol *name, const CallArgs *args)
{
    Value result;
    Value instead = receiver.kind == VALUE_TEXT && receiver.flags & IS_PATH
                        ? mock_find(scan, scan->path_methods, name)
                        : ABSENT;
    if (instead.kind != VALUE_ABSENT) {
        result = call_value(scan, call_bind(scan, instead, ONE_ARG(receiver)), args);
    } else if (receiver.kind != VALUE_CHOICE) {
        result = call_one_method(scan, receiver, name, args);
    } else if (is_path_method(scan, receiver, name)) {
        CallArgs whole = *args;
        whole.self = receiver;
        name->used_blindly |= value_may_be(receiver, VALUE_UNKNOWN);
        result = effect_call(scan, library_attribute(scan, scan->path_methods, name), &whole);
    } else {
        result = call_each(scan, receiver, name, args);
    }
    return result.kind == VALUE_ABSENT ? call_guessed(scan, name, args) : result;
}

static Value call_bound(Scan *scan, const Bound *bound, const CallArgs *args)
{
    ArgsBuilder all = {.args = {.self = bound->args.self, .discarded = args->discarded}};
    all.args.rest = value_add(scan, bound->args.rest, args->rest);
    if (all.args.self.kind == VALUE_ABSENT)
        all.args.self = args->self;
    scan->fuel -= (int64_t)bound->args.len;
    for (size_t i = 0; i < bound->args.len; i++)
        if (!bound->args.items[i].keyword)
            call_add(scan, &all, bound->args.items[i]);
    for (size_t i = 0; i < args->len; i++)
        call_add(scan, &all, args->items[i]);
    for (size_t i = 0; i < bound->args.len; i++)
        if (bound->args.items[i].keyword)
            call_add(scan, &all, bound->args.items[i]);
    if (bound->callee.kind != VALUE_ABSENT)
        return call_value(scan, bound->callee, &all.args);
    return call_method(scan, all.args.self, scope_named(scan, bound->args.name), &all.args);
}

static Value call_one(Scan *scan, Value callee, const CallArgs *args)
{
    switch (callee.kind) {
    case VALUE_LIBRARY:
        if (!callee.library->call && args->len)
            fold_guess_paths(scan,
                             &(CallArgs){args->items, args->len, .name = callee.library->member},
                             callee.library);
        return effect_call(scan, callee, args);
    case VALUE_FUNCTION:
        return function_call(scan, callee.function, args);
    case VALUE_CLASS:
        return object_construct(scan, callee.class, args);
    case VALUE_OBJECT:
        return object_call_special(scan, callee, "__call__", args);
    case VALUE_BOUND:
        return callee.flags & IS_SUPER ? ABSENT : call_bound(scan, callee.bound, args);
    default:
        return ABSENT;
    }
}

Value call_value(Scan *scan, Value callee, const CallArgs *args)
{
    scan->fuel--;
    if (scan->depth > DEEPEST_WALK)
        effect_unscanned(scan, "Calls are nested deeper than the scan follows.");
    if (scan->depth > DEEPEST_WALK || !scan_can_go_on(scan))
        return value_unknown(scan, IS_LOST);
    bool quiet = scan->quiet;
    scan->quiet = false;
    scan->depth++;
    Value result = callee.kind == VALUE_CHOICE ? call_each(scan, callee, NULL, args)
                                               : call_one(scan, callee, args);
    if (result.kind == VALUE_ABSENT)
        result = call_unknown(scan, callee, args);
    scan->depth--;
    scan->quiet = quiet;
    return result;
}

static const char *last_name(const PyNode *node)
{
    while (node->kind == PY_CALL || node->kind == PY_SUBSCRIPT)
        node = node->child;
    return node->kind == PY_NAME || node->kind == PY_ATTRIBUTE ? node->name->text : NULL;
}

Value evaluate_call(Scan *scan, PyNode *node, bool discarded)
{
    PyNode *function = node->child;
    bool method = function->kind == PY_ATTRIBUTE, quiet = scan->quiet;
    Value callee = evaluate_quietly(scan, method ? function->child : function);
    ArgsBuilder builder;
    builder.args =
        (CallArgs){.receiver = method ? last_name(function->child) : NULL, .discarded = discarded};
    builder.uncounted = scan->quiet = false;
    for (PyNode *arg = function->next; arg; arg = arg->next) {
        scan->argument = arg;
        if (arg->kind == PY_KEYWORD)
            call_add(scan, &builder, (Argument){evaluate(scan, arg->child), arg->name->text});
        else if (arg->kind == PY_STARRED)
            call_spread(scan, &builder, evaluate(scan, arg->child));
        else if (arg->kind == PY_DOUBLE_STARRED)
            call_spread_keywords(scan, &builder, evaluate(scan, arg->child));
        else
            call_add(scan, &builder, (Argument){evaluate(scan, arg)});
    }
    walk_to(scan, node);
    Handover handover = {scan->handover, scan->line};
    if (scan->findings->will_run) {
        package_pass(scan, &builder.args);
        CallArgs all = builder.args;
        all.self = callee;
        if (origin_mixed_from_args(scan, &all).flags & IS_MADE)
            scan->handover = &handover;
    }
    Value result =
        method ? call_method(scan, callee, scope_symbol(scan, function->name), &builder.args)
               : call_value(scan, callee, &builder.args);
    scan->handover = handover.outer;
    scan->quiet = quiet;
    return result;
}

/* A partial of a dangerous function counts where it is made, unless it is seen to be called. */
Value call_partial(Scan *scan, const CallArgs *args)
{
    if (!args->len || args->items[0].keyword)
        return call_unknown(scan, ABSENT, args);
    return call_bind(scan, args->items[0].value,
                     &(CallArgs){args->items + 1, args->len - 1, .rest = args->rest});
}
