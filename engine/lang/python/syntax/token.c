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

static PySpanKind classify(const Lexer *lexer, const Token *token)
{
    switch (token->kind) {
    case T_ERROR:
        return PY_SPAN_ERROR;
    case T_COMMENT:
        return PY_SPAN_COMMENT;
    case T_NUMBER:
        return PY_SPAN_NUMBER;
    case T_NOTEBOOK:
    case T_STRING ... T_FSTRING_END:
        return PY_SPAN_STRING;
    case T_FALSE ... T_YIELD:
        return PY_SPAN_KEYWORD;
    case T_NAME:
        if (token > lexer->tokens.items && (token[-1].kind == T_DEF || token[-1].kind == T_CLASS))
            return PY_SPAN_DEFINITION;
        return opens_block(lexer, token) ? PY_SPAN_KEYWORD : PY_SPAN_NAME;
    default:
        return PY_SPAN_OPERATOR;
    }
}

PySpans py_spans(Arena *arena, Bytes source)
{
    size_t size = source.size < LEXER_MAX_SOURCE ? source.size : LEXER_MAX_SOURCE;
    AUTO_BUF Buf text = {0};
    buf_add(&text, source.data, size);
    for (size_t i = 0; i < size; i++)
        if (text.data[i] == '\r')
            text.data[i] = '\n';

    PySpans spans = {0};
    Lexer lexer;
    lexer_start(&lexer, lexer_end_text(&text));
    lexer.keep_comments = true;
    while (lexer_next_line(&lexer)) {
        VEC_EACH (token, &lexer.tokens) {
            size_t end = token->end < size ? token->end : size;
            if (token->start < end)
                VEC_PUSH(arena, &spans, (PySpan){token->start, end, classify(&lexer, token)});
        }
    }
    lexer_free(&lexer);
    return spans;
}
