#include "engine/lang/python/syntax/token.h"

#include "engine/base/buf.h"
#include "engine/lang/python/syntax/lexer.h"

#include <string.h>

static bool opens_block(const Lexer *lexer, const Token *token)
{
    Bytes text = {lexer->text + token->start, token->end - token->start};
    if (token != lexer->tokens.items || !((text.size == 5 && memcmp(text.data, "match", 5) == 0) ||
                                          (text.size == 4 && memcmp(text.data, "case", 4) == 0)))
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
    Lexer lexer;
    lexer_start(&lexer, lexer_end_text(&text));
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
