/* `def`, `lambda` and decorators. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/mock.h"
#include "engine/lang/python/scan/walk.h"

static FunctionDef *def_of(Scan *scan, PyNode *node)
{
    if (node->mark)
        return scan->defs.items[node->mark - 1];
    FunctionDef *def = ARENA_NEW(&scan->arena, FunctionDef);
    bool lambda = node->kind == PY_LAMBDA;
    def->params = py_child(node, lambda ? 0 : 2);
    def->body = py_child(node, lambda ? 1 : 4);
    def->line = scan->pinned_line ? scan->pinned_line : node->line;
    def->pinned_line = scan->pinned_line;
    def->is_test = !lambda && text_starts(node->name->text, "test");
    def->is_main = !lambda && text_equal(node->name->text, "main");
    def->is_async = node->flags & PY_ASYNC;
    PY_EACH (param, def->params)
        def->param_count++;
    VEC_PUSH(&scan->arena, &scan->defs, def);
    node->mark = (uint32_t)scan->defs.len;
    return def;
}

/* `Path | None` and `Optional[Path]` are a Path. */
static Value type_of(Scan *scan, PyNode *annotation)
{
    const PyNode *generic = annotation->child;
    if (annotation->kind == PY_SUBSCRIPT &&
        (generic->kind == PY_NAME || generic->kind == PY_ATTRIBUTE) &&
        text_is_among(generic->name->text, "Optional Union"))
        return type_of(scan, generic->next);
    if (annotation->kind != PY_BINARY && annotation->kind != PY_TUPLE)
        return evaluate_quietly(scan, annotation);
    Value type = ABSENT;
    PY_EACH (option, annotation)
        type = value_add(scan, type, evaluate_quietly(scan, option));
    return value_without(scan, type, VALUE_NONE);
}

/* Python calls most special methods by itself. The scan follows it only for these. */
static bool is_called_unseen(const char *name)
{
    return text_starts(name, "__") && text_ends(name, "__") &&
           !text_is_among(
               name, "__init__ __post_init__ __call__ __enter__ __exit__ __aenter__ __aexit__");
}

void function_note_name(Scan *scan, Function *function, const char *name)
{
    const Frame *frame = scan->frame;
    while (frame->kind == FRAME_CLASS)
        frame = frame->outer;
    function->is_public |= frame == scan->module && (name[0] != '_' || text_ends(name, "__"));
}

Value function_define(Scan *scan, PyNode *node)
{
    Function *function = ARENA_NEW(&scan->arena, Function);
    function->def = def_of(scan, node);
    function->frame = scan->frame;
    function->escaped_at = UINT32_MAX;
    scope_share(scan->frame);
    Parameter *parameter = function->parameters =
        arena_alloc(&scan->arena, function->def->param_count * sizeof *parameter);
    PY_EACH (param, function->def->params) {
        parameter->type = type_of(scan, param->child);
        parameter++->fallback = evaluate(scan, param->child->next);
    }
    if (node->kind == PY_FUNCTION && scan->frame->kind == FRAME_CLASS) {
        Symbol *name = scope_symbol(scan, node->name);
        name->is_method = true;
        function->class = scan->frame->class;
        function->attribute = name;
        function->escaped = is_called_unseen(name->text.data);
    }
    if (node->kind == PY_FUNCTION)
        function_note_name(scan, function, node->name->text);
    VEC_PUSH(&scan->arena, &scan->functions, function);
    return (Value){.kind = VALUE_FUNCTION, .function = function};
}

Value function_set_binding(Scan *scan, const CallArgs *args)
{
    Value function = args_get(args, 0, "fget");
    Binding binding = text_equal(args->name, "staticmethod")  ? BINDS_NOTHING
                      : text_equal(args->name, "classmethod") ? BINDS_CLASS
                                                              : BINDS_PROPERTY;
    VALUE_EACH (one, function)
        if (one->kind == VALUE_FUNCTION)
            one->function->binding = binding;
    for (size_t i = 1; i < args->len; i++)
        effect_escape(scan, args->items[i].value);
    return function;
}

static Value decorate(Scan *scan, PyNode *decorator, Value defined)
{
    if (decorator->kind == PY_ATTRIBUTE && decorator->child->kind == PY_NAME &&
        text_is_among(decorator->name->text, "setter deleter")) {
        Value property = evaluate(scan, decorator->child);
        if (property.kind == VALUE_FUNCTION) {
            effect_escape(scan, defined);
            return property;
        }
    }
    Value callee = evaluate_quietly(scan, decorator);
    walk_to(scan, decorator);
    if (mock_decorate(scan, callee, defined))
        return defined;
    Value result = call_value(scan, callee, ONE_ARG(defined));
    /* What an unknown decorator gives most likely calls the function with the same arguments. */
    return value_without(scan, result, VALUE_LIBRARY).kind == VALUE_UNKNOWN ? defined : result;
}

void definition_walk(Scan *scan, PyNode *node)
{
    evaluate_quietly(scan, py_child(node, 1));
    if (node->kind == PY_FUNCTION)
        evaluate_quietly(scan, py_child(node, 3));
    Value defined = (node->kind == PY_FUNCTION ? function_define : object_define_class)(scan, node);
    VEC(PyNode *) decorators = {0};
    PY_EACH (decorator, node->child)
        VEC_PUSH(&scan->arena, &decorators, decorator);
    fixture_apply_module_marks(scan, defined);
    while (decorators.len)
        defined = decorate(scan, decorators.items[--decorators.len], defined);
    scope_store(scan, scan->frame, scope_symbol(scan, node->name), defined);
}
