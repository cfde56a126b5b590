/* Code, modules and attributes that are named by a value. One that is known is followed as if it
 * were written out, and any other is held. */
#include "engine/lang/intake/intake.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/package.h"
#include "engine/lang/python/scan/walk.h"

#include <ctype.h>

enum { MOST_NESTED_EVALS = 8 };

static const char shell_magics[] = "pip conda mamba micromamba uv system sx sc run bash sh script "
                                   "perl ruby python python2 python3 cmd !";

static Value hold(Scan *scan, const char *target, const char *message)
{
    effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), target, message);
    return value_unknown(scan, 0);
}

static Value run_text(Scan *scan, const char *text, Frame *frame)
{
    AUTO_ERROR Error error = {0};
    Source source;
    text += strspn(text, " \t");
    if (!text[strspn(text, " \t\r\n")])
        return NONE_VALUE;
    if (!intake_decode(&scan->arena, bytes_of(text), &source, &error) || source.coding)
        return ABSENT;
    scan->fuel -= (int64_t)source.text.size;
    PyTree tree = py_parse(&scan->arena, source.text);
    PyNode *first = tree.root->child;
    Walker walker = scan->walker;
    scan->frame = frame;
    scan->pinned_line = scan->line;
    scan->activation = NULL;
    scan->loop = (LoopExits){0};
    scan->evals++;
    bool dead = scan->dead;
    Value result = NONE_VALUE;
    if (first && first->kind == PY_EXPRESSION && !first->next)
        result = evaluate(scan, first->child);
    else
        walk_block(scan, tree.root);
    scan->dead = dead;
    scan->walker = walker;
    return tree.error ? ABSENT : result;
}

Value dynamic_run(Scan *scan, Value code, Frame *frame)
{
    const char *text = hole_known(scan, code);
    bool followed = text && strlen(text) == code.size && scan->evals < MOST_NESTED_EVALS &&
                    scan->depth < DEEPEST_FOLLOWED && scan_has_fuel(scan);
    scan->effects++;
    Value result = followed ? run_text(scan, text, frame) : ABSENT;
    return result.kind == VALUE_ABSENT ? hold(scan, NULL, NULL) : result;
}

static void import_names(Scan *scan, Frame *frame, Value names)
{
    if (names.kind != VALUE_LIST || !names.list->is_dict) {
        effect_escape(scan, names);
        return;
    }
    for (size_t i = 0; i < names.list->keys.len; i++, scan->fuel--) {
        const char *name = hole_known(scan, names.list->keys.items[i]);
        if (name)
            scope_store(scan, frame, scope_named(scan, name), names.list->items.items[i]);
        else
            effect_escape(scan, names.list->items.items[i]);
    }
}

Value dynamic_eval(Scan *scan, const CallArgs *args)
{
    Value code = args_get(args, 0, "source"), result = ABSENT;
    Value spaces[] = {args_get(args, 1, "globals"), args_get(args, 2, "locals")};
    Frame *frame = library_is(spaces[0], scan->main) ? scan->module : scan->frame;
    Value written = ABSENT;
    for (size_t i = 0; i < ARRAY_LEN(spaces); i++) {
        if (value_is_nothing(spaces[i]) || library_is(spaces[i], scan->main))
            continue;
        if (written.kind == VALUE_ABSENT)
            frame = scope_new_frame(scan, FRAME_FUNCTION, frame);
        import_names(scan, frame, spaces[i]);
        written = spaces[i];
    }
    VALUE_EACH (one, code)
        result = value_add(scan, result, dynamic_run(scan, *one, frame));
    if (written.kind != VALUE_ABSENT)
        for (Slot *slot = frame->names.first; slot; slot = slot->next)
            item_set(scan, written, hole_literal(slot->symbol->text.data), slot->value);
    return result;
}

static Value module_named(Scan *scan, Value name)
{
    const char *module = hole_known(scan, name);
    scan->effects++;
    if (!module || !isalpha((unsigned char)module[strspn(module, "_")]))
        return hold(scan, NULL, "Imports a module whose name is known only at run time.");
    return dynamic_import(scan, module);
}

Value dynamic_import_module(Scan *scan, const CallArgs *args)
{
    return module_named(scan, args_get(args, 0, "name"));
}

/* It gives the top package, unless it is asked for names in the module. */
Value dynamic_dunder_import(Scan *scan, const CallArgs *args)
{
    Value name = args_get(args, 0, "name"), module = module_named(scan, name);
    Value wanted = args_get(args, 3, "fromlist");
    const char *dotted = hole_known(scan, name);
    if (module.kind != VALUE_LIBRARY || !dotted)
        return module;
    const Values *names = collection_exact(wanted);
    for (size_t i = 0; names && i < names->len; i++)
        dynamic_import(
            scan, arena_printf(&scan->arena, "%s.%s", dotted, hole_show(scan, names->items[i])));
    if (names && names->len)
        return module;
    Value top = library_value_of(scan, arena_copy(&scan->arena, dotted, strcspn(dotted, ".")));
    return wanted.kind == VALUE_ABSENT ? top : value_either(scan, top, module);
}

/* "os.path:join" and "os.path.join" */
Value dynamic_resolve_name(Scan *scan, const CallArgs *args)
{
    Value name = args_at(args, 0);
    const char *text = hole_known(scan, name);
    if (text)
        name = hole_literal(text_replace(&scan->arena, bytes_of(text), bytes_of(":"), ".").data);
    return module_named(scan, name);
}

/* For a call that imports the modules which its arguments name, and gives none of them. */
Value dynamic_imports_named(Scan *scan, const CallArgs *args)
{
    for (size_t i = 0; i < args->len; i++) {
        Value names = args->items[i].value;
        names = names.kind == VALUE_LIST ? collection_element(scan, names) : names;
        VALUE_EACH (one, names) {
            const char *name = hole_known(scan, *one);
            if (name)
                effect_imported(scan, name);
        }
    }
    scan->effects++;
    effect_escape_args(scan, args);
    return ABSENT;
}

Value dynamic_loaded_module(Scan *scan, const CallArgs *args)
{
    Value names = args_at(args, 0), module = ABSENT;
    VALUE_EACH (name, names)
        module = value_add(scan, module, module_named(scan, *name));
    return module;
}

static void lookup_blindly(Scan *scan, Value owner)
{
    if (owner.kind == VALUE_LIBRARY && (owner.library->sensitive || owner.library->in_client))
        hold(scan, owner.library->name, "Looks up a name that is known only at run time.");
    else if (owner.kind == VALUE_TEXT && owner.flags & IS_PATH)
        hold(scan, "pathlib.Path", "Looks up a name that is known only at run time.");
    else if (class_of(owner))
        object_escape_class(scan, class_of(owner), true);
    if (library_is(owner, scan->main) || library_is(owner, scan->environ))
        effect_escape(scan, owner);
}

Value dynamic_lookup(Scan *scan, Value owner, Value name, Value fallback)
{
    Value found = fallback;
    scan->effects += value_is_live(owner);
    VALUE_EACH (one, name) {
        const char *known = hole_known(scan, *one);
        if (known) {
            Value value = attribute_get(scan, owner, scope_named(scan, known));
            found = value_add(scan, found, effect_mention(scan, value, NULL));
            continue;
        }
        VALUE_EACH (each, owner)
            lookup_blindly(scan, *each);
        found = value_add(scan, found, value_derived(scan, owner));
        if (owner.kind == VALUE_LIBRARY)
            found = value_add(scan, found, package_result(scan, owner.library));
    }
    return found;
}

void dynamic_store(Scan *scan, Value owner, Value name, Value value)
{
    const char *known = hole_known(scan, name);
    if (known)
        attribute_set(scan, owner, scope_named(scan, known), value);
    else
        effect_escape(scan, value);
}

Value dynamic_getattr(Scan *scan, const CallArgs *args)
{
    return dynamic_lookup(scan, args_at(args, 0), args_at(args, 1), args_at(args, 2));
}

Value dynamic_setattr(Scan *scan, const CallArgs *args)
{
    dynamic_store(scan, args_at(args, 0), args_at(args, 1), args_at(args, 2));
    return NONE_VALUE;
}

Value dynamic_namespace_method(Scan *scan, const CallArgs *args)
{
    Value module = library_value(args->self.library);
    if (text_is_among(args->name, "get pop setdefault __getitem__"))
        return dynamic_lookup(scan, module, args_at(args, 0), args_at(args, 1));
    if (text_equal(args->name, "copy"))
        return args->self;
    effect_escape_args(scan, args);
    if (text_is_among(args->name, "items values"))
        effect_escape(scan, module);
    return value_unknown(scan, 0);
}

/* globals(), locals() and vars() */
Value dynamic_vars(Scan *scan, const CallArgs *args)
{
    Value owner = args_at(args, 0);
    bool global = text_equal(args->name, "globals") || scan->frame == scan->module;
    if (owner.kind == VALUE_ABSENT && !global) {
        Value names = collection_new_dict(scan);
        for (Slot *slot = scan->frame->names.first; slot; slot = slot->next, scan->fuel--)
            if (slot->value.kind != VALUE_ABSENT)
                collection_put(scan, names.list, hole_literal(slot->symbol->text.data),
                               slot->value);
        return names;
    }
    return attribute_get(scan, owner.kind == VALUE_ABSENT ? library_value(scan->main) : owner,
                         scope_named(scan, "__dict__"));
}

/* operator.attrgetter and methodcaller give a function that remembers these arguments. */
Value dynamic_getter(Scan *scan, const CallArgs *args)
{
    CallArgs kept = *args;
    kept.self = hole_literal(args->name);
    return call_bind(scan, library_value_of(scan, "operator.<getter>"), &kept);
}

Value dynamic_apply_getter(Scan *scan, const CallArgs *args)
{
    size_t last = args->len;
    while (last && args->items[last - 1].keyword)
        last--;
    if (last < 2)
        return value_unknown(scan, 0);
    Value name = args->items[0].value, found = args->items[last - 1].value;
    const char *dotted = hole_known(scan, name);
    if (!dotted)
        found = dynamic_lookup(scan, found, name, ABSENT);
    for (size_t size; dotted && *dotted; dotted += size + (dotted[size] == '.')) {
        size = strcspn(dotted, ".");
        found = dynamic_lookup(scan, found, hole_view(dotted, size, 0), ABSENT);
    }
    if (hole_equals(args->self, "methodcaller"))
        return call_value(scan, found, &(CallArgs){args->items + 1, last - 2});
    for (size_t i = 1; i < last - 1; i++)
        effect_escape(
            scan, dynamic_lookup(scan, args->items[last - 1].value, args->items[i].value, ABSENT));
    return last == 2 ? found : value_unknown(scan, 0);
}

void dynamic_notebook_line(Scan *scan, PyNode *node)
{
    const char *text = text_valid(&scan->arena, node->text), *name = text + strspn(text, "%");
    const char *word = arena_copy(&scan->arena, name, strcspn(name, " \t"));
    if (text[0] == '!' || text_is_among(word, shell_magics))
        effect_report(scan, RULE_BIT(RULE_SUBPROCESS), name + strspn(name, "! \t"), NULL);
    else
        effect_report(scan, RULE_BIT(RULE_SYNTAX_ERROR), NULL,
                      "Is a notebook's magic line, which Python cannot run.");
    if (node->child)
        walk_assign(scan, node->child, value_unknown(scan, 0));
}
