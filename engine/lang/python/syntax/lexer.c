#include "engine/lang/python/syntax/lexer.h"

#include "engine/base/text.h"
#include "engine/lang/python/syntax/word.h"

static const uint8_t single_operators[256] = {
    ['('] = T_LPAREN,  [')'] = T_RPAREN, ['['] = T_LBRACKET, [']'] = T_RBRACKET,  ['{'] = T_LBRACE,
    ['}'] = T_RBRACE,  [','] = T_COMMA,  [':'] = T_COLON,    [';'] = T_SEMICOLON, ['.'] = T_DOT,
    ['='] = T_ASSIGN,  ['!'] = T_BANG,   ['~'] = T_TILDE,    ['<'] = T_LESS,      ['>'] = T_GREATER,
    ['+'] = T_PLUS,    ['-'] = T_MINUS,  ['*'] = T_STAR,     ['@'] = T_AT,        ['/'] = T_SLASH,
    ['%'] = T_PERCENT, ['|'] = T_PIPE,   ['^'] = T_CARET,    ['&'] = T_AMPERSAND,
};
static const uint8_t doubled_operators[T_COUNT] = {
    [T_STAR] = T_DOUBLE_STAR,
    [T_SLASH] = T_DOUBLE_SLASH,
    [T_LESS] = T_LSHIFT,
    [T_GREATER] = T_RSHIFT,
};
static const uint8_t operators_with_equals[T_COUNT] = {
    [T_COLON] = T_WALRUS, [T_ASSIGN] = T_EQ,          [T_BANG] = T_NOT_EQ,
    [T_LESS] = T_LESS_EQ, [T_GREATER] = T_GREATER_EQ,
};

Lexer lexer_start(Bytes text)
{
    return (Lexer){.text = text.data, .at = text.data, .end = text.data + text.size, .line = 1};
}

void lexer_free(Lexer *lexer)
{
    VEC_FREE(&lexer->tokens);
    buf_free(&lexer->error);
}

void lexer_error(Lexer *lexer, uint32_t line, const char *format, ...)
{
    if (lexer->error.size)
        return;
    va_list args;
    va_start(args, format);
    buf_vprintf(&lexer->error, format, args);
    va_end(args);
    lexer->error_line = line;
}

static void take_rest_of_line(Lexer *lexer)
{
    lexer->at = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
}

static void comment(Lexer *lexer)
{
    const char *start = lexer->at;
    take_rest_of_line(lexer);
    if (lexer->keep_comments)
        lexer_emit(lexer, T_COMMENT, 0, start, lexer->line);
}

static void stray_character(Lexer *lexer)
{
    const char *start = lexer->at;
    int32_t code;
    lexer->at += text_next((Bytes){start, (size_t)(lexer->end - start)}, &code);
    lexer_emit(lexer, T_ERROR, 0, start, lexer->line);
    if (code >= 0x2018 && code <= 0x201f)
        lexer_error(lexer, lexer->line, "curly quotes (U+%04X) are not Python: use straight quotes",
                    code);
    else if (code == 0xa0)
        lexer_error(lexer, lexer->line,
                    "a no-break space (U+00A0) is not Python: use a plain space");
    else if (code == '\\')
        lexer_error(lexer, lexer->line, "nothing may follow a backslash that continues a line");
    else if (code < 0)
        lexer_error(lexer, lexer->line, "the byte 0x%02x is not UTF-8", (unsigned char)*start);
    else if (code > ' ' && code < 0x7f)
        lexer_error(lexer, lexer->line, "invalid character '%c'", code);
    else
        lexer_error(lexer, lexer->line, "invalid character U+%04X", code);
}

static OUT_OF_LINE void word(Lexer *lexer)
{
    const char *start = lexer->at;
    bool unicode = false;
    lexer->at = word_end(start, lexer->end, &unicode);
    Bytes text = {start, (size_t)(lexer->at - start)};
    unsigned prefix;
    if (!text.size)
        stray_character(lexer);
    else if ((*lexer->at == '"' || *lexer->at == '\'') && word_is_string_prefix(text, &prefix))
        lexer_string(lexer, start, prefix);
    else
        lexer_emit(lexer, word_kind(text), unicode ? TOKEN_UNICODE : 0, start, lexer->line);
}

static const char *skip_digits(const char *at, unsigned base)
{
    while (word_digit(*at) < base || (*at == '_' && word_digit(at[1]) < base))
        at++;
    return at;
}

static const char *decimal_end(Lexer *lexer, const char *start)
{
    const char *whole_end = skip_digits(start, 10);
    const char *at = whole_end;
    if (*at == '.')
        at = word_digit(at[1]) < 10 ? skip_digits(at + 1, 10) : at + 1;
    if ((*at | 0x20) == 'e') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (word_digit(*exponent) < 10)
            at = skip_digits(exponent, 10);
    }
    if ((*at | 0x20) == 'j')
        at++;
    if (at == whole_end && *start == '0' && start + strspn(start, "0_") < at)
        lexer_error(lexer, lexer->line, "a number cannot start with 0: write octal as 0o755");
    return at;
}

/* A number ends at the first character that cannot extend it, so `1if x else y` is code. */
static OUT_OF_LINE void number(Lexer *lexer)
{
    const char *start = lexer->at;
    unsigned base = word_number_base(start);
    lexer->at = base == 10 ? decimal_end(lexer, start) : skip_digits(start + 2, base);
    if (base != 10 && lexer->at == start + 2)
        lexer_error(lexer, lexer->line, "no digits follow '%.2s'", start);
    lexer_emit(lexer, T_NUMBER, 0, start, lexer->line);
}

static void open_bracket(Lexer *lexer, Token token)
{
    if (lexer->depth < LEXER_MAX_BRACKETS) {
        lexer->brackets[lexer->depth++] = token;
        return;
    }
    lexer_error(lexer, token.line, "brackets are nested more than %d deep", LEXER_MAX_BRACKETS);
    lexer->abandoned = true;
}

static void close_bracket(Lexer *lexer, Token token)
{
    char bracket = lexer->text[token.start];
    if (!lexer->depth) {
        lexer_error(lexer, token.line, "unmatched '%c'", bracket);
        return;
    }
    Token open = lexer->brackets[--lexer->depth];
    if (open.kind + 1 != token.kind)
        lexer_error(lexer, token.line, "'%c' does not match the '%c' on line %u", bracket,
                    lexer->text[open.start], open.line);
}

static void punctuation(Lexer *lexer, TokenKind kind)
{
    const char *start = lexer->at;
    const char *at = start + 1;
    unsigned detail = 0;
    if (*at == *start && doubled_operators[kind]) {
        kind = doubled_operators[kind];
        at++;
    }
    if (*at == '=' && (kind >= T_PLUS || operators_with_equals[kind])) {
        detail = kind;
        kind = kind >= T_PLUS ? T_AUG_ASSIGN : operators_with_equals[kind];
        at++;
    } else if (kind == T_MINUS && *at == '>') {
        kind = T_ARROW;
        at++;
    } else if (kind == T_DOT && at[0] == '.' && at[1] == '.') {
        kind = T_ELLIPSIS;
        at += 2;
    }
    lexer->at = at;
    lexer_emit(lexer, kind, detail, start, lexer->line);
    if (kind == T_LPAREN || kind == T_LBRACKET || kind == T_LBRACE)
        open_bracket(lexer, lexer->tokens.items[lexer->tokens.len - 1]);
    else if (kind <= T_RBRACE)
        close_bracket(lexer, lexer->tokens.items[lexer->tokens.len - 1]);
}

/* Whether a `!` or `%` stands where only IPython has one: first in the line, or after `x =`. */
static bool at_notebook_command(const Lexer *lexer)
{
    const char *at = lexer->at;
    size_t count = lexer->tokens.len;
    if (lexer->depth || (count && lexer->tokens.items[count - 1].kind != T_ASSIGN))
        return false;
    return *at == '!' ? at[1] != '=' : at[1] == '%' || (word_digit(at[1]) - 10 < 26);
}

static void notebook_command(Lexer *lexer)
{
    const char *start = lexer->at;
    uint32_t line = lexer->line;
    take_rest_of_line(lexer);
    while (lexer->at[-1] == '\\' && lexer->at + 1 < lexer->end) {
        lexer->at++;
        lexer->line++;
        take_rest_of_line(lexer);
    }
    lexer_emit(lexer, T_NOTEBOOK, 0, start, line);
}

static bool take_continuation(Lexer *lexer)
{
    if (lexer->at[0] != '\\' || lexer->at[1] != '\n')
        return false;
    lexer->at += 2;
    if (lexer->at == lexer->end)
        lexer_error(lexer, lexer->line, "the text ends after a backslash that continues a line");
    lexer->line++;
    return true;
}

/* Takes one byte, and the spaces after it. */
static void take_blank(Lexer *lexer)
{
    size_t spaces;
    lexer->at++;
    do
        lexer->at += spaces = LANES_FIRST(lanes_at(lexer->at) != ' ');
    while (spaces == LANES);
}

/* Takes one token, or some of the space between two. */
void lexer_token(Lexer *lexer)
{
    unsigned char first = (unsigned char)*lexer->at;
    if (first == ' ' || first == '\t' || first == '\f') {
        take_blank(lexer);
    } else if (word_digit((char)first) < 10 || (first == '.' && word_digit(lexer->at[1]) < 10)) {
        number(lexer);
    } else if (single_operators[first]) {
        if ((first == '!' || first == '%') && at_notebook_command(lexer))
            notebook_command(lexer);
        else
            punctuation(lexer, single_operators[first]);
    } else if (first == '"' || first == '\'') {
        lexer_string(lexer, lexer->at, 0);
    } else if (first == '\n') {
        lexer->line++;
        take_blank(lexer);
    } else if (first == '#') {
        comment(lexer);
    } else if (!take_continuation(lexer)) {
        word(lexer);
    }
}

/* What the first byte of a token says to plain_tokens. */
typedef enum { START_OTHER, START_WORD, START_LONE, START_OPEN, START_CLOSE } Start;

static const uint8_t starts[256] = {
    ['A' ... 'Z'] = START_WORD, ['_'] = START_WORD, ['a' ... 'z'] = START_WORD, [','] = START_LONE,
    ['.'] = START_LONE,         [':'] = START_LONE, ['='] = START_LONE,         ['('] = START_OPEN,
    ['['] = START_OPEN,         ['{'] = START_OPEN, [')'] = START_CLOSE,        [']'] = START_CLOSE,
    ['}'] = START_CLOSE,
};

/* Every byte that can make a longer token of a START_LONE one, or of an ASCII word. */
static const bool extends_lone[256] = {['='] = true, ['.'] = true, ['0' ... '9'] = true};
static const bool extends_word[256] = {['"'] = true, ['\''] = true, [0x80 ... 0xff] = true};

/* Most tokens are an ASCII word, a bracket that fits, or one of `,.:=`. This takes a run of
 * those just as lexer_token would, with its state in registers, and leaves all else to that. */
static inline void plain_tokens(Lexer *lexer)
{
    const char *text = lexer->text, *at = lexer->at;
    Token *tokens = lexer->tokens.items;
    size_t count = lexer->tokens.len, room = lexer->tokens.capacity;
    for (uint32_t line = lexer->line; count < room; count++) {
        at += *at == ' ';
        unsigned char first = (unsigned char)*at;
        Start start = starts[first];
        Token token = {single_operators[first], 0, line, (uint32_t)(at - text)};
        size_t size = 1;
        token.end = token.start + 1;
        if (start == START_WORD) {
            size = (size_t)(word_ascii_end(at) - at);
            if (extends_word[(unsigned char)at[size]])
                break;
            token.kind = word_kind((Bytes){at, size});
            token.end = token.start + (uint32_t)size;
        } else if (start == START_LONE) {
            if (extends_lone[(unsigned char)at[1]])
                break;
        } else if (start == START_OPEN && lexer->depth < LEXER_MAX_BRACKETS) {
            lexer->brackets[lexer->depth++] = token;
        } else if (start == START_CLOSE && lexer->depth &&
                   lexer->brackets[lexer->depth - 1].kind + 1 == token.kind) {
            lexer->depth--;
        } else {
            break;
        }
        tokens[count] = token;
        at += size;
    }
    lexer->at = at;
    lexer->tokens.len = count;
}

/* As in CPython, a form feed restarts the count. */
static inline Indent leading_space(Lexer *lexer)
{
    size_t spaces = LANES_FIRST(lanes_at(lexer->at) != ' ');
    spaces += spaces / LANES * LANES_FIRST(lanes_at(lexer->at + spaces) != ' ');
    Indent indent = {spaces, spaces};
    for (const char *at = lexer->at + spaces;; at++) {
        if (*at == ' ') {
            indent.wide++;
            indent.narrow++;
        } else if (*at == '\t') {
            indent = (Indent){(indent.wide / 8 + 1) * 8, indent.narrow + 1};
        } else if (*at == '\f') {
            indent = (Indent){0};
        } else {
            lexer->at = at;
            return indent;
        }
    }
}

/* Older releases end the indentation at a backslash. Newer ones count on past one in column 0, and
 * would put the statement in another block. */
static Indent indentation(Lexer *lexer)
{
    Indent indent = leading_space(lexer);
    size_t more = 0;
    while (take_continuation(lexer))
        more += leading_space(lexer).wide;
    if (more && !indent.wide && *lexer->at != '\n' && *lexer->at != '#')
        lexer_error(lexer, lexer->line, "indentation after a lone backslash is ambiguous");
    return indent;
}

static void read_line(Lexer *lexer)
{
    lexer->indent = indentation(lexer);
    while (!lexer->abandoned) {
        plain_tokens(lexer);
        if (lexer->at >= lexer->end || (*lexer->at == '\n' && !lexer->depth))
            break;
        lexer_token(lexer);
    }
    if (lexer->at < lexer->end) {
        const char *start = lexer->at;
        if (*start != '\n') {
            take_rest_of_line(lexer);
            lexer_emit(lexer, T_ERROR, 0, start, lexer->line);
        }
        lexer->at++;
    } else if (lexer->depth) {
        Token open = lexer->brackets[lexer->depth - 1];
        lexer_error(lexer, open.line, "'%c' was never closed", lexer->text[open.start]);
    }
    lexer->line++;
}

bool lexer_next_line(Lexer *lexer)
{
    lexer->error.size = 0;
    lexer->tokens.len = 0;
    lexer->depth = 0;
    lexer->abandoned = false;
    while (!lexer->tokens.len && lexer->at < lexer->end)
        read_line(lexer);
    lexer_emit(lexer, T_NEWLINE, 0, lexer->at, lexer->line - 1);
    return lexer->tokens.len > 1;
}
