/* Private to engine/lang/python/syntax: cuts source into tokens, one logical line at a time. It
 * always moves on, whatever the bytes, and notes the first thing in each line that CPython would
 * refuse. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/lanes.h"
#include "engine/base/vec.h"

#include <stdint.h>

enum { LEXER_MAX_BRACKETS = 200, LEXER_MAX_SOURCE = 1 << 30, LEXER_PADDING = 2 * LANES };

// clang-format off
typedef enum {
    T_NEWLINE, T_ERROR, T_COMMENT, T_NOTEBOOK, T_NAME, T_NUMBER,
    T_STRING, T_FSTRING_START, T_FSTRING_TEXT, T_FSTRING_END,

    /* Keywords */
    T_FALSE, T_NONE, T_TRUE, T_AND, T_AS, T_ASSERT, T_ASYNC, T_AWAIT, T_BREAK, T_CLASS, T_CONTINUE,
    T_DEF, T_DEL, T_ELIF, T_ELSE, T_EXCEPT, T_FINALLY, T_FOR, T_FROM, T_GLOBAL, T_IF, T_IMPORT,
    T_IN, T_IS, T_LAMBDA, T_NONLOCAL, T_NOT, T_OR, T_PASS, T_RAISE, T_RETURN, T_TRY, T_WHILE,
    T_WITH, T_YIELD,

    /* Each closing bracket follows its opening one */
    T_LPAREN, T_RPAREN, T_LBRACKET, T_RBRACKET, T_LBRACE, T_RBRACE,
    T_COMMA, T_COLON, T_SEMICOLON, T_DOT, T_ELLIPSIS, T_ARROW, T_WALRUS, T_ASSIGN, T_BANG, T_TILDE,
    T_EQ, T_NOT_EQ, T_LESS, T_LESS_EQ, T_GREATER, T_GREATER_EQ, T_AUG_ASSIGN,

    /* Those that make a T_AUG_ASSIGN with `=` */
    T_PLUS, T_MINUS, T_STAR, T_AT, T_SLASH, T_DOUBLE_SLASH, T_PERCENT, T_DOUBLE_STAR, T_LSHIFT,
    T_RSHIFT, T_PIPE, T_CARET, T_AMPERSAND,
    T_COUNT
} TokenKind;
// clang-format on

typedef enum {
    TOKEN_RAW = 1 << 0,
    TOKEN_BYTES = 1 << 1,
    TOKEN_FORMAT = 1 << 2,
    TOKEN_TEMPLATE = 1 << 3,
    TOKEN_TRIPLE = 1 << 4,
    TOKEN_DOUBLED = 1 << 5, /* f-string text that ends in {{ or }} */
    TOKEN_UNICODE = 1 << 6, /* a name that is not all ASCII */
} TokenFlag;

typedef struct {
    uint8_t kind;
    uint8_t detail; /* TokenFlags; for T_AUG_ASSIGN, the kind of its operator */
    uint32_t line;
    uint32_t start, end; /* offsets in the text */
} Token;

/* A line's indentation with tabs 8 wide and 1 wide. Python wants both to tell the same story. */
typedef struct {
    size_t wide, narrow;
} Indent;

typedef struct {
    const char *text, *at, *end; /* the last line ends in \n, and LEXER_PADDING NULs follow */
    uint32_t line;
    bool keep_comments;

    /* The present logical line */
    VEC(Token) tokens; /* on the heap; the last is the only T_NEWLINE */
    Indent indent;
    Buf error; /* empty if none */
    uint32_t error_line;
    bool abandoned; /* an error left no way to tell where the line should end */
    size_t depth;
    Token brackets[LEXER_MAX_BRACKETS];
} Lexer;

/* The text must be shorter than LEXER_MAX_SOURCE and end as `Lexer.text` does. */
Lexer lexer_start(Bytes text);
void lexer_free(Lexer *lexer);

/* Reads the next logical line that has a token. At the end of the text, there is just a T_NEWLINE
 * and the result is false. */
bool lexer_next_line(Lexer *lexer);

/* Shared by lexer.c and lexer_string.c. A token runs from `start` to `lexer->at`. */
void lexer_token(Lexer *lexer);
void lexer_string(Lexer *lexer, const char *start, unsigned flags);
void lexer_error(Lexer *lexer, uint32_t line, const char *format, ...) PRINTF_LIKE(3);

static inline bool lexer_is_closing(TokenKind kind)
{
    return kind == T_RPAREN || kind == T_RBRACKET || kind == T_RBRACE;
}

static inline void lexer_emit(Lexer *lexer, TokenKind kind, unsigned detail, const char *start,
                              uint32_t line)
{
    if (__builtin_expect(lexer->tokens.len == lexer->tokens.capacity, 0))
        lexer->tokens.items =
            vec_grow(NULL, lexer->tokens.items, &lexer->tokens.capacity, sizeof(Token));
    lexer->tokens.items[lexer->tokens.len++] = (Token){
        kind, detail, line, (uint32_t)(start - lexer->text), (uint32_t)(lexer->at - lexer->text)};
}
