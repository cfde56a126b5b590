#include "engine/lang/python/scan/holder.h"

#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"

static void add_field(Scan *scan, Class *class, const char *name)
{
    scan->fuel--;
    VEC_PUSH(&scan->arena, &class->fields, scope_named(scan, name));
}

Value holder_namespace(Scan *scan, const CallArgs *args)
{
    Class *class = object_new_class(scan, NULL);
    for (size_t i = 0; i < args->len; i++) {
        if (args->items[i].keyword)
            add_field(scan, class, args->items[i].keyword);
        else
            effect_escape(scan, args->items[i].value);
    }
    effect_escape(scan, args->rest);
    return object_construct(scan, class, args);
}

Strings holder_names(Scan *scan, Value names)
{
    const Values *listed = collection_exact(names);
    Strings all = {0};
    for (size_t i = 0; i < (listed ? listed->len : 1); i++) {
        Value name = listed ? listed->items[i] : names;
        const char *at = hole_known(scan, listed && name.kind == VALUE_LIST
                                              ? item_get(scan, name, value_integer(0))
                                              : name);
        if (!at)
            return (Strings){0};
        Strings words = text_words(&scan->arena, at, ", ");
        scan->fuel -= (int64_t)words.len;
        strings_add_all(&scan->arena, &all, &words);
    }
    return all;
}

Value holder_tuple_class(Scan *scan, const CallArgs *args)
{
    Strings names = holder_names(scan, args_get(args, 1, "field_names"));
    if (!names.len) {
        effect_escape_args(scan, args);
        return value_unknown(scan, 0);
    }
    Class *class = object_new_class(scan, NULL);
    class->is_tuple = true;
    VEC_EACH (name, &names)
        add_field(scan, class, *name);
    Value defaults = args_get(args, -1, "defaults");
    const Values *items = collection_exact(defaults);
    effect_escape(scan, defaults);
    for (size_t i = 1; items && i <= items->len && i <= names.len; i++)
        object_set(scan, class_value(class), class->fields.items[names.len - i],
                   items->items[items->len - i], true);
    return class_value(class);
}

Value holder_as_tuple(Scan *scan, Value value)
{
    if (value.kind != VALUE_OBJECT || !value.object->class->is_tuple || !scan_can_go_on(scan))
        return value;
    Value tuple = collection_new(scan, true);
    scan->fuel -= (int64_t)value.object->class->fields.len;
    VEC_EACH (field, &value.object->class->fields)
        collection_add(scan, tuple.list, object_attribute(scan, value, *field));
    return tuple;
}

/* The default is only one possibility, since whoever makes the object may give another. */
Value holder_field(Scan *scan, const CallArgs *args)
{
    Value value = args_get(args, 0, "default"), factory = args_get(args, -1, "default_factory");
    if (factory.kind != VALUE_ABSENT)
        value = value_add(scan, value, call_value(scan, factory, NO_ARGS));
    effect_escape_args(scan, args);
    Value given = value_unknown(scan, IS_CALLERS);
    return value_is_notable(value) ? value_either(scan, given, value) : given;
}

Value holder_options(Scan *scan, const CallArgs *args)
{
    if (scan->options.kind == VALUE_ABSENT)
        scan->options = object_construct(scan, object_new_class(scan, NULL), NO_ARGS);
    return text_equal(args->name, "parse_known_args")
               ? collection_pair(scan, scan->options, value_unknown(scan, 0))
               : scan->options;
}

/* `dest`, else the first long spelling, else the first of any. NULL if it is not known. */
static Symbol *option_name(Scan *scan, const CallArgs *args)
{
    const char *name = hole_known(scan, args_get(args, -1, "dest"));
    for (size_t i = 0; i < args->len && !name; i++) {
        const char *word = args->items[i].keyword ? NULL : hole_known(scan, args->items[i].value);
        name = word && text_starts(word, "--") ? word : NULL;
    }
    name = name ? name : hole_known(scan, args_at(args, 0));
    if (!name)
        return NULL;
    name += strspn(name, "-");
    return scope_named(scan, text_replace(&scan->arena, bytes_of(name), bytes_of("-"), "_").data);
}

Value holder_add_option(Scan *scan, const CallArgs *args)
{
    Value fallback = args_get(args, -1, "default"), type = args_get(args, -1, "type");
    Symbol *name = value_is_notable(fallback) ? option_name(scan, args) : NULL;
    if (name) {
        Value value = value_either(scan, value_unknown(scan, 0), fallback);
        if (fallback.kind == VALUE_TEXT && library_is(type, scan->path_methods->parent))
            value = call_value(scan, type, ONE_ARG(value));
        value = value_add(scan, holder_option(scan, name), value);
        object_set(scan, holder_options(scan, args), name, value, true);
    }
    effect_escape_args(scan, args);
    return value_unknown(scan, 0);
}

Value holder_option(Scan *scan, const Symbol *name)
{
    const Slot *slot = scan->options.kind == VALUE_OBJECT
                           ? scope_find(scan->options.object->attributes, name)
                           : NULL;
    return slot ? slot->ever : ABSENT;
}
