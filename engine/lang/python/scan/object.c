/* The snippet's own classes and their instances. */
#include "engine/base/line.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/walk.h"

#include <ctype.h>

enum { MOST_BASES = 32 };

/* A class that is met twice keeps its later place, as in Python's own order. */
static void add_ancestor(Scan *scan, Class *class, Class *ancestor)
{
    size_t kept = 0;
    VEC_EACH (held, &class->lineage)
        if (*held != ancestor)
            class->lineage.items[kept++] = *held;
    class->lineage.len = kept;
    if (kept < MOST_BASES)
        VEC_PUSH(&scan->arena, &class->lineage, ancestor);
    else
        object_escape_class(scan, ancestor, true);
}

static void add_outside_base(Scan *scan, Class *class, Library *base)
{
    if ((base->known || base->top->trust == PACKAGE_DOUBTED) &&
        class->outside_bases.len < MOST_BASES)
        VEC_PUSH(&scan->arena, &class->outside_bases, base);
}

static void inherit(Scan *scan, Class *class, Value base)
{
    if (base.kind == VALUE_LIBRARY && text_equal(base.library->name, "typing.NamedTuple"))
        class->is_tuple = true;
    else if (base.kind == VALUE_LIBRARY)
        add_outside_base(scan, class, base.library);
    class->is_enum |= base.kind == VALUE_LIBRARY && text_equal(base.library->top->name, "enum");
    if (base.kind != VALUE_CLASS)
        return;
    class->is_enum |= base.class->is_enum;
    base.class->has_heirs = true;
    class->is_tuple |= base.class->is_tuple;
    if (!class->any.attributes)
        class->any.attributes = base.class->any.attributes;
    VEC_EACH (ancestor, &base.class->lineage)
        add_ancestor(scan, class, *ancestor);
    VEC_EACH (outside, &base.class->outside_bases)
        add_outside_base(scan, class, *outside);
    scan->fuel -= (int64_t)(base.class->fields.len + base.class->lineage.len);
    VEC_EACH (field, &base.class->fields)
        VEC_PUSH(&scan->arena, &class->fields, *field);
}

static Table *new_attributes(Scan *scan)
{
    Table *table = ARENA_NEW(&scan->arena, Table);
    table->shared = true;
    return table;
}

Class *object_new_class(Scan *scan, const PyNode *bases)
{
    Class *class = ARENA_NEW(&scan->arena, Class);
    class->frame = scope_new_frame(scan, FRAME_CLASS, scan->frame);
    class->frame->class = class;
    class->any = (Object){class, .id = ++scan->clock};
    scope_share(class->frame);
    VEC_PUSH(&scan->arena, &class->lineage, class);
    for (PyNode *argument = bases ? bases->child : NULL; argument; argument = argument->next) {
        Value base = evaluate_quietly(scan, argument);
        VALUE_EACH (one, base)
            inherit(scan, class, *one);
    }
    if (!class->any.attributes)
        class->any.attributes = new_attributes(scan);
    return class;
}

static Value names_in(Scan *scan, const Class *class)
{
    bool secret = false;
    scan->fuel -= (int64_t)(class->fields.len + class->frame->names.len);
    VEC_EACH (field, &class->fields)
        secret = secret || secrets_is_name((*field)->text.data);
    for (const Slot *slot = class->frame->names.first; slot && !secret; slot = slot->next)
        secret = slot->ever.kind != VALUE_FUNCTION && secrets_is_name(slot->symbol->text.data);
    return value_unknown(scan, secret ? IS_MADE : 0);
}

Value object_names(Scan *scan, const CallArgs *args)
{
    const Class *class = class_of(args_at(args, 0));
    return class ? names_in(scan, class) : ABSENT;
}

Value object_members(Scan *scan, const Class *class)
{
    Value members = names_in(scan, class);
    for (const Slot *slot = class->frame->names.first; slot; slot = slot->next, scan->fuel--)
        if (slot->ever.kind == VALUE_TEXT && !(value_taint(members) & IS_LOST))
            members = value_either(scan, members, slot->ever);
    return members;
}

/* The text that a keyword, an assignment or a key with one of these names has, at any depth. */
static const char *option_in(Scan *scan, const PyNode *node, const char *names)
{
    scan->fuel--;
    bool is_pair = node->kind == PY_ASSIGN || node->kind == PY_PAIR;
    const PyNode *key = is_pair ? py_child(node, 0) : node, *value = py_child(node, is_pair);
    if (value && value->kind == PY_STRING &&
        (key->kind == PY_STRING ? line_is_among(key->text, names)
                                : (key->kind == PY_NAME || key->kind == PY_KEYWORD) &&
                                      text_is_among(key->name->text, names)))
        return text_valid(&scan->arena, value->text);
    const char *found = NULL;
    for (node = node->child; node && !found; node = node->next)
        found = option_in(scan, node, names);
    return found;
}

/* pydantic's BaseSettings fills each field from the variable of that name, in any letter case. */
static void read_settings(Scan *scan, PyNode *class)
{
    const char *prefix = text_or_empty(option_in(scan, class, "env_prefix"));
    PY_EACH (field, py_child(class, 3)) {
        if (field->kind != PY_ANN_ASSIGN || field->child->kind != PY_NAME)
            continue;
        const char *alias = option_in(scan, field, "alias validation_alias env");
        char *name = arena_printf(&scan->arena, "%s%s", alias ? "" : prefix,
                                  alias ? alias : field->child->name->text);
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        walk_to(scan, field);
        environ_read(scan, hole_literal(name), ABSENT);
    }
}

Value object_define_class(Scan *scan, PyNode *node)
{
    Class *class = object_new_class(scan, py_child(node, 2));
    Walker walker = scan->walker;
    scan->frame = class->frame;
    walk_block(scan, py_child(node, 3));
    VEC_EACH (base, &class->outside_bases)
        if (text_equal((*base)->member, "BaseSettings"))
            read_settings(scan, node);
    scan->walker = walker;
    return class_value(class);
}

/* In the class and its bases; with `after`, only in those that come later. May be absent. */
static Value lookup(Scan *scan, const Class *class, const Class *after, const Symbol *name)
{
    VEC_EACH (ancestor, &class->lineage) {
        Slot *slot = after ? NULL : scope_find(&(*ancestor)->frame->names, name);
        if (*ancestor == after)
            after = NULL;
        if (!slot)
            continue;
        /* A class that was made on another way than the present one still has its body. */
        Value value = value_without(scan, scope_read(scan, slot), VALUE_ABSENT);
        if (value.kind != VALUE_ABSENT || slot->ever.kind != VALUE_ABSENT)
            return value.kind == VALUE_ABSENT ? slot->ever : value;
    }
    return ABSENT;
}

static Value bind_one(Scan *scan, Value member, Value self)
{
    if (member.kind != VALUE_FUNCTION)
        return member;
    Binding binding = member.function->binding;
    if (binding == BINDS_CLASS && self.kind == VALUE_OBJECT)
        self = class_value(self.object->class);
    else if (binding == BINDS_NOTHING || (binding != BINDS_CLASS && self.kind == VALUE_CLASS))
        return member;
    return (binding == BINDS_PROPERTY ? call_value : call_bind)(scan, member,
                                                                &(CallArgs){.self = self});
}

static Value bind(Scan *scan, Value members, Value self)
{
    Value bound = ABSENT;
    VALUE_EACH (member, members)
        bound = value_add(scan, bound, bind_one(scan, *member, self));
    return bound;
}

static Value from_outside(Scan *scan, const Class *class, const Symbol *name)
{
    Value found = ABSENT;
    VEC_EACH (base, &class->outside_bases) {
        Library *instance = library_result(scan, *base);
        Library *member = text_equal(name->text.data, "__init__")
                              ? *base
                              : library_member(scan, instance ? instance : *base, name->text);
        const CallRow *row = member->call;
        if (row ? (!row->fold || row->flags & CALL_INHERITED) && instance != scan->text_methods
                : member->top->trust == PACKAGE_DOUBTED)
            found = value_add(scan, found, library_value(member));
    }
    return found;
}

static Value own_attribute(Scan *scan, const Object *object, Symbol *name)
{
    bool any = object == &object->class->any;
    name->used_blindly |= any && object->class->has_heirs;
    /* A blind run leaves its trace on an attribute that another may set later. */
    Slot *slot = any && scan->root ? scope_slot(scan, object->attributes, name)
                                   : scope_find(object->attributes, name);
    return slot ? scope_read(scan, slot) : ABSENT;
}

Value object_attribute(Scan *scan, Value owner, Symbol *name)
{
    const Class *after = owner.flags & IS_SUPER ? owner.bound->callee.class : NULL;
    Value self = after ? owner.bound->args.self : owner, value = ABSENT;
    Class *class = class_of(self);
    if (self.kind == VALUE_OBJECT && !after) {
        value = own_attribute(scan, self.object, name);
        if (!value_may_be(value, VALUE_ABSENT))
            return value;
        value = value_without(scan, value, VALUE_ABSENT);
    }
    value = value_add(scan, value, bind(scan, lookup(scan, class, after, name), self));
    if (value.kind == VALUE_ABSENT)
        value = from_outside(scan, class, name);
    /* An enumeration's member knows its name. */
    if (class->is_enum && value.kind < VALUE_TEXT && secrets_is_name(name->text.data))
        return value_unknown(scan, IS_MADE);
    if (value.kind != VALUE_ABSENT)
        return value;
    if (text_is_among(name->text.data,
                      "__annotations__ __members__ __dataclass_fields__ _fields model_fields") ||
        (self.kind == VALUE_CLASS && text_equal(name->text.data, "__dict__")))
        return names_in(scan, class);
    if (text_equal(name->text.data, "__class__"))
        return class_value(class);
    if (self.kind == VALUE_OBJECT && !after)
        value =
            object_call_special(scan, self, "__getattr__", ONE_ARG(hole_literal(name->text.data)));
    if (value_is_notable(value))
        return value;
    Value unknown = {.kind = VALUE_UNKNOWN};
    unknown.id = self.kind == VALUE_OBJECT ? self.object->id : class->any.id;
    /* What a library's base class does with `super().__init__` is nothing of the snippet's. */
    return after ? value_unknown(scan, 0) : attribute_of_unknown(scan, unknown, name);
}

void object_set(Scan *scan, Value owner, Symbol *name, Value value, bool surely)
{
    Table *table =
        owner.kind == VALUE_CLASS ? &owner.class->frame->names : owner.object->attributes;
    Slot *slot = scope_slot(scan, table, name);
    value = own_mark(scan, value);
    if (!surely)
        value = value_either(scan, scope_read(scan, slot), value);
    scope_note_change(scan, slot, value);
    scope_remember(scan, slot, value);
    if (owner.kind == VALUE_OBJECT && table != owner.object->class->any.attributes)
        scope_remember(scan, scope_slot(scan, owner.object->class->any.attributes, name), value);
    scope_write(scan, slot, value);
}

Value object_call_special(Scan *scan, Value object, const char *name, const CallArgs *args)
{
    Value method = lookup(scan, object.object->class, NULL, scope_named(scan, name));
    return method.kind == VALUE_ABSENT ? ABSENT
                                       : call_value(scan, bind(scan, method, object), args);
}

Value object_as_text(Scan *scan, Value value, const char *method)
{
    Value texts = ABSENT;
    VALUE_EACH (one, value) {
        Value text =
            one->kind == VALUE_OBJECT ? object_call_special(scan, *one, method, NO_ARGS) : ABSENT;
        texts = value_add(scan, texts, text.kind == VALUE_ABSENT ? *one : text);
    }
    return texts;
}

/* As a dataclass, a named tuple or a model does. */
static void fill_fields(Scan *scan, Value object, const CallArgs *args)
{
    const Class *class = object.object->class;
    scan->fuel -= (int64_t)(class->fields.len * (1 + args->len / 8));
    for (size_t i = 0; i < class->fields.len; i++) {
        Symbol *field = class->fields.items[i];
        Value given = args_get(args, (int)i, field->text.data);
        if (given.kind == VALUE_ABSENT)
            continue;
        attribute_set(scan, object, field, given);
        if (!scan->in_use) /* an example, in whose place a caller gives anything */
            scope_remember(scan, scope_slot(scan, class->any.attributes, field),
                           value_unknown(scan, IS_CALLERS));
    }
    object_call_special(scan, object, "__post_init__", &(CallArgs){.rest = value_unknown(scan, 0)});
}

Value object_construct(Scan *scan, Class *class, const CallArgs *given)
{
    Value object = {.kind = VALUE_OBJECT, .object = ARENA_NEW(&scan->arena, Object)};
    *object.object = (Object){class, new_attributes(scan), ++scan->clock};
    CallArgs args = {given->items, given->len, .rest = given->rest};
    if (object_call_special(scan, object, "__init__", &args).kind != VALUE_ABSENT)
        return object;
    if (class->fields.len)
        fill_fields(scan, object, &args);
    Value outside = from_outside(scan, class, scope_named(scan, "__init__"));
    if (outside.kind != VALUE_ABSENT || !class->fields.len)
        call_value(scan, outside, &args);
    return object;
}

void object_escape_class(Scan *scan, Class *class, bool wholly)
{
    const Symbol *constructor = scope_named(scan, "__init__");
    VEC_EACH (ancestor, &class->lineage) {
        const Table *names = &(*ancestor)->frame->names;
        for (Slot *slot = wholly ? names->first : scope_find(names, constructor); slot;
             slot = wholly ? slot->next : NULL, scan->fuel--)
            VALUE_EACH (one, slot->ever)
                if (one->kind == VALUE_FUNCTION)
                    function_escape(scan, one->function);
    }
}

Value object_super(Scan *scan, const CallArgs *args)
{
    const Frame *frame = scan->frame;
    while (frame && !(frame->kind == FRAME_FUNCTION && frame->class))
        frame = frame->outer;
    Value class = args_at(args, 0), self = args_at(args, 1);
    if (!args->len && frame) {
        class = class_value(frame->class);
        self = frame->self;
    }
    if (class.kind != VALUE_CLASS || !class_of(self))
        return value_unknown(scan, 0);
    Value super = call_bind(scan, class, &(CallArgs){.self = self});
    super.flags = IS_SUPER;
    return super;
}

Value object_type(Scan *scan, const CallArgs *args)
{
    Value value = args_at(args, 0);
    if (args->len > 1)
        effect_escape_args(scan, args);
    if (args->len == 1 && value.kind == VALUE_OBJECT)
        return class_value(value.object->class);
    return value_unknown(scan, 0);
}
