/* Statements that have no block. */
#include "engine/lang/python/syntax/parser.h"

/* The statement that each keyword begins. */
static const uint8_t statements[T_COUNT] = {
    [T_PASS] = PY_PASS,     [T_BREAK] = PY_BREAK,      [T_CONTINUE] = PY_CONTINUE,
    [T_RETURN] = PY_RETURN, [T_RAISE] = PY_RAISE,      [T_ASSERT] = PY_ASSERT,
    [T_DEL] = PY_DELETE,    [T_GLOBAL] = PY_GLOBAL,    [T_NONLOCAL] = PY_NONLOCAL,
    [T_IMPORT] = PY_IMPORT, [T_FROM] = PY_IMPORT_FROM,
};

static const PyName *dotted_name(Parser *p, Buf *text)
{
    do {
        const PyName *part = parse_identifier(p);
        buf_add(text, part->text, part->size);
        if (parser_at(p, T_DOT))
            buf_add_char(text, '.');
    } while (parser_take(p, T_DOT));
    return parser_intern(p, buf_bytes(text));
}

static PyNode *alias(Parser *p, bool dotted)
{
    AUTO_BUF Buf text = {0};
    Builder node = node_open(p, PY_ALIAS, p->token->line);
    const PyName *name = dotted ? dotted_name(p, &text) : parse_identifier(p);
    node.node->name = name;
    if (parser_take(p, T_AS)) {
        node.node->flags = PY_RENAMED;
        return node_add(&node, parse_name(p, PY_STORE));
    }
    PyNode *bound = node_new(p, PY_NAME, node.node->line);
    bound->flags = PY_STORE;
    bound->name = parser_intern(p, (Bytes){name->text, strcspn(name->text, ".")});
    return node_add(&node, bound);
}

static void import_from(Parser *p, Builder *node)
{
    AUTO_BUF Buf module = {0};
    while (parser_at(p, T_DOT) || parser_at(p, T_ELLIPSIS))
        buf_add_text(&module, parser_advance(p)->kind == T_DOT ? "." : "...");
    node->node->name = module.size && parser_at(p, T_IMPORT) ? parser_intern(p, buf_bytes(&module))
                                                             : dotted_name(p, &module);
    parser_expect(p, T_IMPORT, "'import'");
    if (parser_at(p, T_STAR)) {
        PyNode *star = node_new(p, PY_ALIAS, parser_advance(p)->line);
        star->name = parser_intern(p, bytes_of("*"));
        node_add(node, star);
        return;
    }
    bool parenthesized = parser_take(p, T_LPAREN);
    do
        node_add(node, alias(p, false));
    while (parser_take(p, T_COMMA) && !(parenthesized && parser_at(p, T_RPAREN)));
    if (parenthesized)
        parser_expect(p, T_RPAREN, "',' or ')'");
}

/* Takes the word that begins it, and reads the rest. */
static PyNode *keyword_statement(Parser *p, PyKind kind)
{
    Builder node = node_open(p, kind, parser_advance(p)->line);
    bool bare = !parser_at_expression(p);
    switch (kind) {
    case PY_RETURN:
        return node_add(&node, bare ? node_empty(p) : parse_star_expressions(p));
    case PY_RAISE:
        node_add(&node, bare ? node_empty(p) : parse_expression(p));
        return node_add(&node, bare ? node_empty(p) : parse_optional(p, T_FROM, parse_expression));
    case PY_ASSERT:
        node_add(&node, parse_expression(p));
        return node_add(&node, parse_optional(p, T_COMMA, parse_expression));
    case PY_TYPE_ALIAS:
        node_add(&node, parse_name(p, PY_STORE));
        node_add(&node, parse_type_params(p));
        parser_expect(p, T_ASSIGN, "'='");
        return node_add(&node, parse_expression(p));
    case PY_DELETE:
        do
            node_add(&node, parser_mark_target(p, parse_primary(p), PY_DEL));
        while (parser_take(p, T_COMMA) && parser_at_expression(p));
        return node.node;
    case PY_GLOBAL:
    case PY_NONLOCAL:
    case PY_IMPORT:
        do
            node_add(&node, kind == PY_IMPORT ? alias(p, true) : parse_name(p, 0));
        while (parser_take(p, T_COMMA));
        return node.node;
    case PY_IMPORT_FROM:
        import_from(p, &node);
        return node.node;
    default:
        return node.node;
    }
}

static PyNode *lazy_import(Parser *p)
{
    uint32_t line = parser_advance(p)->line;
    PyNode *node = keyword_statement(p, statements[p->token->kind]);
    node->flags = PY_LAZY;
    node->line = line;
    return node;
}

static PyNode *notebook(Parser *p, uint32_t line, PyNode *target)
{
    Builder node = node_open(p, PY_NOTEBOOK, line);
    node.node->text = parser_text(p, parser_advance(p));
    if (target)
        node_add(&node, target);
    if (!p->tree.notebook_line)
        p->tree.notebook_line = line;
    return node.node;
}

static PyNode *assignment(Parser *p, uint32_t line, PyNode *value)
{
    Builder node = node_open(p, PY_ASSIGN, line);
    while (parser_take(p, T_ASSIGN)) {
        parser_mark_target(p, value, PY_STORE);
        if (parser_at(p, T_NOTEBOOK))
            return notebook(p, line, value);
        node_add(&node, value);
        value = parse_yield_or_expressions(p);
    }
    return node_add(&node, value);
}

static PyNode *single_assignment(Parser *p, uint32_t line, PyNode *target)
{
    if (target->kind != PY_NAME && target->kind != PY_ATTRIBUTE && target->kind != PY_SUBSCRIPT)
        parser_fail(p, parser_at(p, T_COLON) ? "unexpected ':' after an expression"
                                             : "only one name, attribute or item can be updated");
    target->flags |= PY_STORE;
    const Token *sign = parser_advance(p);
    Builder node =
        node_around(p, sign->kind == T_COLON ? PY_ANN_ASSIGN : PY_AUG_ASSIGN, line, target);
    if (sign->kind == T_COLON) {
        node_add(&node, parse_expression(p));
        return node_add(&node, parse_optional(p, T_ASSIGN, parse_yield_or_expressions));
    }
    node.node->op = parser_operator(sign->detail);
    return node_add(&node, parse_yield_or_expressions(p));
}

static PyNode *expression_statement(Parser *p)
{
    uint32_t line = p->token->line;
    PyNode *first = parse_yield_or_expressions(p);
    if (parser_at(p, T_ASSIGN))
        return assignment(p, line, first);
    if (parser_at(p, T_COLON) || parser_at(p, T_AUG_ASSIGN))
        return single_assignment(p, line, first);
    if (first->kind == PY_NAME && parser_at_expression(p) &&
        strcmp(first->name->text, "print") == 0)
        parser_fail(p, "print without parentheses is Python 2: write print(...)");
    return node_around(p, PY_EXPRESSION, line, first).node;
}

PyNode *parse_simple_statement(Parser *p)
{
    if (statements[p->token->kind])
        return keyword_statement(p, statements[p->token->kind]);
    if (parser_at(p, T_NOTEBOOK))
        return notebook(p, p->token->line, NULL);
    if (parser_peek(p) == T_NAME && parser_at_word(p, "type"))
        return keyword_statement(p, PY_TYPE_ALIAS);
    if ((parser_peek(p) == T_IMPORT || parser_peek(p) == T_FROM) && parser_at_word(p, "lazy"))
        return lazy_import(p);
    return expression_statement(p);
}
