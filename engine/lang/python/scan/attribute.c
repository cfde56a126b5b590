/* What stands after a dot, on any kind of value. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/walk.h"

static Value method_of(Scan *scan, Value owner, const Symbol *name)
{
    return call_bind(scan, ABSENT, &(CallArgs){.self = owner, .name = name->text.data});
}

Value attribute_of_unknown(Scan *scan, Value owner, Symbol *name)
{
    name->used_blindly = true;
    const Library *guess = library_guess(scan, name);
    if (guess->call && !(guess->call->flags & CALL_HARMLESS))
        return method_of(scan, owner.kind == VALUE_UNKNOWN ? owner : value_derived(scan, owner),
                         name);
    Value part = value_part(scan, owner, name->id);
    if (name->text.data[0] == '_' && text_equal(name->text.data, "__doc__"))
        part.flags |= IS_MADE;
    if (owner.flags & IS_NUMBER && text_equal(name->text.data, "hex")) /* of a UUID */
        part.flags |= IS_NUMBER;
    return value_add(scan, part, name->held);
}

static Value of_library(Scan *scan, Value owner, Symbol *name)
{
    Library *library = owner.library;
    if (owner.flags & IS_NAMESPACE)
        return method_of(scan, owner, name);
    if (name->text.data[0] == '_') {
        if (text_equal(name->text.data, "__dict__")) {
            owner.flags |= IS_NAMESPACE;
            return owner;
        }
        if (text_is_among(name->text.data, "__call__ __func__ __wrapped__"))
            return owner;
        if (text_equal(name->text.data, "__self__") && library->parent)
            return library_value(library->parent);
        if (text_equal(name->text.data, "__file__") && library != scan->main &&
            packages_trust(library->top->name) == PACKAGE_KNOWN)
            return fold_packages_folder(scan, &(CallArgs){.name = "__file__"});
    }
    if (library == scan->main)
        return scope_load(scan, scan->module, name);
    Value patched = mock_find(scan, library, name);
    return patched.kind == VALUE_ABSENT ? library_attribute(scan, library, name) : patched;
}

static Value of_one(Scan *scan, Value owner, Symbol *name)
{
    /* object.__getattribute__(self, name) is how a proxy class is written. */
    if (name->leads_inside && owner.kind != VALUE_CLASS && !(owner.flags & IS_SUPER) &&
        (!text_equal(name->text.data, "__getattribute__") ||
         (owner.kind == VALUE_LIBRARY && owner.library->sensitive)))
        effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), name->text.data,
                      "Reaches into the interpreter, from where any module can be had.");
    switch (owner.kind) {
    case VALUE_ABSENT:
    case VALUE_NONE:
        return ABSENT;
    case VALUE_TEXT:
    case VALUE_LIST: {
        Value part =
            owner.kind == VALUE_TEXT ? fold_path_attribute(scan, owner, name->text.data) : ABSENT;
        return part.kind == VALUE_ABSENT ? method_of(scan, owner, name) : part;
    }
    case VALUE_LIBRARY:
        return of_library(scan, owner, name);
    case VALUE_CLASS:
    case VALUE_OBJECT:
        return object_attribute(scan, owner, name);
    default:
        if (owner.flags & IS_SUPER)
            return object_attribute(scan, owner, name);
        if (mock_is_patcher(owner) &&
            text_is_among(name->text.data, "start stop __enter__ __exit__"))
            return call_bind(scan, library_attribute(scan, owner.bound->callee.library, name),
                             &owner.bound->args);
        if (owner.kind > VALUE_TEXT &&
            text_is_among(name->text.data, "__call__ __func__ __wrapped__ func"))
            return owner;
        return attribute_of_unknown(scan, owner, name);
    }
}

static OUT_OF_LINE Value of_any(Scan *scan, Value owner, Symbol *name)
{
    Value value = ABSENT;
    VALUE_EACH (one, owner)
        value = value_add(scan, value, of_one(scan, *one, name));
    return value;
}

Value attribute_get(Scan *scan, Value owner, Symbol *name)
{
    Value value = (owner.kind == VALUE_CHOICE ? of_any : of_one)(scan, owner, name);
    return value.kind == VALUE_ABSENT ? attribute_of_unknown(scan, value_unknown(scan, 0), name)
                                      : value;
}

/* The same attribute may be reached through a value that the scan has lost sight of. */
static void note_for_unknown_owners(Scan *scan, Symbol *name, Value value)
{
    VALUE_EACH (one, value) {
        if (one->kind == VALUE_FUNCTION) {
            one->function->attribute = name;
        } else if (one->kind == VALUE_LIBRARY && one->library->known) {
            if (name->used_blindly && one->library->sensitive && !value_covers(name->held, *one))
                effect_escape(scan, *one);
            name->held = value_add(scan, name->held, *one);
        }
    }
}

void attribute_set(Scan *scan, Value owner, Symbol *name, Value value)
{
    note_for_unknown_owners(scan, name, value);
    VALUE_EACH (one, owner) {
        if (class_of(*one))
            object_set(scan, *one, name, value, owner.kind != VALUE_CHOICE);
        else if (library_is(*one, scan->main))
            scope_store(scan, scan->module, name, value);
        else if (one->kind != VALUE_NONE)
            effect_escape(scan, value);
        if (one->kind == VALUE_UNKNOWN && value_is_notable(value))
            origin_fill(scan, value_part(scan, *one, name->id), value);
    }
}
