#include "engine/lang/python/scan/mock.h"

#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"

enum { MOST_PATCHES = 64, HELD_EACH = 3 };

typedef struct MockPatch {
    const Library *owner;
    const Symbol *name;
    Value instead;
    Value outer; /* what `scan->patched` was before */
    bool ended;  /* on some way, which then counts for all */
} MockPatch;

/* `scan->patched` is the index of the last patch. Where ways with different ones met, it is no
 * integer, and none holds. */
Value mock_find(Scan *scan, const Library *owner, const Symbol *name)
{
    Value at = scan->patched.value;
    /* The scan takes posix.system for os.system, and a patch replaces only one of them. */
    for (int left = owner->has_alias ? 0 : MOST_PATCHES;
         left && at.kind == VALUE_INTEGER && (size_t)at.integer >= scan->first_patch; left--) {
        const MockPatch *patch = &scan->patches.items[at.integer];
        if (patch->owner == owner && patch->name == name)
            return patch->ended ? ABSENT : patch->instead;
        at = patch->outer;
    }
    return ABSENT;
}

Value mock_load(Scan *scan, Symbol *name)
{
    Value value = scope_load(scan, scan->frame, name), instead = ABSENT;
    const Slot *global = scope_find(&scan->module->names, name);
    bool bound = global && global->ever.kind != VALUE_ABSENT;
    if (bound ? value_same(global->value, value) || value_same(global->ever, value)
              : library_is(value, name->fallback))
        instead = value_add(scan, mock_find(scan, scan->main, name),
                            bound ? ABSENT : mock_find(scan, scan->builtins, name));
    return instead.kind == VALUE_ABSENT ? value : instead;
}

static void hold(Scan *scan, ArgsBuilder *held, Value owner, const char *name, Value instead)
{
    /* The scan does not tell a class's instances apart, so only a patch of the class counts. */
    if (!name || owner.kind != VALUE_LIBRARY || !*owner.library->member)
        return;
    Library *instance = owner.library->known ? library_result(scan, owner.library) : NULL;
    if (instance && instance->parent == owner.library)
        owner = library_value(instance);
    if (instead.kind == VALUE_ABSENT)
        instead = library_value_of(scan, "unittest.mock.<mock>");
    call_add(scan, held, (Argument){owner});
    call_add(scan, held, (Argument){hole_literal(name)});
    call_add(scan, held, (Argument){instead});
}

/* What a dotted name such as "__main__.requests" leads to. */
static Value resolve(Scan *scan, const char *dotted)
{
    effect_imported(scan, dotted);
    Strings parts = text_words(&scan->arena, dotted, ".");
    Value value = parts.len ? library_value_of(scan, parts.items[0]) : ABSENT;
    for (size_t i = 1; i < parts.len && value.kind == VALUE_LIBRARY; i++)
        value = attribute_get(scan, value, scope_named(scan, parts.items[i]));
    return value;
}

Value mock_make(Scan *scan, const CallArgs *args)
{
    Value owner = args_get(args, 0, "target");
    const char *dotted = hole_known(scan, owner), *dot = dotted ? strrchr(dotted, '.') : NULL;
    ArgsBuilder held = {0};
    if (text_equal(args->name, "multiple")) {
        owner = dotted ? resolve(scan, dotted) : owner;
        for (size_t i = 0; i < args->len; i++)
            hold(scan, &held, owner, args->items[i].keyword, args->items[i].value);
    } else {
        /* The mock calls any of these. */
        Value instead = args_at(args, dot ? 1 : 2);
        static const char *const keywords[] = {"new", "value", "wraps", "side_effect"};
        for (size_t i = 0; i < ARRAY_LEN(keywords); i++)
            instead = value_add(scan, instead, args_get(args, BY_KEYWORD, keywords[i]));
        if (dot)
            owner = resolve(scan, arena_copy(&scan->arena, dotted, (size_t)(dot - dotted)));
        hold(scan, &held, owner, dot ? dot + 1 : hole_known(scan, args_get(args, 1, "attribute")),
             instead);
    }
    if (!held.args.len)
        return ABSENT;
    return call_bind(scan, library_value_of(scan, "unittest.mock.<patcher>"), &held.args);
}

bool mock_is_patcher(Value value)
{
    Value callee = value.kind == VALUE_BOUND ? value.bound->callee : ABSENT;
    return callee.kind == VALUE_LIBRARY && text_equal(callee.library->member, "<patcher>");
}

/* A test runs where its fixture yields, so what follows there changes nothing for it. */
static bool is_after_the_test(const Scan *scan)
{
    return scan->in_fixture && scan->activation && scan->activation->yielded;
}

Value mock_start(Scan *scan, const CallArgs *args)
{
    scan->stores++;
    bool starts = !scan->deferred && !is_after_the_test(scan);
    for (size_t i = 0; starts && i + HELD_EACH <= args->len; i += HELD_EACH) {
        const Argument *held = args->items + i;
        if (held[0].value.kind != VALUE_LIBRARY || held[1].value.kind != VALUE_TEXT)
            break;
        VEC_PUSH(&scan->arena, &scan->patches,
                 (MockPatch){held[0].value.library,
                             scope_named(scan, hole_show(scan, held[1].value)), held[2].value,
                             scan->patched.value});
        scope_write(scan, &scan->patched, value_integer((int64_t)scan->patches.len - 1));
    }
    return value_unknown(scan, 0);
}

bool mock_enter(Scan *scan, Value patcher)
{
    if (mock_is_patcher(patcher))
        mock_start(scan, &patcher.bound->args);
    return mock_is_patcher(patcher);
}

Value mock_make_started(Scan *scan, const CallArgs *args)
{
    mock_enter(scan, mock_make(scan, args));
    return value_unknown(scan, 0);
}

void mock_leave(Scan *scan, size_t count, Value patched)
{
    if (count == scan->patches.len || is_after_the_test(scan))
        return;
    scan->fuel -= (int64_t)(scan->patches.len - count) / 8;
    for (size_t i = count; i < scan->patches.len; i++)
        scan->patches.items[i].ended = true;
    scope_write(scan, &scan->patched, patched);
}

/* To end one, the scan ends all. So does a patcher that goes where the scan cannot see. */
Value mock_stop(Scan *scan, const CallArgs *args)
{
    scan->stores++;
    scan->effects++; /* so that a loop around it is read again */
    if (!scan->deferred)
        mock_leave(scan, 0, ABSENT);
    for (size_t i = args->len - args->len % HELD_EACH; i < args->len; i++)
        effect_escape(scan, args->items[i].value); /* what a patcher is called with */
    return value_unknown(scan, 0);
}

bool mock_decorate(Scan *scan, Value patcher, Value decorated)
{
    if (!mock_is_patcher(patcher))
        return false;
    if (decorated.kind == VALUE_FUNCTION)
        VEC_PUSH(&scan->arena, &decorated.function->patchers, patcher);
    if (decorated.kind == VALUE_CLASS)
        for (Slot *slot = decorated.class->frame->names.first; slot;
             slot = slot->next, scan->fuel--)
            if (slot->ever.kind == VALUE_FUNCTION && slot->ever.function->def->is_test)
                mock_decorate(scan, patcher, slot->ever);
    effect_escape(scan, decorated);
    return true;
}
