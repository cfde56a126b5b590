/* Matches a call's arguments to a function's parameters. */
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/package.h"

typedef struct {
    const CallArgs *args;
    size_t next;    /* where to look for the next positional argument */
    bool self_left; /* the receiver has not been taken */
} Supply;

static const Argument *next_positional(Supply *supply)
{
    while (supply->next < supply->args->len)
        if (!supply->args->items[supply->next++].keyword)
            return &supply->args->items[supply->next - 1];
    return NULL;
}

static const Argument *argument_for(Supply *supply, const PyNode *param)
{
    const CallArgs *args = supply->args;
    const Argument *given = param->op == PY_PARAM_KEYWORD_ONLY ? NULL : next_positional(supply);
    for (size_t i = 0; i < args->len && !given && param->op != PY_PARAM_POSITIONAL_ONLY; i++)
        if (args->items[i].keyword && strcmp(args->items[i].keyword, param->name->text) == 0)
            given = &args->items[i];
    return given;
}

static bool takes_self(Supply *supply, const PyNode *param)
{
    bool takes = supply->self_left && param->op <= PY_PARAM_POSITIONAL_ONLY;
    supply->self_left &= !takes;
    return takes;
}

static Value spare_positionals(Scan *scan, Supply *supply)
{
    Value list = collection_new(scan, supply->args->rest.kind == VALUE_ABSENT);
    if (supply->self_left)
        collection_add(scan, list.list, supply->args->self);
    for (const Argument *given; (given = next_positional(supply));)
        collection_add(scan, list.list, given->value);
    collection_add(scan, list.list, supply->args->rest);
    return list;
}

static bool names_a_parameter(const FunctionDef *def, const char *keyword)
{
    PY_EACH (param, def->params)
        if ((param->op == PY_PARAM_PLAIN || param->op == PY_PARAM_KEYWORD_ONLY) &&
            strcmp(param->name->text, keyword) == 0)
            return true;
    return false;
}

static Value spare_keywords(Scan *scan, const FunctionDef *def, const CallArgs *args)
{
    Value dict = collection_new_dict(scan);
    for (size_t i = args->len; i--;) {
        const Argument *given = &args->items[i];
        if (given->keyword && !names_a_parameter(def, given->keyword))
            collection_put(scan, dict.list, hole_literal(given->keyword), given->value);
    }
    if (args->rest.kind != VALUE_ABSENT)
        collection_put(scan, dict.list, value_unknown(scan, 0), args->rest);
    return dict;
}

/* What a caller would pass, going by the annotation. */
static Value of_type(Scan *scan, Value type)
{
    Value unknown = value_unknown(scan, IS_CALLERS), value = ABSENT;
    VALUE_EACH (one, type) {
        Value instance = unknown;
        Library *library = one->kind == VALUE_LIBRARY && one->library->known
                               ? library_result(scan, one->library)
                               : NULL;
        if (library == scan->path_methods)
            instance = fold_path(scan, ONE_ARG(unknown));
        else if (library == scan->text_methods)
            instance.flags |= IS_STRING;
        else if (library)
            instance = library_value(library);
        else if (one->kind == VALUE_CLASS)
            instance = (Value){.kind = VALUE_OBJECT, .object = &one->class->any};
        else if (one->kind == VALUE_LIBRARY)
            instance = value_add(scan, unknown, package_result(scan, one->library));
        value = value_add(scan, value, instance);
    }
    return value;
}

static Value from_unseen_caller(Scan *scan, const Function *function, const PyNode *param,
                                const Parameter *parameter)
{
    if (parameter->cases.kind != VALUE_ABSENT)
        return value_another(scan, parameter->cases);
    Value given = fixture_value(scan, function, scope_symbol(scan, param->name));
    if (given.kind <= VALUE_UNKNOWN)
        given = of_type(scan, parameter->type);
    if (given.kind == VALUE_UNKNOWN && param->mark)
        given.flags |= IS_STRING;
    return value_add(scan, given, parameter->fallback);
}

void function_bind(Scan *scan, const Function *function, const CallArgs *args, bool blind)
{
    Supply supply = {args, 0, args->self.kind != VALUE_ABSENT};
    size_t index = 0;
    scan->fuel -= (int64_t)(function->def->param_count * (1 + args->len / 8));
    if (!scan_can_go_on(scan))
        return;
    PY_EACH (param, function->def->params) {
        const Parameter *parameter = &function->parameters[index];
        const Argument *given;
        Value value;
        if (param->op == PY_PARAM_STAR)
            value = spare_positionals(scan, &supply);
        else if (param->op == PY_PARAM_DOUBLE_STAR)
            value = spare_keywords(scan, function->def, args);
        else if (takes_self(&supply, param))
            value = args->self;
        else if ((given = argument_for(&supply, param)))
            value = given->value;
        else if (blind)
            value = from_unseen_caller(scan, function, param, parameter);
        else
            value = value_add(scan, value_another(scan, args->rest), parameter->fallback);
        value = value_or_unknown(scan, value);
        param->mark |= value.kind == VALUE_TEXT; /* so other callers may give text too */
        if (!index++)
            scan->frame->self = value;
        scope_slot(scan, &scan->frame->names, scope_symbol(scan, param->name))->value = value;
    }
}

bool function_use_defaults(Scan *scan, const Function *function, CallArgs *args)
{
    if (!args->len)
        return false;
    scan->fuel -= (int64_t)(function->def->param_count * (args->len / 8));
    if (!scan_can_go_on(scan))
        return false;
    args->items = (Argument *)arena_copy(&scan->arena, args->items, args->len * sizeof(Argument));
    Supply supply = {args, 0, args->self.kind != VALUE_ABSENT};
    const Parameter *parameter = function->parameters;
    bool replaced = false;
    PY_EACH (param, function->def->params) {
        Value fallback = parameter++->fallback;
        if (param->op >= PY_PARAM_STAR || takes_self(&supply, param))
            continue;
        const Argument *given = argument_for(&supply, param);
        if (given && value_is_notable(fallback) && !value_same(fallback, given->value)) {
            /* No run that replaces it shows what it is. */
            args->items[given - args->items].value =
                origin_picked(fallback, value_unknown(scan, 0));
            replaced = true;
        }
    }
    return replaced;
}
