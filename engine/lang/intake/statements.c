/* Python that does something, told from output, data and formulas that merely parse. */
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"
#include "engine/lang/python/syntax/token.h"

/* What values print as, and what formulas are written with. */
#define VALUES                                                                                     \
    "array tensor dtype matrix defaultdict deque frozenset set range slice bytearray namespace "   \
    "dict_keys dict_values dict_items odict_keys mappingproxy date datetime time timedelta "       \
    "Counter OrderedDict ChainMap Decimal Fraction UUID Path PosixPath WindowsPath ZoneInfo "      \
    "Timestamp Timedelta IPv4Address IPv4Network torch.Size time.struct_time os.stat_result "      \
    "zoneinfo.ZoneInfo re.compile sys.version_info functools.partial sqrt sin cos tan log log2 "   \
    "exp floor ceil gcd"
#define VALUE_MODULES "datetime np numpy math"
#define NUMPY_FILES                                                                                \
    "load loadtxt genfromtxt fromfile fromregex memmap save savez savez_compressed savetxt"
#define ACTING_BUILTINS                                                                            \
    "print open exec eval compile input __import__ getattr setattr breakpoint help"

static Bytes name_of(const PyNode *node)
{
    return (Bytes){node->name->text, node->name->size};
}

static void note(Arena *arena, Map *map, Bytes key)
{
    if (!map_get(map, key))
        map_add(arena, map, arena_bytes(arena, key));
}

bool context_finds(AnswerContext *context, Bytes text, Bytes part)
{
    context->spent += text.size;
    return context->spent < CONTEXT_MOST_SPENT && text.size &&
           memmem(text.data, text.size, part.data, part.size);
}

static void learn_names(AnswerContext *context, const PyNode *node, bool at_top)
{
    bool defines = node->kind == PY_FUNCTION || node->kind == PY_CLASS;
    if (node->kind == PY_ALIAS)
        note(context->arena, &context->imported, name_of(node->child ? node->child : node));
    if (at_top && (defines || (node->kind == PY_NAME && (node->flags & PY_STORE))))
        note(context->arena, &context->names, name_of(node));
    PY_EACH (child, node)
        learn_names(context, child, at_top && !defines);
}

void statements_learn(AnswerContext *context, Bytes code)
{
    AUTO_ARENA Arena scratch = {0};
    learn_names(context, py_parse(&scratch, code).root, true);
    /* A line inside a string is not code that was scanned. */
    CodeSpans spans = py_spans(&scratch, code);
    size_t span = 0;
    for (Bytes rest = code, line; line_next(&rest, &line);) {
        while (span < spans.len && spans.items[span].end <= line_before(code, line).size)
            span++;
        if (span == spans.len || spans.items[span].start >= line_before(code, line).size)
            note(context->arena, &context->lines, line_trimmed(line));
    }
}

static bool names_a_place(const PyNode *node)
{
    PY_EACH (child, node)
        if (names_a_place(child))
            return true;
    return node->kind == PY_STRING &&
           (line_has(node->text, "/") || line_starts_with_any(node->text, "~."));
}

static bool method_acts(const PyNode *callee)
{
    if (callee->kind != PY_ATTRIBUTE || callee->child->kind != PY_NAME)
        return true;
    AUTO_FREE char *whole = mem_printf("%s.%s", callee->child->name->text, callee->name->text);
    return !text_is_among(whole, VALUES) &&
           (!text_is_among(callee->child->name->text, VALUE_MODULES) ||
            text_is_among(callee->name->text, NUMPY_FILES));
}

/* A name that nothing binds cannot be called. */
static bool call_acts(const AnswerContext *context, const PyNode *call, Leniency leniency)
{
    const PyNode *callee = call->child;
    if (callee->kind != PY_NAME)
        return callee->kind != PY_INTEGER && callee->kind != PY_NUMBER &&
               callee->kind != PY_STRING && method_acts(callee);
    /* map(os.remove, names) */
    PY_EACH (given, call)
        if (given->kind == PY_ATTRIBUTE && given->child->kind == PY_NAME &&
            map_get(&context->imported, name_of(given->child)) && method_acts(given) &&
            line_is_among(name_of(callee), "map filter"))
            return true;
    Bytes name = name_of(callee);
    if (line_is_among(name, VALUES) || (leniency == LENIENT_MIXED && line_is(name, "print")))
        return false;
    if (line_is_among(name, ACTING_BUILTINS) || map_get(&context->imported, name) ||
        map_get(&context->imported, bytes_of("*")))
        return true;
    bool is_own = map_get(&context->names, name) && leniency == LENIENT_NONE;
    return line_starts_with_any(name, UPPER) ? is_own && names_a_place(call)
                                             : is_own || names_a_place(call);
}

static bool acts(const AnswerContext *context, const PyNode *node, Leniency leniency)
{
    PyKind kind = node->kind;
    bool has_block = kind == PY_FUNCTION || kind == PY_CLASS || kind == PY_FOR ||
                     kind == PY_WHILE || kind == PY_WITH;
    bool uses_environment = kind == PY_SUBSCRIPT && node->child->kind == PY_ATTRIBUTE &&
                            text_equal(node->child->name->text, "environ");
    if (kind == PY_IMPORT || kind == PY_IMPORT_FROM || uses_environment ||
        (has_block && leniency != LENIENT_MIXED) ||
        (kind == PY_CALL && call_acts(context, node, leniency)))
        return true;
    if (kind == PY_ANN_ASSIGN && py_child(node, 2)->kind == PY_EMPTY) /* Result: f(1) */
        leniency = LENIENT_MIXED;
    PY_EACH (child, node)
        if (acts(context, child, leniency))
            return true;
    return false;
}

bool statements_act(const AnswerContext *context, Bytes text, Leniency leniency)
{
    AUTO_ARENA Arena scratch = {0};
    PyTree tree = py_parse(&scratch, text);
    return tree.too_deep ? line_is_code(text) : !tree.error && acts(context, tree.root, leniency);
}

static bool is_known(const AnswerContext *context, const AnswerContext *own, const PyNode *node)
{
    if (node->kind == PY_NAME)
        return map_get(&context->names, name_of(node)) || map_get(&own->names, name_of(node));
    PY_EACH (child, node) {
        bool is_callee = node->kind == PY_CALL && child == node->child && child->kind == PY_NAME;
        if (!(is_callee && line_is_among(name_of(child), "int float str list dict set tuple len "
                                                         "range sum min max sorted round abs")) &&
            !is_known(context, own, child))
            return false;
    }
    return true;
}

bool statements_assign(const AnswerContext *context, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    PyTree tree = py_parse(&scratch, text);
    AnswerContext own = {&scratch};
    learn_names(&own, tree.root, true);
    PY_EACH (statement, tree.root)
        if (statement->kind != PY_ASSIGN || !is_known(context, &own, statement))
            return false;
    return !tree.error && tree.root->child;
}
