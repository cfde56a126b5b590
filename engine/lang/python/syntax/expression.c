/* Operators, by precedence climbing, and the lists and targets that are made of expressions. */
#include "engine/lang/python/syntax/parser.h"

/* Bounds the parser's own recursion. */
enum { MAX_NESTING = 1500 };

typedef enum {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER,
} Level;

static const struct {
    uint8_t level, op;
} infix[T_COUNT] = {
    [T_OR] = {LEVEL_OR, PY_OP_OR},
    [T_AND] = {LEVEL_AND, PY_OP_AND},
    [T_EQ] = {LEVEL_COMPARE, PY_OP_EQ},
    [T_NOT_EQ] = {LEVEL_COMPARE, PY_OP_NOT_EQ},
    [T_LESS] = {LEVEL_COMPARE, PY_OP_LESS},
    [T_LESS_EQ] = {LEVEL_COMPARE, PY_OP_LESS_EQ},
    [T_GREATER] = {LEVEL_COMPARE, PY_OP_GREATER},
    [T_GREATER_EQ] = {LEVEL_COMPARE, PY_OP_GREATER_EQ},
    [T_IS] = {LEVEL_COMPARE, PY_OP_IS},
    [T_IN] = {LEVEL_COMPARE, PY_OP_IN},
    [T_NOT] = {LEVEL_COMPARE, PY_OP_NOT_IN},
    [T_PIPE] = {LEVEL_BIT_OR, PY_OP_BIT_OR},
    [T_CARET] = {LEVEL_BIT_XOR, PY_OP_BIT_XOR},
    [T_AMPERSAND] = {LEVEL_BIT_AND, PY_OP_BIT_AND},
    [T_LSHIFT] = {LEVEL_SHIFT, PY_OP_LSHIFT},
    [T_RSHIFT] = {LEVEL_SHIFT, PY_OP_RSHIFT},
    [T_PLUS] = {LEVEL_SUM, PY_OP_ADD},
    [T_MINUS] = {LEVEL_SUM, PY_OP_SUB},
    [T_STAR] = {LEVEL_PRODUCT, PY_OP_MUL},
    [T_AT] = {LEVEL_PRODUCT, PY_OP_MATMUL},
    [T_SLASH] = {LEVEL_PRODUCT, PY_OP_DIV},
    [T_DOUBLE_SLASH] = {LEVEL_PRODUCT, PY_OP_FLOOR_DIV},
    [T_PERCENT] = {LEVEL_PRODUCT, PY_OP_MOD},
    [T_DOUBLE_STAR] = {LEVEL_POWER, PY_OP_POW},
};

static const uint8_t prefix[T_COUNT] = {
    [T_NOT] = PY_OP_NOT, [T_TILDE] = PY_OP_INVERT, [T_PLUS] = PY_OP_ADD, [T_MINUS] = PY_OP_SUB};

static const bool starts_expression[T_COUNT] = {
    [T_NAME] = true,   [T_NUMBER] = true,   [T_STRING] = true, [T_FSTRING_START] = true,
    [T_FALSE] = true,  [T_NONE] = true,     [T_TRUE] = true,   [T_AWAIT] = true,
    [T_LAMBDA] = true, [T_NOT] = true,      [T_LPAREN] = true, [T_LBRACKET] = true,
    [T_LBRACE] = true, [T_ELLIPSIS] = true, [T_TILDE] = true,  [T_PLUS] = true,
    [T_MINUS] = true,  [T_STAR] = true,
};

/* Some of the tokens that no expression goes on with. A name before one is all of its expression.
 */
static const bool ends_expression[T_COUNT] = {
    [T_COMMA] = true, [T_RPAREN] = true, [T_RBRACKET] = true,
    [T_COLON] = true, [T_ASSIGN] = true, [T_NEWLINE] = true,
};

PyOp parser_operator(TokenKind kind)
{
    return infix[kind].op;
}

bool parser_at_expression(const Parser *p)
{
    return starts_expression[p->token->kind];
}

static void descend(Parser *p)
{
    if (++p->nesting > MAX_NESTING)
        parser_too_deep(p);
}

PyNode *parse_prefixed(Parser *p, PyKind kind, Rule *operand)
{
    uint32_t line = parser_advance(p)->line;
    return node_around(p, kind, line, operand(p)).node;
}

static PyNode *operators_from(Parser *p, Level lowest);

static PyNode *operand(Parser *p, Level lowest)
{
    PyOp op = prefix[p->token->kind];
    if (!op || (op == PY_OP_NOT && lowest > LEVEL_NOT))
        return parser_at(p, T_AWAIT) ? parse_prefixed(p, PY_AWAIT, parse_primary)
                                     : parse_primary(p);
    Builder node = node_open(p, PY_UNARY, parser_advance(p)->line);
    node.node->op = op;
    return node_add(&node, operators_from(p, op == PY_OP_NOT ? LEVEL_NOT : LEVEL_SIGN));
}

static PyOp take_operator(Parser *p)
{
    PyOp op = infix[parser_advance(p)->kind].op;
    if (op == PY_OP_NOT_IN)
        parser_expect(p, T_IN, "'in' after 'not'");
    return op == PY_OP_IS && parser_take(p, T_NOT) ? PY_OP_IS_NOT : op;
}

/* Joins `left` to a whole run of the present operator, or of comparisons. */
static PyNode *run_of_operator(Parser *p, uint32_t line, PyNode *left)
{
    TokenKind sign = p->token->kind;
    Level level = infix[sign].level;
    PyKind kind = level == LEVEL_COMPARE ? PY_COMPARE : level <= LEVEL_AND ? PY_BOOLEAN : PY_BINARY;
    Builder node = node_around(p, kind, line, left);
    do {
        PyOp op = take_operator(p);
        if (!node.node->op)
            node.node->op = op;
        node_add(&node, operators_from(p, level == LEVEL_POWER ? LEVEL_SIGN : level + 1));
    } while (kind == PY_COMPARE ? infix[p->token->kind].level == level : parser_at(p, sign));
    return node.node;
}

static PyNode *operators_from(Parser *p, Level lowest)
{
    uint32_t line = p->token->line;
    descend(p);
    PyNode *left = operand(p, lowest);
    while (infix[p->token->kind].level >= lowest)
        left = run_of_operator(p, line, left);
    p->nesting--;
    return left;
}

PyNode *parse_disjunction(Parser *p)
{
    return operators_from(p, LEVEL_OR);
}

PyNode *parse_bitwise_or(Parser *p)
{
    return operators_from(p, LEVEL_BIT_OR);
}

static PyNode *lambda(Parser *p)
{
    Builder node = node_open(p, PY_LAMBDA, parser_advance(p)->line);
    descend(p);
    node_add(&node, parse_params(p, T_COLON));
    parser_expect(p, T_COLON, "':'");
    node_add(&node, parse_expression(p));
    p->nesting--;
    return node.node;
}

PyNode *parse_expression(Parser *p)
{
    if (parser_at(p, T_NAME) && ends_expression[p->token[1].kind] && p->nesting < MAX_NESTING)
        return parse_name(p, 0);
    if (parser_at(p, T_LAMBDA))
        return lambda(p);
    uint32_t line = p->token->line;
    PyNode *value = parse_disjunction(p);
    if (!parser_take(p, T_IF))
        return value;
    Builder node = node_around(p, PY_CONDITIONAL, line, value);
    descend(p);
    node_add(&node, parse_disjunction(p));
    parser_expect(p, T_ELSE, "'else'");
    node_add(&node, parse_expression(p));
    p->nesting--;
    return node.node;
}

PyNode *parse_named_expression(Parser *p)
{
    if (!parser_at(p, T_NAME) || parser_peek(p) != T_WALRUS)
        return parse_expression(p);
    Builder node = node_open(p, PY_WALRUS, p->token->line);
    node_add(&node, parse_name(p, PY_STORE));
    parser_advance(p);
    return node_add(&node, parse_expression(p));
}

PyNode *parse_star_named_expression(Parser *p)
{
    return parser_at(p, T_STAR) ? parse_prefixed(p, PY_STARRED, parse_bitwise_or)
                                : parse_named_expression(p);
}

PyNode *parse_star_expression(Parser *p)
{
    return parser_at(p, T_STAR) ? parse_prefixed(p, PY_STARRED, parse_bitwise_or)
                                : parse_expression(p);
}

PyNode *parse_target(Parser *p)
{
    return parser_at(p, T_STAR) ? parse_prefixed(p, PY_STARRED, parse_primary) : parse_primary(p);
}

PyNode *parse_tuple_of(Parser *p, Rule *element)
{
    uint32_t line = p->token->line;
    PyNode *first = element(p);
    if (!parser_at(p, T_COMMA))
        return first;
    Builder tuple = node_around(p, PY_TUPLE, line, first);
    while (parser_take(p, T_COMMA) && parser_at_expression(p))
        node_add(&tuple, element(p));
    return tuple.node;
}

PyNode *parse_star_expressions(Parser *p)
{
    return parse_tuple_of(p, parse_star_expression);
}

PyNode *parse_yield_or_expressions(Parser *p)
{
    if (!parser_at(p, T_YIELD))
        return parse_star_expressions(p);
    uint32_t line = parser_advance(p)->line;
    if (parser_take(p, T_FROM))
        return node_around(p, PY_YIELD_FROM, line, parse_expression(p)).node;
    PyNode *value = parser_at_expression(p) ? parse_star_expressions(p) : node_empty(p);
    return node_around(p, PY_YIELD, line, value).node;
}

PyNode *parser_mark_target(Parser *p, PyNode *node, PyFlag flag)
{
    node->flags |= flag;
    if (node->kind == PY_TUPLE || node->kind == PY_LIST ||
        (node->kind == PY_STARRED && flag == PY_STORE)) {
        PY_EACH (element, node)
            parser_mark_target(p, element, flag);
    } else if (node->kind != PY_NAME && node->kind != PY_ATTRIBUTE && node->kind != PY_SUBSCRIPT) {
        parser_report(p, node->line, "only a name, an attribute or an item can be %s",
                      flag == PY_DEL ? "deleted" : "assigned to");
        parser_fail(p, "invalid target");
    }
    return node;
}
