/* Statements that have no block. */
#include "engine/lang/python/syntax/parser.h"

#include <string.h>

static Builder open_statement(Parser *p, PyKind kind)
{
    return node_open(p, kind, parser_advance(p)->line);
}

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
        node_add(&node, parse_name(p, PY_STORE));
        return node.node;
    }
    PyNode *bound = node_new(p, PY_NAME, node.node->line);
    bound->flags = PY_STORE;
    bound->name = parser_intern(p, (Bytes){name->text, strcspn(name->text, ".")});
    node_add(&node, bound);
    return node.node;
}

static PyNode *import(Parser *p)
{
    Builder node = open_statement(p, PY_IMPORT);
    do
        node_add(&node, alias(p, true));
    while (parser_take(p, T_COMMA));
    return node.node;
}

static PyNode *import_from(Parser *p)
{
    AUTO_BUF Buf module = {0};
    Builder node = open_statement(p, PY_IMPORT_FROM);
    while (parser_at(p, T_DOT) || parser_at(p, T_ELLIPSIS))
        buf_add_text(&module, parser_advance(p)->kind == T_DOT ? "." : "...");
    node.node->name = module.size && parser_at(p, T_IMPORT) ? parser_intern(p, buf_bytes(&module))
                                                            : dotted_name(p, &module);
    parser_expect(p, T_IMPORT, "'import'");
    if (parser_at(p, T_STAR)) {
        PyNode *star = node_new(p, PY_ALIAS, parser_advance(p)->line);
        star->name = parser_intern(p, bytes_of("*"));
        node_add(&node, star);
        return node.node;
    }
    bool parenthesized = parser_take(p, T_LPAREN);
    do
        node_add(&node, alias(p, false));
    while (parser_take(p, T_COMMA) && !(parenthesized && parser_at(p, T_RPAREN)));
    if (parenthesized)
        parser_expect(p, T_RPAREN, "',' or ')'");
    return node.node;
}

static PyNode *lazy_import(Parser *p)
{
    uint32_t line = parser_advance(p)->line;
    PyNode *node = parser_at(p, T_IMPORT) ? import(p) : import_from(p);
    node->flags = PY_LAZY;
    node->line = line;
    return node;
}

static PyNode *declaration(Parser *p, PyKind kind)
{
    Builder node = open_statement(p, kind);
    do
        node_add(&node, parse_name(p, 0));
    while (parser_take(p, T_COMMA));
    return node.node;
}

static PyNode *del_statement(Parser *p)
{
    Builder node = open_statement(p, PY_DELETE);
    do
        node_add(&node, parser_mark_target(p, parse_primary(p), PY_DEL));
    while (parser_take(p, T_COMMA) && parser_at_expression(p));
    return node.node;
}

static PyNode *return_statement(Parser *p)
{
    Builder node = open_statement(p, PY_RETURN);
    node_add(&node, parser_at_expression(p) ? parse_star_expressions(p) : node_empty(p));
    return node.node;
}

static PyNode *raise_statement(Parser *p)
{
    Builder node = open_statement(p, PY_RAISE);
    bool bare = !parser_at_expression(p);
    node_add(&node, bare ? node_empty(p) : parse_expression(p));
    node_add(&node, bare ? node_empty(p) : parse_optional(p, T_FROM, parse_expression));
    return node.node;
}

static PyNode *assert_statement(Parser *p)
{
    Builder node = open_statement(p, PY_ASSERT);
    node_add(&node, parse_expression(p));
    node_add(&node, parse_optional(p, T_COMMA, parse_expression));
    return node.node;
}

static PyNode *type_alias(Parser *p)
{
    Builder node = open_statement(p, PY_TYPE_ALIAS);
    node_add(&node, parse_name(p, PY_STORE));
    node_add(&node, parse_type_params(p));
    parser_expect(p, T_ASSIGN, "'='");
    node_add(&node, parse_expression(p));
    return node.node;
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
    node_add(&node, value);
    return node.node;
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
        node_add(&node, parse_optional(p, T_ASSIGN, parse_yield_or_expressions));
    } else {
        node.node->op = parser_operator(sign->detail);
        node_add(&node, parse_yield_or_expressions(p));
    }
    return node.node;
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
    switch (p->token->kind) {
    case T_PASS:
        return open_statement(p, PY_PASS).node;
    case T_BREAK:
        return open_statement(p, PY_BREAK).node;
    case T_CONTINUE:
        return open_statement(p, PY_CONTINUE).node;
    case T_RETURN:
        return return_statement(p);
    case T_RAISE:
        return raise_statement(p);
    case T_ASSERT:
        return assert_statement(p);
    case T_DEL:
        return del_statement(p);
    case T_GLOBAL:
        return declaration(p, PY_GLOBAL);
    case T_NONLOCAL:
        return declaration(p, PY_NONLOCAL);
    case T_IMPORT:
        return import(p);
    case T_FROM:
        return import_from(p);
    case T_NOTEBOOK:
        return notebook(p, p->token->line, NULL);
    default:
        if (parser_peek(p) == T_NAME && parser_at_word(p, "type"))
            return type_alias(p);
        if ((parser_peek(p) == T_IMPORT || parser_peek(p) == T_FROM) && parser_at_word(p, "lazy"))
            return lazy_import(p);
        return expression_statement(p);
    }
}
