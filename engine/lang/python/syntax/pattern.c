/* The patterns of `case`. They nest only through brackets, which the lexer bounds. */
#include "engine/lang/python/syntax/parser.h"

static PyNode *pattern(Parser *p);

static PyNode *capture(Parser *p)
{
    return parse_name(p, PY_STORE);
}

static PyNode *named_capture(Parser *p)
{
    if (parser_at_word(p, "_"))
        parser_fail(p, "'_' cannot be a target here");
    return capture(p);
}

static PyNode *number(Parser *p)
{
    if (parser_at(p, T_NUMBER))
        return parse_number(p);
    parser_expected(p, "a number");
    return node_empty(p);
}

static bool is_imaginary(const PyNode *node)
{
    return node->kind == PY_NUMBER && (node->text.data[node->text.size - 1] | 0x20) == 'j';
}

static bool at_sign(const Parser *p)
{
    return parser_at(p, T_MINUS) || parser_at(p, T_PLUS);
}

static PyNode *signed_number(Parser *p)
{
    if (!at_sign(p))
        return number(p);
    PyOp op = parser_operator(p->token->kind);
    PyNode *node = parse_prefixed(p, PY_UNARY, number);
    node->op = op;
    return node;
}

static PyNode *complex_number(Parser *p)
{
    PyNode *real = signed_number(p);
    if (!at_sign(p))
        return real;
    Builder sum = node_around(p, PY_BINARY, real->line, real);
    sum.node->op = parser_operator(parser_advance(p)->kind);
    node_add(&sum, number(p));
    if (is_imaginary(real->child ? real->child : real) || !is_imaginary(real->next))
        parser_fail(p, "a pattern can only add a real and an imaginary number");
    return sum.node;
}

static PyNode *literal_or_dotted_name(Parser *p)
{
    if (at_sign(p) || parser_at(p, T_NUMBER))
        return complex_number(p);
    if (parser_at_string(p) || parser_at(p, T_NONE) || parser_at(p, T_TRUE) ||
        parser_at(p, T_FALSE))
        return parse_atom(p);
    if (!parser_at(p, T_NAME))
        parser_expected(p, "a pattern");
    PyNode *value = parse_name(p, 0);
    while (parser_take(p, T_DOT)) {
        value = node_around(p, PY_ATTRIBUTE, value->line, value).node;
        value->name = parse_identifier(p);
    }
    return value;
}

static PyNode *element(Parser *p)
{
    if (!parser_at(p, T_STAR))
        return pattern(p);
    PyNode *rest = parse_prefixed(p, PY_STARRED, capture);
    rest->flags = PY_STORE;
    return rest;
}

/* Without square brackets, a single pattern with no comma is just that pattern. */
static PyNode *sequence(Parser *p, uint32_t line, bool bracketed)
{
    PyNode *first = element(p);
    if (!bracketed && !parser_at(p, T_COMMA)) {
        if (first->kind == PY_STARRED)
            parser_fail(p, "a '*' pattern needs a comma after it here");
        return first;
    }
    Builder node = node_around(p, PY_MATCH_SEQUENCE, line, first);
    while (parser_take(p, T_COMMA) && parser_at_expression(p))
        node_add(&node, element(p));
    return node.node;
}

static PyNode *enclosed_sequence(Parser *p)
{
    const Token *open = parser_advance(p);
    TokenKind closer = open->kind + 1;
    PyNode *node = parser_at(p, closer) ? node_new(p, PY_MATCH_SEQUENCE, open->line)
                                        : sequence(p, open->line, closer == T_RBRACKET);
    parser_expect(p, closer, "',' or a closing bracket");
    return node;
}

static PyNode *mapping(Parser *p)
{
    Builder node = node_open(p, PY_MATCH_MAPPING, parser_advance(p)->line);
    while (!parser_at(p, T_RBRACE)) {
        if (parser_at(p, T_DOUBLE_STAR)) {
            node_add(&node, parse_prefixed(p, PY_DOUBLE_STARRED, named_capture));
            parser_take(p, T_COMMA);
            break;
        }
        PyNode *key = literal_or_dotted_name(p);
        if (key->kind == PY_NAME)
            parser_fail(p, "a key in a pattern is a literal or a dotted name");
        Builder pair = node_around(p, PY_PAIR, key->line, key);
        parser_expect(p, T_COLON, "':'");
        node_add(&pair, pattern(p));
        node_add(&node, pair.node);
        if (!parser_take(p, T_COMMA))
            break;
    }
    parser_expect(p, T_RBRACE, "'}'");
    return node.node;
}

static PyNode *class_pattern(Parser *p, PyNode *class)
{
    Builder node = node_around(p, PY_MATCH_CLASS, class->line, class);
    bool by_keyword = false;
    while (!parser_at(p, T_RPAREN)) {
        by_keyword |= parser_peek(p) == T_ASSIGN;
        node_add(&node, by_keyword ? parse_keyword(p, pattern) : pattern(p));
        if (!parser_take(p, T_COMMA))
            break;
    }
    parser_expect(p, T_RPAREN, "',' or ')'");
    return node.node;
}

static PyNode *closed_pattern(Parser *p)
{
    if (parser_at(p, T_LPAREN) || parser_at(p, T_LBRACKET))
        return enclosed_sequence(p);
    if (parser_at(p, T_LBRACE))
        return mapping(p);
    if (parser_at_word(p, "_"))
        return capture(p);
    PyNode *value = literal_or_dotted_name(p);
    if ((value->kind == PY_NAME || value->kind == PY_ATTRIBUTE) && parser_take(p, T_LPAREN))
        return class_pattern(p, value);
    if (value->kind == PY_NAME)
        value->flags = PY_STORE;
    return value;
}

static PyNode *pattern(Parser *p)
{
    uint32_t line = p->token->line;
    PyNode *node = closed_pattern(p);
    if (parser_at(p, T_PIPE)) {
        Builder choices = node_around(p, PY_MATCH_OR, line, node);
        while (parser_take(p, T_PIPE))
            node_add(&choices, closed_pattern(p));
        node = choices.node;
    }
    if (!parser_take(p, T_AS))
        return node;
    Builder named = node_around(p, PY_MATCH_AS, line, node);
    return node_add(&named, named_capture(p));
}

PyNode *parse_patterns(Parser *p)
{
    return sequence(p, p->token->line, false);
}
