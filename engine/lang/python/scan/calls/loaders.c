/* Calls that can run what their data says: pickle and its kin, YAML with tags, and formulas. Data
 * that the snippet dumped itself is safe, and so is a formula that it writes out. */
#include "engine/base/pattern.h"
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/policy/secrets/hint.h"

#define PICKLERS "pickle dill cloudpickle marshal"

static const char loads_any[] = "Loads data that it did not make, in a way that can run code.";
static const char loads_own[] = "Loads data that the scan cannot read, in a way that can run code.";

static void judge(Scan *scan, Value data)
{
    unsigned flags = value_derived(scan, data).flags;
    if (!(flags & IS_SEALED))
        effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), NULL, loads_any);
    else if (flags & IS_MADE)
        effect_doubt(scan, RULE_DYNAMIC_CODE, NULL, loads_own);
    scan->effects++;
}

/* By position, or under whichever name this function has for it. */
static Value data_of(const CallArgs *args)
{
    for (size_t i = 0; i < args->len; i++)
        if (!args->items[i].keyword ||
            text_is_among(
                args->items[i].keyword,
                "file f str string bytes stream filename filepath filepath_or_buffer path expr ex "
                "a s source formula data"))
            return args->items[i].value;
    return args->rest;
}

static Value unpickles(Scan *scan, const CallArgs *args)
{
    judge(scan, data_of(args));
    return ABSENT;
}

static Value unpickles_file(Scan *scan, const CallArgs *args)
{
    judge(scan, origin_contents(scan, data_of(args)));
    return ABSENT;
}

/* Overriding find_class is how pickle is made safe. */
static Value unpickler(Scan *scan, const CallArgs *args)
{
    bool restricted = scope_named(scan, "find_class")->is_method;
    return restricted ? ABSENT : unpickles(scan, args);
}

static Value torch_load(Scan *scan, const CallArgs *args)
{
    bool safe = value_same(args_get(args, BY_KEYWORD, "weights_only"), value_integer(1));
    return safe ? ABSENT : unpickles_file(scan, args);
}

static Value numpy_load(Scan *scan, const CallArgs *args)
{
    bool safe =
        value_is_surely_false(args_get(&(CallArgs){args->items, args->len}, 2, "allow_pickle"));
    return safe ? ABSENT : unpickles_file(scan, args);
}

/* A shelf at a place that the snippet chose is its own store. */
static Value shelf(Scan *scan, const CallArgs *args)
{
    Value path = args_get(args, 0, "filename");
    if (value_taint(path) & IS_CALLERS && !hole_equals(args_get(args, 1, "flag"), "n"))
        judge(scan, path);
    return ABSENT;
}

static bool is_written_out(Value text)
{
    return text.kind == VALUE_TEXT && !(text.flags & IS_STREAM) &&
           !(hole_kinds(hole_bytes(text)) & ~(1U << HOLE_ENTRY));
}

static Value loads_yaml(Scan *scan, const CallArgs *args)
{
    Value data = data_of(args);
    VALUE_EACH (one, data)
        if (!is_written_out(*one) || hole_holds(*one, "python") || hole_holds(*one, "%TAG"))
            judge(scan, *one);
    scan->effects++;
    return ABSENT;
}

static bool is_safe_loader(Value loader)
{
    if (loader.kind == VALUE_CLASS && loader.class->outside_bases.len)
        loader = library_value(loader.class->outside_bases.items[0]);
    return loader.kind == VALUE_LIBRARY && text_equal(loader.library->name, "yaml.SafeLoader");
}

static Value loads_yaml_with(Scan *scan, const CallArgs *args)
{
    Value loader = args_get(args, 1, "Loader");
    VALUE_EACH (one, loader)
        if (!is_safe_loader(*one))
            return loads_yaml(scan, args);
    return ABSENT;
}

static Value ruamel_loader(Scan *scan, const CallArgs *args)
{
    bool unsafe = hole_equals(args_get(args, 0, "typ"), "unsafe");
    return unsafe ? library_value_of(scan, "ruamel.yaml.unsafe") : ABSENT;
}

/* Many formulas are no Python, as "2x" and "a > @b". One that can call nothing but what it names
 * needs no reading: without text, attributes or chr, no name leads outside. */
static void judge_formula(Scan *scan, Value formula)
{
    if (!is_written_out(formula)) {
        if (formula.kind > VALUE_INTEGER ||
            (formula.kind == VALUE_UNKNOWN && !(formula.flags & IS_NUMBER)))
            judge(scan, formula);
        return;
    }
    const char *text = hole_show(scan, formula);
    bool calls = hole_holds(formula, "(");
    if (hole_holds(formula, "__") || (calls && py_is_valid(bytes_of(text))))
        dynamic_run(scan, formula, scope_new_frame(scan, FRAME_FUNCTION, scan->frame));
    else if (calls &&
             (hole_holds(formula, "@") || hole_holds(formula, "'") || hole_holds(formula, "\"")))
        judge(scan, formula);
}

static Value evaluates(Scan *scan, const CallArgs *args)
{
    Value formula = data_of(args);
    VALUE_EACH (one, formula)
        judge_formula(scan, *one);
    scan->effects++;
    return ABSENT;
}

/* sympy's functions take its expressions, and evaluate text. */
static Value evaluates_text(Scan *scan, const CallArgs *args)
{
    for (size_t i = 0; i < args->len; i++)
        VALUE_EACH (one, args->items[i].value)
            if (!args->items[i].keyword && (one->kind == VALUE_TEXT || one->flags & IS_STRING))
                judge_formula(scan, *one);
    scan->effects++;
    return ABSENT;
}

/* A template can reach any object. One that is read from the snippet's own choice of file is taken
 * for part of the program. */
static Value renders(Scan *scan, const CallArgs *args)
{
    Value template = data_of(args);
    VALUE_EACH (one, template)
        if (one->kind == VALUE_TEXT ? !is_written_out(*one) : one->flags & (IS_CALLERS | IS_STRING))
            judge(scan, *one);
    scan->effects++;
    return ABSENT;
}

/* Databases and trees have a `query` too. The receiver's name tells best, and then the imports. */
static bool is_of_frame(Scan *scan, const CallArgs *args, Value formula)
{
    bool text = formula.kind == VALUE_TEXT, query = text_equal(args->name, "query");
    if (query && text && (hole_holds(formula, "SELECT ") || hole_holds(formula, "select ")))
        return false;
    Bytes receiver = bytes_of(text_or_empty(args->receiver));
    if (hint_has_word(receiver, "DF|DATAFRAME|FRAME|GDF|CSV|EXCEL|PARQUET") ||
        hole_equals(args_get(args, BY_KEYWORD, "engine"), "python"))
        return true;
    bool other =
        hint_has_word(receiver, "SESSION|DB|DATABASE|CONN|CONNECTION|CURSOR|CLIENT|API|TREE|KDTREE|"
                                "INDEX|COLLECTION|STORE") ||
        library_is_imported(scan, "sqlalchemy") || library_is_imported(scan, "duckdb") ||
        (!text && (library_is_imported(scan, "scipy") || library_is_imported(scan, "sklearn")));
    return library_is_imported(scan, "pandas") && !(other && query);
}

/* Tcl can start programs and write files. Of its commands, a window's own do neither. */
static Value evaluates_tcl(Scan *scan, const CallArgs *args)
{
    static Pattern harmless = {"^(?:(?:::)?t?tk::\\w++|tk|wm|winfo|info|update|expr|set|puts|font|"
                               "package require)(?: [^[;\\n]*+)?$"},
                   runs = {
                       "^(?:::)?(?:exec|eval|source|open|file|socket|load|after|uplevel|interp)$"};
    bool by_words = text_equal(args->name, "call");
    Value script = args_at(args, 0);
    if (text_is_among(text_or_empty(args->receiver), "tk tcl") ||
        (!by_words &&
         (library_is_imported(scan, "tkinter") || library_is_imported(scan, "customtkinter"))))
        VALUE_EACH (one, script)
            if (one->kind != VALUE_ABSENT &&
                (value_taint(*one) & (IS_CALLERS | IS_MADE) ||
                 (by_words
                      ? one->kind == VALUE_TEXT && pattern_finds(&runs, hole_bytes(*one))
                      : one->kind != VALUE_TEXT || !pattern_finds(&harmless, hole_bytes(*one)) ||
                            !(is_written_out(*one) || hole_holds(*one, "tk::PlaceWindow ")))))
                effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), NULL,
                              "Runs Tcl, which the scan cannot read.");
    effect_escape_args(scan, args);
    return ABSENT;
}

static Value frame_evaluates(Scan *scan, const CallArgs *args)
{
    Value formula = data_of(args);
    if ((value_may_be(formula, VALUE_TEXT) || value_may_be(formula, VALUE_UNKNOWN)) &&
        is_of_frame(scan, args, formula))
        evaluates(scan, args);
    else if (text_equal(args->name, "eval"))
        return evaluates_tcl(scan, args);
    effect_escape_args(scan, args);
    return ABSENT;
}

static Value keras_load(Scan *scan, const CallArgs *args)
{
    bool unsafe = value_same(args_get(args, BY_KEYWORD, "safe_mode"), value_integer(0));
    return unsafe ? unpickles_file(scan, args) : ABSENT;
}

#define JUDGED(function) .fold = (function), .flags = CALL_LOADS

const CallRow calls_loaders[] = {
    {"import", "_pickle cPickle pickle5", .same = "pickle"},
    {PICKLERS, "load loads _load _loads", JUDGED(unpickles)},
    {PICKLERS " jsonpickle", "dumps encode", .fold = origin_sealed},
    {PICKLERS, "dump", {ARG(DUMP, 1, "file")}},
    {PICKLERS, "Pickler", {ARG(DUMP, 0, "file")}},
    {PICKLERS, "Unpickler _Unpickler", .fold = unpickler, .flags = CALL_INHERITED},
    {"jsonpickle", "decode loads", JUDGED(unpickles)},
    {"dill", "load_session load_module", BREAKS(DYNAMIC_CODE)},
    {"shelve",
     "open DbfilenameShelf",
     {ARG(OPEN, 0, "filename"), ARG(MODE, 1, "flag", "c")},
     .fold = shelf,
     .flags = CALL_INHERITED},

    {"pandas", "read_pickle", {ARG(FETCH, 0, "filepath_or_buffer")}, JUDGED(unpickles_file)},
    {"pandas",
     "to_pickle",
     {ARG(CREATE, 1, "filepath_or_buffer"), ARG(DUMP, 1, "filepath_or_buffer")}},
    {"*", "to_pickle", {ARG(CREATE, 0, "path"), ARG(DUMP, 0, "path")}},
    {"numpy", "load", {ARG(READ, 0, "file")}, .fold = numpy_load},
    {"joblib", "load", {ARG(READ, 0, "filename")}, JUDGED(unpickles_file)},
    {"joblib", "dump", {ARG(CREATE, 1, "filename"), ARG(DUMP, 1, "filename")}},
    {"sklearn.externals", "joblib", .same = "joblib"},
    {"networkx", "read_gpickle", {ARG(READ, 0, "path")}, JUDGED(unpickles_file)},
    {"keras.models keras.saving", "load_model", {ARG(READ, 0, "filepath")}, .fold = keras_load},
    {"torch", "serialization", .same = "torch"},
    {"torch torch.jit", "load", {ARG(READ, 0, "f")}, JUDGED(torch_load)},
    {"torch torch.jit", "save", {ARG(CREATE, 1, "f"), ARG(DUMP, 1, "f")}},

    {"yaml", "load load_all", JUDGED(loads_yaml_with)},
    {"yaml", "unsafe_load unsafe_load_all full_load full_load_all", JUDGED(loads_yaml)},
    {"yaml", "Loader CLoader UnsafeLoader CUnsafeLoader FullLoader CFullLoader",
     .fold = loads_yaml},
    {"yaml", "SafeLoader", .flags = CALL_HARMLESS},
    {"yaml", "CSafeLoader BaseLoader CBaseLoader", .same = "yaml.SafeLoader"},
    {"yaml", "loader cyaml", .same = "yaml"},
    {"yaml",
     "dump safe_dump dump_all safe_dump_all",
     {ARG(DUMP, 1, "stream")},
     .fold = origin_sealed},
    {"ruamel.yaml", "YAML", .fold = ruamel_loader},
    {"ruamel.yaml.unsafe", "load load_all", JUDGED(loads_yaml)},

    {"pandas", "eval", JUDGED(evaluates)},
    {"*", "eval query", .fold = frame_evaluates, .flags = CALL_HARMLESS},
    {"*", "call evalfile", .fold = evaluates_tcl},
    {"numexpr", "evaluate", JUDGED(evaluates)},
    {"sympy", "core parsing sympy_parser", .same = "sympy"},
    {"sympy symengine", "sympify parse_expr", JUDGED(evaluates)},
    {"sympy", "S", .fold = evaluates},
    {"sympy",
     "simplify nsimplify trigsimp expand factor cancel apart together collect solve solveset "
     "nsolve "
     "roots diff integrate limit series summation lambdify N Eq Poly plot",
     .fold = evaluates_text},
    {"sympy", "symbols Symbol Dummy Function Integer Rational Float", .fold = origin_sealed},
    {"sympy", "pi E I oo", .fold = origin_sealed, .flags = CALL_CONSTANT},
    {"patsy", "dmatrix dmatrices", .fold = renders},
    {"statsmodels.formula.api", "ols wls gls glm logit probit poisson mixedlm", .fold = renders},
    {"jinja2", "Template", .fold = renders},
    {"jinja2.Environment()", "from_string compile_expression", .fold = renders},
    {"flask", "render_template_string stream_template_string", .fold = renders},
    {0},
};
