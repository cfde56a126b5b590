/* What pytest, click and argparse pass to a function, going by its parameters' names. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/holder.h"
#include "engine/lang/python/scan/walk.h"

enum { DEEPEST_FIXTURE = 6 };

static Value from_own_fixture(Scan *scan, Symbol *name)
{
    const Slot *slot = scope_find(&scan->module->names, name);
    if (!slot || slot->ever.kind != VALUE_FUNCTION)
        return ABSENT;
    Function *fixture = slot->ever.function;
    if (!fixture->is_fixture || fixture->active || scan->calls > DEEPEST_FIXTURE ||
        !scan_has_fuel(scan))
        return ABSENT;
    Value given =
        function_follow(scan, fixture, &(CallArgs){.rest = value_unknown(scan, IS_CALLERS)}, true);
    return fixture->def->yields ? function_enter_generator(scan, given) : given;
}

static void add_cases(Scan *scan, Function *function, const char *name, Value cases)
{
    Parameter *parameter = function->parameters;
    scan->fuel -= (int64_t)function->def->param_count;
    for (const PyNode *param = function->def->params->child; param;
         param = param->next, parameter++)
        if (text_equal(param->name->text, name))
            parameter->cases = value_add(scan, parameter->cases, cases);
}

static void add_param(Scan *scan, Function *fixture, Value param)
{
    add_cases(scan, fixture, "request",
              holder_namespace(scan, &(CallArgs){&(Argument){param, "param"}, 1}));
}

/* A mark on a class holds for each of its methods. */
static void mark(Scan *scan, Value marked, const char *name, Value cases)
{
    if (marked.kind == VALUE_FUNCTION)
        add_cases(scan, marked.function, name, cases);
    if (marked.kind != VALUE_CLASS)
        return;
    for (const Slot *slot = marked.class->frame->names.first; slot; slot = slot->next, scan->fuel--)
        if (slot->ever.kind == VALUE_FUNCTION && slot->ever.function->def->is_test)
            add_cases(scan, slot->ever.function, name, cases);
}

static Value column_of(Scan *scan, Value rows, size_t index)
{
    Value column = ABSENT, key = value_integer((int64_t)index);
    if (rows.kind != VALUE_LIST || rows.list->is_dict || !rows.list->items.len)
        return item_get(scan, collection_element(scan, rows), key);
    for (size_t i = 0; i < rows.list->items.len && scan_can_go_on(scan); i++, scan->fuel--)
        column = value_add(scan, column, item_get(scan, rows.list->items.items[i], key));
    return column;
}

/* pytest.param */
Value fixture_case(Scan *scan, const CallArgs *args)
{
    Value row = collection_of_arguments(scan, args, 0);
    row.list->exact &= args->rest.kind == VALUE_ABSENT;
    return row.list->exact && row.list->items.len == 1 ? row.list->items.items[0] : row;
}

/* The decorator holds the names, the rows, and whether a fixture stands in between. */
Value fixture_parametrize(Scan *scan, const CallArgs *args)
{
    Argument held[] = {{args_get(args, 0, "argnames")},
                       {args_get(args, 1, "argvalues")},
                       {args_get(args, 2, "indirect")}};
    effect_escape(scan, held[1].value);
    effect_escape(scan, args_get(args, 3, "ids"));
    return call_bind(scan, library_value_of(scan, "pytest.<cases>"),
                     &(CallArgs){held, ARRAY_LEN(held)});
}

Value fixture_apply_cases(Scan *scan, const CallArgs *args)
{
    Value rows = args_at(args, 1), marked = args_at(args, 3);
    Strings names = holder_names(scan, args_at(args, 0));
    for (size_t i = 0; i < names.len && scan_can_go_on(scan); i++) {
        Value cases = names.len == 1 ? collection_element(scan, rows) : column_of(scan, rows, i);
        /* With one name in a list, each row is a tuple of one. */
        if (names.len == 1 && args_at(args, 0).kind == VALUE_LIST)
            cases =
                value_add(scan, column_of(scan, rows, 0), value_without(scan, cases, VALUE_LIST));
        if (args_at(args, 2).kind != VALUE_ABSENT) {
            const Slot *fixture =
                scope_find(&scan->module->names, scope_named(scan, names.items[i]));
            if (fixture && fixture->ever.kind == VALUE_FUNCTION)
                add_param(scan, fixture->ever.function, cases);
            cases = value_either(scan, cases, value_unknown(scan, IS_CALLERS));
        }
        if (cases.kind != VALUE_UNKNOWN)
            mark(scan, marked, names.items[i], cases);
    }
    effect_escape(scan, marked);
    return marked;
}

void fixture_apply_module_marks(Scan *scan, Value defined)
{
    if (defined.kind != VALUE_FUNCTION || !defined.function->def->is_test)
        return;
    const Slot *slot = scope_find(&scan->module->names, scope_named(scan, "pytestmark"));
    Value marks = slot ? slot->value : ABSENT;
    marks = marks.kind == VALUE_LIST ? collection_element(scan, marks) : marks;
    VALUE_EACH (one, marks)
        if (one->kind == VALUE_BOUND)
            call_value(scan, *one, ONE_ARG(defined));
}

/* pytest.fixture, with or without arguments. */
Value fixture_declare(Scan *scan, const CallArgs *args)
{
    Value function = args_at(args, 0), params = args_get(args, -1, "params");
    if (function.kind != VALUE_FUNCTION)
        return call_bind(scan, library_value_of(scan, "pytest.fixture"),
                         &(CallArgs){&(Argument){params, "params"}, 1});
    if (params.kind != VALUE_ABSENT) {
        effect_escape(scan, params);
        add_param(scan, function.function, collection_element(scan, params));
    }
    function.function->is_fixture = true;
    function_escape(scan, function.function);
    return function;
}

Value fixture_folder(Scan *scan, const CallArgs *args)
{
    (void)args;
    return hole_new(scan, HOLE_OWN_TEMP, IS_PATH);
}

Value fixture_value(Scan *scan, const Function *function, Symbol *name)
{
    const char *text = name->text.data;
    if (!function->def->is_test && !function->is_fixture) { /* it may be a command line's */
        if (function->escaped && text_equal(text, "args"))
            return scan->options;
        return function->escaped && library_is_imported(scan, "click") ? holder_option(scan, name)
                                                                       : ABSENT;
    }
    Value own = from_own_fixture(scan, name);
    if (own.kind != VALUE_ABSENT)
        return own;
    if (text_is_among(text, "tmp_path tmpdir"))
        return fixture_folder(scan, NULL);
    if (text_is_among(text, "tmp_path_factory tmpdir_factory"))
        return library_value_of(scan, "pytest.TempPathFactory()");
    if (text_equal(text, "monkeypatch"))
        return library_value_of(scan, "pytest.MonkeyPatch()");
    if (text_equal(text, "mocker"))
        return library_value_of(scan, "pytest_mock.MockerFixture()");
    return ABSENT;
}
