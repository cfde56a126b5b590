/* Few literals could be a credential, so each that could asks the nodes above it what it is. */
#include "engine/lang/python/secrets/literals.h"

#include "engine/base/text.h"
#include "engine/lang/python/secrets/roles.h"
#include "engine/lang/python/syntax/token.h"
#include "engine/policy/secrets/looks.h"

enum { SHORTEST = 6, LONG = 12, LONGEST = 4096 };

/* A variable that was given text, which only its use can mark. */
typedef struct {
    VEC(Bytes) texts;
    const PyNode *statement; /* that gave them */
    bool is_table;           /* they are a dictionary's values */
} Variable;

typedef struct {
    PyRoles roles;
    Arena *arena;
    Map variables;     /* by name */
    uint64_t assigned; /* a bit for the size of each of those names */
    Map values;        /* to their kind */
} Walk;

/* Spares plain words, names and most sentences the questions. */
static bool could_be_secret(Bytes text)
{
    if (text.size < SHORTEST || text.size > LONGEST)
        return false;
    size_t marks = 0, breaks = 0, spaces = 0, capitals = 0;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '\n' || (spaces && (marks || capitals)))
            return false;
        spaces += byte == ' ';
        breaks += byte == ' ' || byte == '-';
        capitals += byte >= 'A' && byte <= 'Z';
        marks += (byte >= '0' && byte <= '9') || (byte > ' ' && byte <= '+') || byte == '@' ||
                 byte == '?' || byte == '^';
    }
    return marks || (text.size >= LONG && breaks + capitals >= 2);
}

static OUT_OF_LINE bool mark(Walk *walk, PyRole role, Bytes text)
{
    if (!hint_fits(role.hint, role.name, text) || looks_like_code(text, text))
        return false;
    *map_put(walk->arena, &walk->values, text) =
        (void *)(role.hint == HINT_PASSWORD || role.hint == HINT_NEAR ? "password" : "secret");
    return true;
}

static OUT_OF_LINE void note_assignment(Walk *walk, const PyStep *step)
{
    bool is_table = step->up->node->kind == PY_PAIR && step->index;
    const PyStep *value = is_table ? step->up->up : step;
    const PyNode *statement = value->up->node;
    if ((statement->kind != PY_ASSIGN && statement->kind != PY_ANN_ASSIGN) || value->node->next ||
        !*role_name_of(statement->child))
        return;
    walk->assigned |= (uint64_t)1 << statement->child->name->size % 64;
    void **slot = map_put(walk->arena, &walk->variables, bytes_of(role_name_of(statement->child)));
    Variable *variable = *slot = *slot ? *slot : ARENA_NEW(walk->arena, Variable);
    if (variable->statement != statement)
        *variable = (Variable){.statement = statement, .is_table = is_table};
    VEC_PUSH(walk->arena, &variable->texts, step->node->text);
}

/* From a table to users[name] or users.get(name); NULL for any other use. */
static const PyStep *lookup_in(const PyStep *table)
{
    const PyStep *use = table->up;
    if (use->node->kind == PY_ATTRIBUTE && text_equal(role_name_of(use->node), "get") &&
        use->up->node->kind == PY_CALL)
        table = use, use = use->up;
    else if (use->node->kind != PY_SUBSCRIPT)
        return NULL;
    return !table->index && table->node->next && table->node->next->kind != PY_STRING ? use : NULL;
}

static OUT_OF_LINE void follow_use(Walk *walk, const PyStep *step)
{
    Bytes name = bytes_of(role_name_of(step->node));
    Variable *variable = map_get(&walk->variables, name);
    if (!variable || !variable->texts.len || (variable->is_table && !(step = lookup_in(step))))
        return;
    PyRole role = role_of(&walk->roles, step, MOST_LEVELS);
    if (role.hint < HINT_SECRET || hint_names_example(name))
        return;
    VEC_EACH (text, &variable->texts)
        mark(walk, role, *text);
    variable->texts.len = 0;
}

static void visit_children(Walk *walk, const PyStep *up)
{
    PyStep step = {.up = up};
    PY_EACH (node, up->node) {
        step.node = node;
        if ((node->kind == PY_STRING || node->kind == PY_BYTES) && could_be_secret(node->text) &&
            !mark(walk, role_of(&walk->roles, &step, MOST_LEVELS), node->text))
            note_assignment(walk, &step);
        else if ((node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) &&
                 walk->assigned >> node->name->size % 64 & 1 && !(node->flags & PY_STORE))
            follow_use(walk, &step);
        if (node->child)
            visit_children(walk, &step);
        step.previous = node;
        step.index++;
    }
}

Bytes literals_body(Bytes token)
{
    size_t prefix = 0;
    while (prefix < 2 && prefix < token.size && strchr("bfrtuBFRTU", token.data[prefix]))
        prefix++;
    const char *quote = token.data + prefix;
    size_t rest = token.size - prefix;
    if (rest < 2 || !strchr("'\"", *quote) || quote[rest - 1] != *quote)
        return token;
    size_t quotes = rest >= 6 && quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    return (Bytes){quote + quotes, rest - 2 * quotes};
}

static Bytes body_of(Bytes source, const CodeSpan *span)
{
    return literals_body((Bytes){source.data + span->start, span->end - span->start});
}

/* Adds the literals from `first` on if together they are a value, as "ab" "cd" is abcd. Gives how
 * many they are. */
static size_t locate(Walk *walk, Arena *arena, Bytes source, const CodeSpan *first,
                     const CodeSpan *end, SecretList *found)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf joined = {0};
    for (const CodeSpan *last = first;
         last < end && last < first + MOST_SIBLINGS && last->kind == SPAN_STRING; last++) {
        Bytes body = body_of(source, last), plain = text_unescaped(&scratch, body);
        if (joined.size + plain.size > LONGEST)
            break;
        buf_add(&joined, plain.data, plain.size);
        const char *kind = last == first ? map_get(&walk->values, body) : NULL;
        if (!kind && !(kind = map_get(&walk->values, buf_bytes(&joined))))
            continue;
        for (const CodeSpan *span = first; span <= last; span++)
            if ((body = body_of(source, span)).size)
                VEC_PUSH(arena, found,
                         (Secret){(size_t)(body.data - source.data), body.size, kind});
        return (size_t)(last - first) + 1;
    }
    return 1;
}

SecretList literals_find(Arena *arena, Bytes source, const PyTree *tree)
{
    AUTO_ARENA Arena scratch = {0};
    Walk walk = {{&scratch, tree->root}, &scratch};
    SecretList found = {0};
    visit_children(&walk, &(PyStep){tree->root});
    CodeSpans spans = walk.values.len ? py_spans(&scratch, source) : (CodeSpans){0};
    for (size_t at = 0; at < spans.len;)
        at += locate(&walk, arena, source, spans.items + at, spans.items + spans.len, &found);
    return found;
}
