/* Lines into blocks, by their indentation, and the way on after a line that cannot be read. */
#include "engine/lang/python/syntax/parser.h"

/* One level of indentation adds at most a PY_CASE, its block, and the statement within. */
enum { MAX_BLOCK_LEVEL = 100, LEVEL_HEIGHT = 3 };

static const char mixed_tabs[] = "the indentation mixes tabs and spaces: use only spaces";

static bool is_indented(const Parser *p, Indent outer)
{
    return p->more && p->lexer.indent.wide > outer.wide;
}

static PyNode *indented_block(Parser *p, Indent outer)
{
    Builder block = node_open(p, PY_BLOCK, p->token->line);
    parse_indented(p, outer, &block, parse_compound);
    return block.node;
}

/* Stands for the lines indented below `indent`, where none should be. */
static PyNode *invalid(Parser *p, uint32_t line, Indent indent)
{
    Builder node = node_open(p, PY_INVALID, line);
    if (is_indented(p, indent))
        node_add(&node, indented_block(p, indent));
    return node.node;
}

/* Only a PY_CASE fits in a PY_MATCH, so anything else goes into one that matches everything. */
static void add_statement(Parser *p, Builder *parent, PyNode *statement)
{
    if (statement->height + LEVEL_HEIGHT * (p->block_level + 2) > PY_MAX_DEPTH) {
        p->tree.too_deep = true;
        parser_report(p, statement->line, "the statement is too long a chain to read: split it");
        statement = node_new(p, PY_INVALID, statement->line);
    }
    if (parent->node->kind == PY_MATCH && statement->kind != PY_CASE) {
        PyNode *anything = node_new(p, PY_NAME, statement->line);
        anything->flags = PY_STORE;
        anything->name = parser_intern(p, bytes_of("_"));
        Builder wrapper = node_around(p, PY_CASE, statement->line, anything);
        node_add(&wrapper, node_empty(p));
        statement = node_add(&wrapper, node_around(p, PY_BLOCK, statement->line, statement).node);
    }
    node_add(parent, statement);
}

static void skip_failed_line(Parser *p, Builder *parent)
{
    uint32_t line = p->lexer.tokens.items[0].line;
    Indent indent = p->lexer.indent;
    parser_next_line(p);
    add_statement(p, parent, invalid(p, line, indent));
}

static void simple_statements(Parser *p, Builder *parent)
{
    do {
        PyNode *statement = parse_simple_statement(p);
        if (!parser_take(p, T_SEMICOLON) && !parser_at(p, T_NEWLINE))
            parser_expected(p, "the end of the statement");
        if (!p->failed)
            add_statement(p, parent, statement);
    } while (!parser_at(p, T_NEWLINE));
    if (p->failed)
        skip_failed_line(p, parent);
    else
        parser_next_line(p);
}

static void statement_line(Parser *p, Builder *parent, Rule *compound)
{
    p->failed |= p->lexer.error.size > 0;
    PyNode *statement = p->failed ? NULL : compound(p);
    if (statement)
        add_statement(p, parent, statement);
    if (p->failed)
        skip_failed_line(p, parent);
    else if (!statement)
        simple_statements(p, parent);
}

static void lines_at(Parser *p, Indent indent, Builder *parent, Rule *compound)
{
    while (p->more && p->lexer.indent.wide >= indent.wide) {
        uint32_t line = p->token->line;
        if (is_indented(p, indent)) {
            parser_report(p, line,
                          p->previous_indent > p->lexer.indent.wide
                              ? "the indentation matches no outer block"
                              : "unexpected indentation: the line above opens no block");
            add_statement(p, parent, invalid(p, line, indent));
            continue;
        }
        if (p->lexer.indent.narrow != indent.narrow)
            parser_report(p, line, mixed_tabs);
        statement_line(p, parent, compound);
    }
}

void parse_indented(Parser *p, Indent indent, Builder *parent, Rule *statement)
{
    if (!is_indented(p, indent)) {
        parser_report(p, p->token->line, "expected an indented block after the colon");
        return;
    }
    if (p->lexer.indent.narrow <= indent.narrow)
        parser_report(p, p->token->line, mixed_tabs);
    if (p->block_level == MAX_BLOCK_LEVEL) {
        parser_too_deep(p);
        while (is_indented(p, indent))
            parser_next_line(p);
        return;
    }
    p->block_level++;
    lines_at(p, p->lexer.indent, parent, statement);
    p->block_level--;
}

PyNode *parse_suite(Parser *p, Indent indent)
{
    parser_expect(p, T_COLON, "':'");
    if (p->failed)
        return NULL;
    if (parser_at(p, T_NEWLINE)) {
        parser_next_line(p);
        return indented_block(p, indent);
    }
    Builder block = node_open(p, PY_BLOCK, p->token->line);
    simple_statements(p, &block);
    return block.node;
}

bool parser_at_clause(const Parser *p, Indent indent, TokenKind keyword)
{
    return parser_at(p, keyword) && !p->lexer.error.size && p->lexer.indent.wide == indent.wide &&
           p->lexer.indent.narrow == indent.narrow;
}

PyNode *parse_module(Parser *p)
{
    Builder module = node_open(p, PY_BLOCK, 1);
    parser_next_line(p);
    lines_at(p, (Indent){0}, &module, parse_compound);
    return module.node;
}
