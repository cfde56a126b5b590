#include "engine/lang/python/syntax/token.h"

#include "engine/base/line.h"
#include "engine/lang/python/syntax/lexer.h"

/* The lexer reads the text once it has been given its end. */
static Lexer lexer_of(Buf *text)
{
    buf_add_char(text, '\n');
    memset(buf_reserve(text, LEXER_PADDING), 0, LEXER_PADDING);
    return lexer_start(buf_bytes(text));
}

static bool opens_block(const Lexer *lexer, const Token *token)
{
    Bytes text = {lexer->text + token->start, token->end - token->start};
    if (token != lexer->tokens.items || !(line_is(text, "match") || line_is(text, "case")))
        return false;
    const Token *last = token + lexer->tokens.len - 2;
    while (last->kind == T_COMMENT)
        last--;
    return last->kind == T_COLON;
}

static CodeSpanKind classify(const Lexer *lexer, const Token *token)
{
    switch (token->kind) {
    case T_ERROR:
        return SPAN_ERROR;
    case T_COMMENT:
        return SPAN_COMMENT;
    case T_NUMBER:
        return SPAN_NUMBER;
    case T_NOTEBOOK:
    case T_STRING ... T_FSTRING_END:
        return SPAN_STRING;
    case T_FALSE ... T_YIELD:
        return SPAN_KEYWORD;
    case T_NAME:
        if (token > lexer->tokens.items && (token[-1].kind == T_DEF || token[-1].kind == T_CLASS))
            return SPAN_DEFINITION;
        return opens_block(lexer, token) ? SPAN_KEYWORD : SPAN_NAME;
    default:
        return SPAN_OPERATOR;
    }
}

CodeSpans py_spans(Arena *arena, Bytes source)
{
    size_t size = source.size < LEXER_MAX_SOURCE ? source.size : LEXER_MAX_SOURCE;
    AUTO_BUF Buf text = {0};
    buf_add(&text, source.data, size);
    for (size_t i = 0; i < size; i++)
        if (text.data[i] == '\r')
            text.data[i] = '\n';

    CodeSpans spans = {0};
    Lexer lexer = lexer_of(&text);
    lexer.keep_comments = true;
    while (lexer_next_line(&lexer)) {
        VEC_EACH (token, &lexer.tokens) {
            size_t end = token->end < size ? token->end : size;
            if (token->start < end)
                VEC_PUSH(arena, &spans, (CodeSpan){token->start, end, classify(&lexer, token)});
        }
    }
    lexer_free(&lexer);
    return spans;
}

static void add_token(Buf *words, const Lexer *lexer, const Token *token)
{
    bool is_text = token->kind >= T_STRING && token->kind <= T_FSTRING_END;
    size_t size = token->end - token->start;
    char *word = memcpy(buf_reserve(words, size + 1), lexer->text + token->start, size);
    for (char *quote = word;
         is_text && (quote = memchr(quote, '\'', (size_t)(word + size - quote)));)
        *quote = '"';
    word[size] = '\0';
    buf_resize(words, words->size + size + 1);
}

LogicalLines py_logical_lines(Arena *arena, Bytes source)
{
    AUTO_BUF Buf text = {0};
    buf_add(&text, source.data, source.size);
    AUTO_BUF Buf words = {0};
    LogicalLines logical_lines = {0};
    Lexer lexer = lexer_of(&text);
    while (lexer_next_line(&lexer)) {
        buf_resize(&words, 0);
        const Token *first = lexer.tokens.items, *last = first + lexer.tokens.len - 1;
        for (const Token *token = first; token < last; token++)
            if (token->kind != T_COMMA || !lexer_is_closing(token[1].kind))
                add_token(&words, &lexer, token);
        VEC_PUSH(arena, &logical_lines,
                 (LogicalLine){(int)first->line, (int)last->line,
                               arena_bytes(arena, buf_bytes(&words))});
    }
    lexer_free(&lexer);
    return logical_lines;
}
