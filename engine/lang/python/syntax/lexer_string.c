/* Where a string ends and where an f-string's code begins. A mistake here would hide code from the
 * scan, so text that CPython's versions read in different ways is an error. */
#include "engine/lang/python/syntax/lexer.h"

#include "engine/lang/python/syntax/word.h"

enum { MAX_FORMAT_NESTING = 2 };

typedef struct {
    char quote;
    unsigned flags;
    uint32_t line;
} Literal;

typedef enum { STOP_QUOTE, STOP_BRACE, STOP_UNCLOSED } Stop;

static size_t quote_size(const Literal *literal)
{
    return literal->flags & TOKEN_TRIPLE ? 3 : 1;
}

static const char *after_backslash(Lexer *lexer, const Literal *literal, const char *at)
{
    if (literal->flags & TOKEN_FORMAT) {
        if (*at == '{' || *at == '}')
            return at;
        if (at[0] == 'N' && at[1] == '{' && !(literal->flags & TOKEN_RAW)) {
            at += 2;
            while (word_digit(*at) < 36 || *at == ' ' || *at == '-')
                at++;
            return at + (*at == '}');
        }
    }
    lexer->line += *at == '\n';
    return at + 1;
}

/* The next backslash, line end, NUL, quote of its kind, or brace of an f-string. */
static const char *next_stop(const char *at, const Literal *literal)
{
    unsigned char quote = (unsigned char)literal->quote;
    unsigned char open = literal->flags & TOKEN_FORMAT ? '{' : 0, close = open ? '}' : 0;
    size_t plain;
    do {
        Lanes bytes = lanes_at(at);
        at += plain = LANES_FIRST((bytes == '\\') | (bytes == '\n') | (bytes == 0) |
                                  (bytes == quote) | (bytes == open) | (bytes == close));
    } while (plain == LANES);
    return at;
}

/* Moves to the closing quote, to an f-string's next brace, or as far as an unclosed string goes. */
static Stop skip_text(Lexer *lexer, const Literal *literal)
{
    bool triple = literal->flags & TOKEN_TRIPLE;
    for (;;) {
        const char *at = next_stop(lexer->at, literal);
        lexer->at = at;
        if (at == lexer->end || (*at == '\n' && !triple))
            return STOP_UNCLOSED;
        if (*at == literal->quote && (!triple || (at[1] == *at && at[2] == *at)))
            return STOP_QUOTE;
        if (*at == '{' || *at == '}')
            return STOP_BRACE;
        lexer->line += *at == '\n';
        lexer->at = *at == '\\' ? after_backslash(lexer, literal, at + 1) : at + 1;
    }
}

static void unclosed(Lexer *lexer, const Literal *literal)
{
    lexer_error(lexer, literal->line,
                "the %sstring was never closed: its closing quotes are missing",
                literal->flags & TOKEN_TRIPLE ? "triple-quoted " : "");
    lexer->abandoned = true;
}

static Stop fstring_text(Lexer *lexer, const Literal *literal, bool braces_double)
{
    for (;;) {
        const char *start = lexer->at;
        uint32_t line = lexer->line;
        Stop stop = skip_text(lexer, literal);
        bool doubled = stop == STOP_BRACE && braces_double && lexer->at[1] == lexer->at[0];
        lexer->at += doubled ? 2 : 0;
        if (lexer->at > start)
            lexer_emit(lexer, T_FSTRING_TEXT, literal->flags | (doubled ? TOKEN_DOUBLED : 0), start,
                       line);
        if (!doubled)
            return stop;
    }
}

static void field(Lexer *lexer, const Literal *literal, int nesting);

static void format_spec(Lexer *lexer, const Literal *literal, int nesting)
{
    lexer->at++;
    lexer_emit(lexer, T_COLON, 0, lexer->at - 1, lexer->line);
    for (bool first = true; !lexer->abandoned; first = false) {
        if (fstring_text(lexer, literal, false) != STOP_BRACE) {
            lexer_error(lexer, lexer->line, "the f-string's '{' was never closed");
            lexer->abandoned = true;
        } else if (*lexer->at == '}') {
            return;
        } else {
            /* Some releases take this for a literal brace, and others for code. */
            if (!first && lexer->at[1] == '{')
                lexer_error(lexer, lexer->line, "'{{' is ambiguous in an f-string's format");
            if (nesting == MAX_FORMAT_NESTING)
                lexer_error(lexer, lexer->line, "the f-string's formats are nested too deeply");
            field(lexer, literal, nesting + 1);
        }
    }
}

/* The field's brace is on the stack of brackets, which bounds this recursion. */
static void field(Lexer *lexer, const Literal *literal, int nesting)
{
    size_t outside = lexer->depth;
    lexer_token(lexer);
    while (lexer->depth > outside && lexer->at < lexer->end && !lexer->abandoned) {
        if (*lexer->at == ':' && lexer->depth == outside + 1)
            format_spec(lexer, literal, nesting);
        else
            lexer_token(lexer);
    }
    lexer->abandoned |= lexer->depth > outside;
}

static void fstring(Lexer *lexer, const Literal *literal)
{
    while (!lexer->abandoned) {
        Stop stop = fstring_text(lexer, literal, true);
        const char *start = lexer->at;
        if (stop == STOP_UNCLOSED) {
            unclosed(lexer, literal);
        } else if (stop == STOP_QUOTE) {
            lexer->at += quote_size(literal);
            lexer_emit(lexer, T_FSTRING_END, 0, start, lexer->line);
            return;
        } else if (*start == '{') {
            field(lexer, literal, 0);
        } else {
            lexer->at++;
            lexer_emit(lexer, T_ERROR, 0, start, lexer->line);
            lexer_error(lexer, lexer->line, "a single '}' in an f-string: write it as '}}'");
        }
    }
}

void lexer_string(Lexer *lexer, const char *start, unsigned flags)
{
    const char *at = lexer->at;
    Literal literal = {*at, flags | (at[1] == *at && at[2] == *at ? TOKEN_TRIPLE : 0), lexer->line};
    lexer->at += quote_size(&literal);
    if (flags & TOKEN_FORMAT) {
        lexer_emit(lexer, T_FSTRING_START, literal.flags, start, literal.line);
        fstring(lexer, &literal);
        return;
    }
    if (skip_text(lexer, &literal) == STOP_QUOTE)
        lexer->at += quote_size(&literal);
    else
        unclosed(lexer, &literal);
    lexer_emit(lexer, T_STRING, literal.flags, start, literal.line);
}
