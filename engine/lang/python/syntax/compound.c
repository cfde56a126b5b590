/* Statements that have a block. */
#include "engine/lang/python/syntax/parser.h"

/* Adds the clause's body and returns the node, or NULL if the clause has failed. */
static PyNode *with_suite(Parser *p, Builder *node, Indent indent)
{
    PyNode *body = parse_suite(p, indent);
    return body ? node_add(node, body) : NULL;
}

static PyNode *optional_clause(Parser *p, Indent indent, TokenKind keyword)
{
    PyNode *body = NULL;
    if (parser_at_clause(p, indent, keyword)) {
        parser_advance(p);
        body = parse_suite(p, indent);
    }
    return body ? body : node_empty(p);
}

/* Takes the keyword, and `async` before it. */
static Builder open_statement(Parser *p, PyKind kind)
{
    Builder node = node_open(p, kind, p->token->line);
    if (parser_take(p, T_ASYNC))
        node.node->flags = PY_ASYNC;
    parser_advance(p);
    return node;
}

static PyNode *condition(Parser *p)
{
    PyNode *test = parse_named_expression(p);
    if (parser_at(p, T_ASSIGN))
        parser_fail(p, "a condition cannot assign with '=': compare with '=='");
    return test;
}

static PyNode *if_statement(Parser *p, Indent indent)
{
    Builder node = node_open(p, PY_IF, p->token->line);
    do {
        parser_advance(p);
        PyNode *test = condition(p);
        PyNode *body = parse_suite(p, indent);
        if (!body)
            return node.node->child ? node.node : NULL;
        node_add(&node, test);
        node_add(&node, body);
    } while (parser_at_clause(p, indent, T_ELIF));
    PyNode *otherwise = optional_clause(p, indent, T_ELSE);
    return otherwise->kind == PY_BLOCK ? node_add(&node, otherwise) : node.node;
}

static PyNode *loop(Parser *p, Indent indent, PyKind kind)
{
    Builder node = open_statement(p, kind);
    if (kind == PY_FOR) {
        node_add(&node, parser_mark_target(p, parse_tuple_of(p, parse_target), PY_STORE));
        parser_expect(p, T_IN, "'in'");
    }
    node_add(&node, kind == PY_FOR ? parse_star_expressions(p) : condition(p));
    if (!with_suite(p, &node, indent))
        return NULL;
    return node_add(&node, optional_clause(p, indent, T_ELSE));
}

/* Whether the parenthesis after `with` holds its items, and not the start of an expression. */
static bool items_are_parenthesized(const Token *token)
{
    if (token->kind != T_LPAREN || token[1].kind == T_RPAREN)
        return false;
    bool renames = false;
    bool only_an_expression = false;
    for (size_t depth = 1; depth;) {
        TokenKind before = token++->kind;
        TokenKind kind = token->kind;
        if (kind == T_LPAREN || kind == T_LBRACKET || kind == T_LBRACE)
            depth++;
        else if (lexer_is_closing(kind))
            depth--;
        else if (depth == 1 && kind == T_AS)
            renames = true;
        else if (depth == 1)
            only_an_expression |= kind == T_FOR || kind == T_YIELD || kind == T_WALRUS ||
                                  (kind == T_STAR && (before == T_LPAREN || before == T_COMMA));
    }
    return token[1].kind == T_COLON && (renames || !only_an_expression);
}

static PyNode *with_statement(Parser *p, Indent indent)
{
    Builder node = open_statement(p, PY_WITH);
    bool parenthesized = items_are_parenthesized(p->token) && parser_take(p, T_LPAREN);
    do {
        Builder item = node_open(p, PY_WITH_ITEM, p->token->line);
        node_add(&item, parse_expression(p));
        node_add(&item, parser_take(p, T_AS) ? parser_mark_target(p, parse_target(p), PY_STORE)
                                             : node_empty(p));
        node_add(&node, item.node);
    } while (parser_take(p, T_COMMA) && !(parenthesized && parser_at(p, T_RPAREN)));
    if (parenthesized)
        parser_expect(p, T_RPAREN, "',' or ')'");
    return with_suite(p, &node, indent);
}

static PyNode *handler(Parser *p, Indent indent, const PyNode *previous)
{
    Builder node = open_statement(p, PY_HANDLER);
    if (parser_take(p, T_STAR))
        node.node->flags = PY_GROUP;
    if (previous && previous->flags != node.node->flags)
        parser_fail(p, "one 'try' cannot have both 'except' and 'except*'");
    bool bare = parser_at(p, T_COLON) && !node.node->flags;
    PyNode *type = bare ? node_empty(p) : parse_tuple_of(p, parse_expression);
    if (parser_at(p, T_AS) && type->kind == PY_TUPLE && !(type->flags & PY_PARENTHESIZED))
        parser_fail(p, "several exception types need parentheses before 'as'");
    node_add(&node, type);
    node_add(&node, parser_take(p, T_AS) ? parse_name(p, PY_STORE) : node_empty(p));
    return with_suite(p, &node, indent);
}

static PyNode *try_statement(Parser *p, Indent indent)
{
    Builder node = open_statement(p, PY_TRY);
    if (!with_suite(p, &node, indent))
        return NULL;
    PyNode *last = NULL;
    while (parser_at_clause(p, indent, T_EXCEPT) && (last = handler(p, indent, last)))
        node_add(&node, last);
    if (!last && !parser_at_clause(p, indent, T_FINALLY))
        parser_report(p, p->token->line, "expected 'except' or 'finally' after the 'try' block");
    node_add(&node, optional_clause(p, indent, T_ELSE));
    return node_add(&node, optional_clause(p, indent, T_FINALLY));
}

static PyNode *decorated(Parser *p, Indent indent, PyKind kind, PyNode *decorators)
{
    Builder node = open_statement(p, kind);
    node.node->name = parse_identifier(p);
    node_add(&node, decorators);
    node_add(&node, parse_type_params(p));
    if (kind == PY_FUNCTION) {
        parser_expect(p, T_LPAREN, "'('");
        node_add(&node, parse_params(p, T_RPAREN));
        parser_expect(p, T_RPAREN, "',' or ')'");
        node_add(&node, parse_optional(p, T_ARROW, parse_expression));
    } else {
        Builder bases = node_open(p, PY_BASES, p->token->line);
        if (parser_at(p, T_LPAREN))
            parse_arguments(p, &bases);
        node_add(&node, bases.node);
    }
    return with_suite(p, &node, indent);
}

static PyNode *definition(Parser *p, Indent indent)
{
    Builder decorators = node_open(p, PY_DECORATORS, p->token->line);
    while (parser_at_clause(p, indent, T_AT)) {
        parser_advance(p);
        node_add(&decorators, parse_named_expression(p));
        if (!parser_at(p, T_NEWLINE))
            parser_expected(p, "the end of the decorator");
        if (p->failed)
            return NULL;
        parser_next_line(p);
    }
    if (parser_at_clause(p, indent, T_CLASS))
        return decorated(p, indent, PY_CLASS, decorators.node);
    if (parser_at_clause(p, indent, T_DEF) ||
        (parser_at_clause(p, indent, T_ASYNC) && parser_peek(p) == T_DEF))
        return decorated(p, indent, PY_FUNCTION, decorators.node);
    parser_report(p, p->token->line, "expected 'def' or 'class' below the decorator");
    return node_new(p, PY_INVALID, decorators.node->line);
}

static PyNode *case_clause(Parser *p)
{
    Indent indent = p->lexer.indent;
    if (!parser_at_word(p, "case")) {
        parser_report(p, p->token->line, "expected 'case' in the 'match' block");
        return parse_compound(p);
    }
    Builder node = open_statement(p, PY_CASE);
    node_add(&node, parse_patterns(p));
    node_add(&node, parse_optional(p, T_IF, parse_named_expression));
    return with_suite(p, &node, indent);
}

static PyNode *match_statement(Parser *p, Indent indent)
{
    Builder node = open_statement(p, PY_MATCH);
    PyNode *subject = parse_tuple_of(p, parse_star_named_expression);
    node_add(&node, subject);
    parser_expect(p, T_COLON, "':'");
    if (subject->kind == PY_STARRED || !parser_at(p, T_NEWLINE))
        parser_fail(p, "expected a value between 'match' and the colon");
    if (p->failed)
        return NULL;
    parser_next_line(p);
    parse_indented(p, indent, &node, case_clause);
    return subject->next ? node.node : node_new(p, PY_INVALID, node.node->line);
}

/* `match` is a name too, but no simple statement ends in a colon. */
static bool at_match(const Parser *p)
{
    return p->lexer.tokens.items[p->lexer.tokens.len - 2].kind == T_COLON &&
           parser_at_word(p, "match");
}

PyNode *parse_compound(Parser *p)
{
    Indent indent = p->lexer.indent;
    if (parser_at(p, T_ASYNC) && parser_peek(p) != T_DEF && parser_peek(p) != T_FOR &&
        parser_peek(p) != T_WITH)
        parser_fail(p, "expected 'def', 'for' or 'with' after 'async'");
    switch (parser_at(p, T_ASYNC) ? parser_peek(p) : p->token->kind) {
    case T_IF:
        return if_statement(p, indent);
    case T_WHILE:
        return loop(p, indent, PY_WHILE);
    case T_FOR:
        return loop(p, indent, PY_FOR);
    case T_WITH:
        return with_statement(p, indent);
    case T_TRY:
        return try_statement(p, indent);
    case T_AT:
    case T_DEF:
    case T_CLASS:
        return definition(p, indent);
    case T_ELIF:
    case T_ELSE:
    case T_EXCEPT:
    case T_FINALLY:
        parser_fail(p, "this clause continues no statement above it: check its indentation");
        return NULL;
    default:
        return at_match(p) ? match_statement(p, indent) : NULL;
    }
}
