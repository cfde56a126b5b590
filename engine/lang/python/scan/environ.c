#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"

void environ_take_whole(Scan *scan)
{
    effect_report(scan, RULE_BIT(RULE_SECRET_ENV_READ), NULL,
                  "Takes the whole environment, with every secret in it.");
}

Value environ_whole(Scan *scan, const CallArgs *args)
{
    environ_take_whole(scan);
    return value_derived_from_args(scan, args);
}

static Value inherited(Scan *scan, const char *name, Value fallback)
{
    if (text_equal(name, "HOME"))
        return hole_literal(scan->findings->policy->places.home);
    if (text_equal(name, "PWD"))
        return hole_new(scan, HOLE_WORKING_FOLDER, 0);
    if (text_equal(name, "TMPDIR"))
        return hole_new(scan, HOLE_TEMP_FOLDER, 0);
    if (text_is_among(name, "XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME"))
        return value_add(scan, fold_user_folder(scan, &(CallArgs){.name = name}), fallback);
    if (secrets_is_name(name))
        effect_report(scan, RULE_BIT(RULE_SECRET_ENV_READ), name, NULL);
    return value_add(scan, value_unknown(scan, 0), fallback);
}

static Value read_one(Scan *scan, Value name, Value fallback)
{
    const char *known = hole_known(scan, name);
    if (value_taint(name) & IS_LOST)
        effect_unscanned(scan, "A variable's name has more possible values than the scan follows.");
    if (name.kind != VALUE_TEXT)
        return value_add(scan, value_unknown(scan, 0), fallback);
    Value set =
        known ? scope_slot(scan, &scan->environment, scope_named(scan, known))->value : ABSENT;
    if (!value_may_be(set, VALUE_ABSENT))
        return set;
    return value_add(scan, value_without(scan, set, VALUE_ABSENT),
                     inherited(scan, hole_show(scan, name), fallback));
}

Value environ_read(Scan *scan, Value name, Value fallback)
{
    Value value = ABSENT;
    scan->effects++;
    VALUE_EACH (one, name) {
        if (value_taint(*one) & IS_MADE)
            effect_computed(scan, *one, name, hole_show(scan, *one));
        value = value_add(scan, value, read_one(scan, *one, fallback));
    }
    return value;
}

void environ_write(Scan *scan, Value name, Value value)
{
    const char *known = hole_known(scan, name);
    scan->effects++;
    if (known)
        scope_write(scan, scope_slot(scan, &scan->environment, scope_named(scan, known)), value);
}

/* After setdefault the caller's value stays, so the variable does not become the snippet's own. */
Value environ_get(Scan *scan, const CallArgs *args)
{
    if (args->discarded && text_is_among(args->name, "pop setdefault"))
        return NONE_VALUE;
    return environ_read(scan, args_get(args, 0, "key"), args_get(args, 1, "default"));
}

Value environ_set(Scan *scan, const CallArgs *args)
{
    environ_write(scan, args_at(args, 0), args_at(args, 1));
    return NONE_VALUE;
}

/* os.environ.update(...), and mock.patch.dict(os.environ, ...). */
Value environ_update(Scan *scan, const CallArgs *args)
{
    bool patch = text_equal(args->name, "dict");
    Value patched = args_at(args, 0);
    if (patch && !library_is(patched, scan->environ) && !hole_equals(patched, "os.environ"))
        return value_unknown(scan, 0);
    for (size_t i = patch; i < args->len; i++) {
        const Argument *arg = &args->items[i];
        const Values *names = collection_exact(arg->value);
        if (arg->keyword)
            environ_write(scan, hole_literal(arg->keyword), arg->value);
        else if (names && arg->value.list->is_dict)
            for (size_t at = 0; at < names->len; at++, scan->fuel--)
                environ_write(scan, names->items[at], arg->value.list->items.items[at]);
    }
    return value_unknown(scan, 0);
}

static Value expanded(Scan *scan, const CallArgs *args, Value name)
{
    (void)args;
    return environ_read(scan, name, ABSENT);
}

/* os.path.expandvars */
Value environ_expand(Scan *scan, const CallArgs *args)
{
    Value text = args_get(args, 0, "path");
    if (value_taint(text) & IS_MADE)
        effect_computed(scan, text, text, hole_show(scan, text));
    return fold_dollars(scan, text, false, expanded, args);
}
