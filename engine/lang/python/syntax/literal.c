/* The values of numbers and strings, and the parts of f-strings. */
#include "engine/lang/python/syntax/parser.h"

#include "engine/base/line.h"
#include "engine/lang/python/syntax/word.h"

PyNode *parse_number(Parser *p)
{
    Bytes text = parser_text(p, p->token);
    PyNode *node = node_new(p, PY_INTEGER, parser_advance(p)->line);
    unsigned base = word_number_base(text.data);
    int64_t value = 0;
    for (size_t i = base == 10 ? 0 : 2; i < text.size; i++) {
        unsigned digit = word_digit(text.data[i]);
        if (text.data[i] != '_' && (digit >= base || __builtin_mul_overflow(value, base, &value) ||
                                    __builtin_add_overflow(value, digit, &value))) {
            node->kind = PY_NUMBER;
            node->text = text;
            return node;
        }
    }
    node->integer = value;
    return node;
}

/* Takes a T_STRING or T_FSTRING_TEXT, and returns what is between its quotes or braces. */
static Bytes take_body(Parser *p)
{
    const Token *token = parser_advance(p);
    Bytes text = parser_text(p, token);
    if (token->kind == T_FSTRING_TEXT)
        return (Bytes){text.data, text.size - (token->detail & TOKEN_DOUBLED ? 1 : 0)};
    size_t quotes = token->detail & TOKEN_TRIPLE ? 3 : 1;
    size_t skipped = quotes;
    for (const char *at = text.data; *at != '"' && *at != '\''; at++)
        skipped++;
    Bytes body = {text.data + skipped, text.size - skipped - quotes};
    if ((token->detail & TOKEN_BYTES) && !line_is_ascii(body)) {
        parser_report(p, token->line, "a bytes literal can only hold ASCII characters");
        parser_fail(p, "invalid bytes");
    }
    return body;
}

static void decode_token(Parser *p)
{
    const Token *token = p->token;
    Bytes body = take_body(p);
    if (token->detail & TOKEN_RAW) {
        buf_add(&p->literal, body.data, body.size);
        return;
    }
    const char *error =
        unescape(&p->literal, body, token->detail & TOKEN_BYTES, &p->literal_unknown);
    if (error) {
        p->token = token;
        parser_fail(p, error);
    }
}

static PyNode *take_decoded(Parser *p, PyKind kind, uint32_t line)
{
    PyNode *node = node_new(p, kind, line);
    node->text = arena_bytes(p->arena, buf_bytes(&p->literal));
    node->flags = p->literal_unknown ? PY_UNKNOWN : 0;
    p->literal.size = 0;
    p->literal_unknown = false;
    return node;
}

static void add_decoded(Parser *p, Builder *fstring)
{
    if (p->literal.size)
        node_add(fstring, take_decoded(p, PY_STRING, fstring->node->line));
}

static uint8_t conversion(Parser *p)
{
    uint32_t bang_end = parser_advance(p)->end;
    if (p->token->start != bang_end ||
        !(parser_at_word(p, "r") || parser_at_word(p, "s") || parser_at_word(p, "a"))) {
        parser_fail(p, "an f-string's conversion is !r, !s or !a");
        return 0;
    }
    return (uint8_t)*parser_text(p, parser_advance(p)).data;
}

static void fstring_parts(Parser *p, Builder *fstring);

static void field(Parser *p, Builder *fstring)
{
    const Token *open = parser_advance(p);
    Builder node = node_open(p, PY_FIELD, open->line);
    PyNode *value = parse_yield_or_expressions(p);
    /* Before 3.12 a field was read as if in parentheses, so it could be a bare generator. */
    PyNode *generator = parse_comprehension(p, PY_GENERATOR, open->line, value);
    node_add(&node, generator ? generator : value);

    if (parser_take(p, T_ASSIGN)) {
        PyNode *label = node_new(p, PY_STRING, open->line);
        label->text = (Bytes){p->lexer.text + open->end, p->token->start - open->end};
        node_add(fstring, label);
        node.node->op = parser_at(p, T_COLON) ? 0 : 'r';
    }
    if (parser_at(p, T_BANG))
        node.node->op = conversion(p);
    Builder format = node_open(p, PY_EMPTY, p->token->line);
    if (parser_take(p, T_COLON)) {
        format.node->kind = PY_FSTRING;
        fstring_parts(p, &format);
        add_decoded(p, &format);
    }
    node_add(&node, format.node);
    parser_expect(p, T_RBRACE, "'}' in the f-string");
    node_add(fstring, node.node);
}

static void fstring_parts(Parser *p, Builder *fstring)
{
    for (;;) {
        if (parser_at(p, T_FSTRING_TEXT)) {
            decode_token(p);
        } else if (parser_at(p, T_LBRACE)) {
            add_decoded(p, fstring);
            field(p, fstring);
        } else {
            return;
        }
    }
}

static bool at_lone_plain_string(const Parser *p)
{
    Bytes text = parser_text(p, p->token);
    return parser_at(p, T_STRING) && parser_peek(p) != T_STRING &&
           parser_peek(p) != T_FSTRING_START &&
           ((p->token->detail & TOKEN_RAW) || !memchr(text.data, '\\', text.size));
}

PyNode *parse_strings(Parser *p)
{
    const Token *first = p->token;
    PyKind kind = first->detail & TOKEN_BYTES ? PY_BYTES : PY_STRING;
    if (at_lone_plain_string(p)) {
        PyNode *node = node_new(p, kind, first->line);
        node->text = take_body(p);
        return node;
    }
    Builder fstring = {0};
    while (parser_at_string(p)) {
        if ((p->token->detail ^ first->detail) & (TOKEN_BYTES | TOKEN_TEMPLATE)) {
            parser_fail(p, "bytes, t-strings and other strings cannot be joined to each other");
        } else if (parser_take(p, T_FSTRING_START)) {
            if (!fstring.node)
                fstring = node_open(p, PY_FSTRING, first->line);
            fstring_parts(p, &fstring);
            parser_expect(p, T_FSTRING_END, "the end of the f-string");
        } else {
            decode_token(p);
        }
    }
    if (!fstring.node)
        return take_decoded(p, kind, first->line);
    add_decoded(p, &fstring);
    fstring.node->flags = first->detail & TOKEN_TEMPLATE ? PY_TEMPLATE : 0;
    return fstring.node;
}
