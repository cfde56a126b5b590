/* Private to engine/lang/python/syntax: the parser's state, and the rules of the grammar that its
 * files share.
 *
 * The parser holds one logical line of tokens and never backtracks. After parser_fail it stands on
 * that line's T_NEWLINE, so every rule ends by itself and returns some node, which the statement
 * then throws away. */
#pragma once

#include "engine/lang/python/syntax/lexer.h"
#include "engine/lang/python/syntax/parse.h"

typedef struct {
    Arena *arena;
    PyTree tree;
    Lexer lexer;
    const Token *token;
    bool more;      /* there is a present line */
    bool failed;    /* the present statement has an error */
    bool impatient; /* stop at the first thing that is not Python */
    size_t previous_indent;
    size_t rereading_left; /* bytes that recovery may still read twice, to stay linear */
    unsigned nesting, block_level;
    Buf literal; /* the string being decoded */
    bool literal_unknown;
} Parser;

/* A node whose children are being added. A child is complete before it is added. */
typedef struct {
    PyNode *node, **tail;
} Builder;

typedef PyNode *Rule(Parser *p);

/* parse.c. parser_report only records an error; parser_fail gives up the statement too. */
void parser_report(Parser *p, uint32_t line, const char *format, ...) PRINTF_LIKE(3);
void parser_fail(Parser *p, const char *message);
void parser_expected(Parser *p, const char *what);
void parser_too_deep(Parser *p);
void parser_next_line(Parser *p);
bool parser_at_word(const Parser *p, const char *word);
const PyName *parser_intern(Parser *p, Bytes text);
const PyName *parse_unusual_identifier(Parser *p); /* not all ASCII, or missing */

/* block.c */
PyNode *parse_module(Parser *p);
/* The colon and body of a clause that is indented by `indent`; NULL if the clause has failed. */
PyNode *parse_suite(Parser *p, Indent indent);
/* Adds each line that is indented below `indent`, by way of `statement`. */
void parse_indented(Parser *p, Indent indent, Builder *parent, Rule *statement);
bool parser_at_clause(const Parser *p, Indent indent, TokenKind keyword);

/* compound.c. NULL, with nothing taken and no failure, if the line opens no block. After a failure,
 * the clauses before it, or NULL. */
PyNode *parse_compound(Parser *p);

/* statement.c */
PyNode *parse_simple_statement(Parser *p);

/* expression.c */
PyNode *parse_expression(Parser *p);
PyNode *parse_named_expression(Parser *p);
PyNode *parse_star_named_expression(Parser *p);
PyNode *parse_star_expression(Parser *p);
PyNode *parse_star_expressions(Parser *p);
PyNode *parse_yield_or_expressions(Parser *p);
PyNode *parse_disjunction(Parser *p);
PyNode *parse_bitwise_or(Parser *p);
PyNode *parse_target(Parser *p);
/* One `element`, or a PY_TUPLE of them if there is a comma. */
PyNode *parse_tuple_of(Parser *p, Rule *element);
/* Takes the present token, and makes a node with `operand` as its child. */
PyNode *parse_prefixed(Parser *p, PyKind kind, Rule *operand);
PyNode *parser_mark_target(Parser *p, PyNode *node, PyFlag flag);
PyOp parser_operator(TokenKind kind);
bool parser_at_expression(const Parser *p);

/* primary.c */
PyNode *parse_primary(Parser *p);
PyNode *parse_atom(Parser *p);
void parse_arguments(Parser *p, Builder *call);
PyNode *parse_keyword(Parser *p, Rule *value); /* name=value */
/* Makes a comprehension of `element`, if a `for` comes next; else returns NULL. */
PyNode *parse_comprehension(Parser *p, PyKind kind, uint32_t line, PyNode *element);

/* literal.c */
PyNode *parse_number(Parser *p);
PyNode *parse_strings(Parser *p);

/* unescape.c. Appends the value of a literal's body. Returns NULL, or a message about the first bad
 * escape. Sets `unknown` if U+FFFD stands for a character whose name it does not know. */
const char *unescape(Buf *out, Bytes body, bool bytes, bool *unknown);

/* params.c. `closer` is T_RPAREN for a function and T_COLON for a lambda, and is not taken. */
PyNode *parse_params(Parser *p, TokenKind closer);
PyNode *parse_type_params(Parser *p);

/* pattern.c */
PyNode *parse_patterns(Parser *p);

static inline bool parser_at(const Parser *p, TokenKind kind)
{
    return p->token->kind == kind;
}

static inline bool parser_at_string(const Parser *p)
{
    return parser_at(p, T_STRING) || parser_at(p, T_FSTRING_START);
}

static inline TokenKind parser_peek(const Parser *p)
{
    return parser_at(p, T_NEWLINE) ? T_NEWLINE : p->token[1].kind;
}

static inline const Token *parser_advance(Parser *p)
{
    return parser_at(p, T_NEWLINE) ? p->token : p->token++;
}

static inline bool parser_take(Parser *p, TokenKind kind)
{
    if (!parser_at(p, kind))
        return false;
    parser_advance(p);
    return true;
}

static inline void parser_expect(Parser *p, TokenKind kind, const char *spelling)
{
    if (!parser_take(p, kind))
        parser_expected(p, spelling);
}

static inline Bytes parser_text(const Parser *p, const Token *token)
{
    return (Bytes){p->lexer.text + token->start, token->end - token->start};
}

static inline PyNode *node_new(Parser *p, PyKind kind, uint32_t line)
{
    PyNode *node = ARENA_NEW(p->arena, PyNode);
    node->kind = kind;
    node->line = line;
    return node;
}

static inline PyNode *node_empty(Parser *p)
{
    return node_new(p, PY_EMPTY, p->token->line);
}

static inline Builder node_open(Parser *p, PyKind kind, uint32_t line)
{
    PyNode *node = node_new(p, kind, line);
    return (Builder){node, &node->child};
}

/* Gives the parent's node, for a rule that ends with this child. */
static inline PyNode *node_add(Builder *parent, PyNode *child)
{
    *parent->tail = child;
    parent->tail = &child->next;
    uint32_t height = parent->node->height;
    parent->node->height = child->height < height ? height : child->height + 1;
    return parent->node;
}

/* A node that starts with this child. */
static inline Builder node_around(Parser *p, PyKind kind, uint32_t line, PyNode *child)
{
    Builder parent = node_open(p, kind, line);
    node_add(&parent, child);
    return parent;
}

static inline const PyName *parse_identifier(Parser *p)
{
    if (!parser_at(p, T_NAME) || p->token->detail & TOKEN_UNICODE)
        return parse_unusual_identifier(p);
    return py_names_add_padded(p->arena, &p->tree.names, parser_text(p, p->token++));
}

static inline PyNode *parse_name(Parser *p, unsigned flags)
{
    PyNode *node = node_new(p, PY_NAME, p->token->line);
    node->flags = (uint16_t)flags;
    node->name = parse_identifier(p);
    return node;
}

/* What `rule` reads after the token `introducer`, or PY_EMPTY if that is not next. */
static inline PyNode *parse_optional(Parser *p, TokenKind introducer, Rule *rule)
{
    return parser_take(p, introducer) ? rule(p) : node_empty(p);
}
