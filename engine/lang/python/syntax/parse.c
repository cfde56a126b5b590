#include "engine/lang/python/syntax/parser.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

#include <utf8proc.h>

enum { REREADING_FACTOR = 4, REREADING_BASE = 256 * 1024, LONGEST_QUOTED_TOKEN = 40 };

/* Normalising sorts combining marks in quadratic time. */
enum { LONGEST_UNICODE_NAME = 1024 };

void parser_report(Parser *p, uint32_t line, const char *format, ...)
{
    if (p->tree.error)
        return;
    va_list args;
    va_start(args, format);
    p->tree.error = arena_vprintf(p->arena, format, args);
    va_end(args);
    p->tree.error_line = line;
}

void parser_fail(Parser *p, const char *message)
{
    parser_report(p, p->token->line, "%s", message);
    p->failed = true;
    p->token = &p->lexer.tokens.items[p->lexer.tokens.len - 1];
}

void parser_expected(Parser *p, const char *what)
{
    Bytes text = parser_text(p, p->token);
    uint32_t line = p->token->line;
    if (parser_at(p, T_NEWLINE))
        parser_report(p, line, "expected %s before the end of the line", what);
    else if (parser_at_string(p))
        parser_report(p, line, "expected %s but found a string", what);
    else if (p->token->kind >= T_FALSE ||
             (parser_at(p, T_NAME) && text.size <= LONGEST_QUOTED_TOKEN))
        parser_report(p, line, "expected %s but found '%.*s'", what, (int)text.size, text.data);
    else
        parser_report(p, line, "expected %s", what);
    parser_fail(p, "invalid syntax");
}

void parser_too_deep(Parser *p)
{
    p->tree.too_deep = true;
    parser_fail(p, "the code is nested too deeply to read: split it into simpler statements");
}

/* An unclosed bracket swallows the statements below it, so read on from the line after it. */
static void reread_after_bracket(Parser *p)
{
    Lexer *lexer = &p->lexer;
    Token open = lexer->brackets[0];
    const char *resume = (const char *)rawmemchr(lexer->text + open.start, '\n') + 1;
    size_t cost = (size_t)(lexer->at - resume);
    if (cost > p->rereading_left)
        return;
    p->rereading_left -= cost;
    lexer->at = resume;
    lexer->line = open.line + 1;
}

void parser_next_line(Parser *p)
{
    Lexer *lexer = &p->lexer;
    if (p->impatient && (p->tree.error || p->tree.notebook_line))
        lexer->at = lexer->end;
    p->previous_indent = lexer->indent.wide;
    p->more = lexer_next_line(lexer);
    p->token = lexer->tokens.items;
    p->failed = false;
    if (lexer->error.size)
        parser_report(p, lexer->error_line, "%s", lexer->error.data);
    p->tree.too_deep |= lexer->abandoned && lexer->depth == LEXER_MAX_BRACKETS;
    if (lexer->depth)
        reread_after_bracket(p);
}

bool parser_at_word(const Parser *p, const char *word)
{
    Bytes text = parser_text(p, p->token);
    return parser_at(p, T_NAME) && text.data[0] == word[0] && line_is(text, word);
}

const PyName *parser_intern(Parser *p, Bytes text)
{
    return py_names_add(p->arena, &p->tree.names, text);
}

const PyName *parse_unusual_identifier(Parser *p)
{
    if (!parser_at(p, T_NAME)) {
        parser_expected(p, "a name");
        return parser_intern(p, bytes_of("_"));
    }
    Bytes text = parser_text(p, parser_advance(p));
    if (text.size > LONGEST_UNICODE_NAME) {
        parser_fail(p, "the name is too long to read: shorten it");
        return parser_intern(p, bytes_of("_"));
    }
    AUTO_FREE utf8proc_uint8_t *normal = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.size, &normal,
                 UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
    return parser_intern(p, bytes_of(mem_require(normal)));
}

/* A copy in the form that the lexer wants: every line, the last too, ends in \n alone. */
static Bytes with_plain_line_ends(Arena *arena, Bytes source)
{
    source = text_with_newlines(arena, source);
    char *text = arena_alloc(arena, source.size + 1 + LEXER_PADDING);
    if (source.size)
        memcpy(text, source.data, source.size);
    size_t size = source.size + !line_ends(source, "\n");
    text[size - 1] = '\n';
    return (Bytes){text, size};
}

static PyTree parse(Arena *arena, Bytes source, bool impatient)
{
    Parser p = {.arena = arena, .impatient = impatient};
    if (source.size >= LEXER_MAX_SOURCE) {
        parser_report(&p, 1, "the source is too large to read");
        source.size = 0;
    }
    Bytes text = with_plain_line_ends(arena, source);
    p.rereading_left = REREADING_BASE + REREADING_FACTOR * text.size;
    /* Older interpreters drop part of a line that has a NUL, even in a comment or a string. */
    if (strlen(text.data) < text.size)
        parser_report(&p, (uint32_t)line_number_at(text, strlen(text.data)),
                      "Python source cannot hold a NUL byte");
    p.lexer = lexer_start(text);
    p.tree.root = parse_module(&p);
    lexer_free(&p.lexer);
    buf_free(&p.literal);
    return p.tree;
}

PyTree py_parse(Arena *arena, Bytes source)
{
    return parse(arena, source, false);
}

bool py_is_valid(Bytes source)
{
    AUTO_ARENA Arena arena = {0};
    PyTree tree = parse(&arena, source, true);
    return !tree.error && !tree.notebook_line;
}
