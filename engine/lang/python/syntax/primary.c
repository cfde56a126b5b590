/* Atoms and displays, and the calls, subscripts and attributes that follow them. */
#include "engine/lang/python/syntax/parser.h"

static bool is_bare(const PyNode *node, PyKind kind)
{
    return node->kind == kind && !(node->flags & PY_PARENTHESIZED);
}

static bool at_clause(const Parser *p)
{
    return parser_at(p, T_FOR) || parser_at(p, T_ASYNC);
}

PyNode *parse_comprehension(Parser *p, PyKind kind, uint32_t line, PyNode *element)
{
    if (!at_clause(p))
        return NULL;
    Builder node = node_around(p, kind, line, element);
    while (at_clause(p)) {
        Builder clause = node_open(p, PY_CLAUSE, p->token->line);
        if (parser_take(p, T_ASYNC))
            clause.node->flags = PY_ASYNC;
        parser_expect(p, T_FOR, "'for'");
        node_add(&clause, parser_mark_target(p, parse_tuple_of(p, parse_target), PY_STORE));
        parser_expect(p, T_IN, "'in'");
        do
            node_add(&clause, parse_disjunction(p));
        while (parser_take(p, T_IF));
        node_add(&node, clause.node);
    }
    return node.node;
}

/* What follows `*` may be any expression in a call, a subscript or a comprehension. */
static PyNode *unpacked_or_named(Parser *p)
{
    return parser_at(p, T_STAR) ? parse_prefixed(p, PY_STARRED, parse_expression)
                                : parse_named_expression(p);
}

/* A display's first element is read before it is known not to be a comprehension's. */
static void check_unpacking(Parser *p, const PyNode *element)
{
    if (element->kind != PY_STARRED && element->kind != PY_DOUBLE_STARRED)
        return;
    const PyNode *value = element->child;
    if (is_bare(value, PY_BOOLEAN) || is_bare(value, PY_COMPARE) ||
        is_bare(value, PY_CONDITIONAL) || is_bare(value, PY_LAMBDA) ||
        (is_bare(value, PY_UNARY) && value->op == PY_OP_NOT))
        parser_fail(p, "the unpacked expression needs parentheses");
}

static PyNode *elements(Parser *p, PyKind kind, uint32_t line, PyNode *first)
{
    check_unpacking(p, first);
    Builder node = node_around(p, kind, line, first);
    while (parser_take(p, T_COMMA) && parser_at_expression(p))
        node_add(&node, parse_star_named_expression(p));
    return node.node;
}

static PyNode *inside_parentheses(Parser *p, uint32_t line)
{
    if (parser_at(p, T_RPAREN))
        return node_new(p, PY_TUPLE, line);
    if (parser_at(p, T_YIELD))
        return parse_yield_or_expressions(p);
    PyNode *first = unpacked_or_named(p);
    if (at_clause(p))
        return parse_comprehension(p, PY_GENERATOR, line, first);
    if (parser_at(p, T_COMMA))
        return elements(p, PY_TUPLE, line, first);
    if (first->kind == PY_STARRED)
        parser_fail(p, "an unpacked value needs a comma after it here");
    return first;
}

static PyNode *inside_brackets(Parser *p, uint32_t line)
{
    if (parser_at(p, T_RBRACKET))
        return node_new(p, PY_LIST, line);
    PyNode *first = unpacked_or_named(p);
    return at_clause(p) ? parse_comprehension(p, PY_LIST_COMP, line, first)
                        : elements(p, PY_LIST, line, first);
}

static PyNode *pair(Parser *p, PyNode *key)
{
    Builder node = node_around(p, PY_PAIR, key->line, key);
    parser_expect(p, T_COLON, "':' after the key");
    return node_add(&node, parse_expression(p));
}

static PyNode *dictionary(Parser *p, uint32_t line, PyNode *first)
{
    if (at_clause(p))
        return parse_comprehension(p, PY_DICT_COMP, line, first);
    check_unpacking(p, first);
    Builder node = node_around(p, PY_DICT, line, first);
    while (parser_take(p, T_COMMA) && !parser_at(p, T_RBRACE))
        node_add(&node, parser_at(p, T_DOUBLE_STAR)
                            ? parse_prefixed(p, PY_DOUBLE_STARRED, parse_bitwise_or)
                            : pair(p, parse_expression(p)));
    return node.node;
}

static PyNode *inside_braces(Parser *p, uint32_t line)
{
    if (parser_at(p, T_RBRACE))
        return node_new(p, PY_DICT, line);
    if (parser_at(p, T_DOUBLE_STAR))
        return dictionary(p, line, parse_prefixed(p, PY_DOUBLE_STARRED, parse_expression));
    PyNode *first = unpacked_or_named(p);
    if (parser_at(p, T_COLON) && first->kind != PY_STARRED && !is_bare(first, PY_WALRUS))
        return dictionary(p, line, pair(p, first));
    return at_clause(p) ? parse_comprehension(p, PY_SET_COMP, line, first)
                        : elements(p, PY_SET, line, first);
}

PyNode *parse_atom(Parser *p)
{
    PyNode *node;
    switch (p->token->kind) {
    case T_NAME:
        return parse_name(p, 0);
    case T_NUMBER:
        return parse_number(p);
    case T_STRING:
    case T_FSTRING_START:
        return parse_strings(p);
    case T_NONE:
        return node_new(p, PY_NONE, parser_advance(p)->line);
    case T_TRUE:
        return node_new(p, PY_TRUE, parser_advance(p)->line);
    case T_FALSE:
        return node_new(p, PY_FALSE, parser_advance(p)->line);
    case T_ELLIPSIS:
        return node_new(p, PY_ELLIPSIS, parser_advance(p)->line);
    case T_LPAREN:
        node = inside_parentheses(p, parser_advance(p)->line);
        node->flags |= PY_PARENTHESIZED;
        parser_expect(p, T_RPAREN, "',' or ')'");
        return node;
    case T_LBRACKET:
        node = inside_brackets(p, parser_advance(p)->line);
        parser_expect(p, T_RBRACKET, "',' or ']'");
        return node;
    case T_LBRACE:
        node = inside_braces(p, parser_advance(p)->line);
        parser_expect(p, T_RBRACE, "',' or '}'");
        return node;
    default:
        parser_expected(p, "an expression");
        return node_empty(p);
    }
}

PyNode *parse_keyword(Parser *p, Rule *value)
{
    Builder keyword = node_open(p, PY_KEYWORD, p->token->line);
    keyword.node->name = parse_identifier(p);
    parser_expect(p, T_ASSIGN, "'='");
    return node_add(&keyword, value(p));
}

static PyNode *argument(Parser *p)
{
    if (parser_at(p, T_DOUBLE_STAR))
        return parse_prefixed(p, PY_DOUBLE_STARRED, parse_expression);
    bool is_keyword = parser_at(p, T_NAME) && parser_peek(p) == T_ASSIGN;
    return is_keyword ? parse_keyword(p, parse_expression) : unpacked_or_named(p);
}

void parse_arguments(Parser *p, Builder *call)
{
    uint32_t line = parser_advance(p)->line;
    bool after_keyword = false;
    bool after_mapping = false;
    for (bool first = true; !parser_at(p, T_RPAREN); first = false) {
        PyNode *value = argument(p);
        if (value->kind == PY_KEYWORD) {
            after_keyword = true;
        } else if (value->kind == PY_DOUBLE_STARRED) {
            after_mapping = true;
        } else if (after_mapping || (after_keyword && value->kind != PY_STARRED)) {
            parser_fail(p, "a positional argument follows a keyword argument");
        } else if (at_clause(p)) {
            value = parse_comprehension(p, PY_GENERATOR, line, value);
            if (!first || parser_at(p, T_COMMA) || call->node->kind != PY_CALL)
                parser_fail(p, "the generator expression needs parentheses of its own");
        }
        node_add(call, value);
        if (!parser_take(p, T_COMMA))
            break;
    }
    parser_expect(p, T_RPAREN, "',' or ')'");
}

static PyNode *slice_bound(Parser *p)
{
    return parser_at_expression(p) ? parse_expression(p) : node_empty(p);
}

static PyNode *slice(Parser *p)
{
    uint32_t line = p->token->line;
    PyNode *lower = parser_at(p, T_COLON) ? node_empty(p) : unpacked_or_named(p);
    if (lower->kind == PY_STARRED || is_bare(lower, PY_WALRUS) || !parser_take(p, T_COLON))
        return lower;
    Builder node = node_around(p, PY_SLICE, line, lower);
    node_add(&node, slice_bound(p));
    return node_add(&node, parse_optional(p, T_COLON, slice_bound));
}

static PyNode *slices(Parser *p)
{
    uint32_t line = p->token->line;
    PyNode *first = slice(p);
    if (!parser_at(p, T_COMMA) && first->kind != PY_STARRED)
        return first;
    Builder tuple = node_around(p, PY_TUPLE, line, first);
    while (parser_take(p, T_COMMA) && !parser_at(p, T_RBRACKET))
        node_add(&tuple, slice(p));
    return tuple.node;
}

PyNode *parse_primary(Parser *p)
{
    uint32_t line = p->token->line;
    PyNode *value = parse_atom(p);
    for (;;) {
        Builder node;
        if (parser_take(p, T_DOT)) {
            node = node_around(p, PY_ATTRIBUTE, line, value);
            node.node->name = parse_identifier(p);
        } else if (parser_at(p, T_LPAREN)) {
            node = node_around(p, PY_CALL, line, value);
            parse_arguments(p, &node);
        } else if (parser_take(p, T_LBRACKET)) {
            node = node_around(p, PY_SUBSCRIPT, line, value);
            node_add(&node, slices(p));
            parser_expect(p, T_RBRACKET, "',' or ']'");
        } else {
            return value;
        }
        value = node.node;
    }
}
