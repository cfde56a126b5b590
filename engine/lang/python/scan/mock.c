/* mock.patch. It does not hold in a public function that is called from under it, since that has
 * other callers too. */
#include "engine/base/text.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/hole.h"
#include "engine/lang/python/scan/walk.h"

enum { MOST_PATCHES = 64 };

/* The patcher holds the owner, the name, and the replacement if one is given. */
Value mock_make(Scan *scan, const CallArgs *args)
{
    bool object = text_equal(args->name, "object");
    Value owner = args_get(args, 0, "target");
    const char *name = hole_known(scan, object ? args_get(args, 1, "attribute") : owner);
    const char *dot = name && !object ? strrchr(name, '.') : NULL;
    if (dot) {
        owner = library_value(
            library_named(scan, arena_copy(&scan->arena, name, (size_t)(dot - name))));
        name = dot + 1;
    }
    /* With these the mock calls what it is given. */
    Value instead =
        value_add(scan, args_get(args, object + 1, "new"),
                  value_add(scan, args_get(args, -1, "wraps"), args_get(args, -1, "side_effect")));
    if (!name || owner.kind != VALUE_LIBRARY)
        return ABSENT;
    Argument held[] = {{owner}, {hole_literal(name)}, {instead}};
    return call_bind(scan, library_value(library_named(scan, "unittest.mock.<patcher>")),
                     &(CallArgs){held, ARRAY_LEN(held)});
}

static const Patch *with_patch(Scan *scan, const Patch *outer, const CallArgs *held)
{
    if (outer && outer->depth == MOST_PATCHES)
        return outer;
    Patch *patch = ARENA_NEW(&scan->arena, Patch);
    *patch = (Patch){outer, held->items[0].value.library,
                     scope_symbol_of(scan, hole_bytes(held->items[1].value)), held->items[2].value,
                     outer ? outer->depth + 1 : 0};
    return patch;
}

/* As a decorator. */
Value mock_apply(Scan *scan, const CallArgs *args)
{
    Value decorated = args_at(args, 3);
    if (decorated.kind == VALUE_FUNCTION)
        decorated.function->patches = with_patch(scan, decorated.function->patches, args);
    if (decorated.kind == VALUE_CLASS)
        for (Slot *slot = decorated.class->frame->names.first; slot;
             slot = slot->next, scan->fuel--)
            if (slot->ever.kind == VALUE_FUNCTION && slot->ever.function->shape->is_test)
                slot->ever.function->patches = with_patch(scan, slot->ever.function->patches, args);
    effect_escape(scan, decorated);
    return decorated;
}

bool mock_enter(Scan *scan, Value manager)
{
    Value callee = manager.kind == VALUE_BOUND ? manager.bound->callee : ABSENT;
    if (callee.kind != VALUE_LIBRARY || !callee.library->call ||
        callee.library->call->fold != mock_apply || manager.bound->args.len < 3)
        return false;
    scan->patches = with_patch(scan, scan->patches, &manager.bound->args);
    return true;
}

/* The scan takes posix.system for os.system, and a patch replaces only one of them. */
Value mock_find(Scan *scan, const Library *owner, const Symbol *name)
{
    for (const Patch *patch = scan->patches; patch && !owner->has_alias; patch = patch->outer)
        if (patch->owner == owner && patch->name == name)
            return patch->instead.kind == VALUE_ABSENT
                       ? library_value(library_named(scan, "unittest.mock.<mock>"))
                       : patch->instead;
    return ABSENT;
}
