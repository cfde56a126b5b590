#include "engine/lang/python/syntax/logical_lines.h"

#include "engine/base/buf.h"
#include "engine/lang/python/syntax/lexer.h"

static bool is_closing(const Token *token)
{
    return token->kind == T_RPAREN || token->kind == T_RBRACKET || token->kind == T_RBRACE;
}

static void add_token(Buf *words, const Lexer *lexer, const Token *token)
{
    bool is_text = token->kind >= T_STRING && token->kind <= T_FSTRING_END;
    for (uint32_t at = token->start; at < token->end; at++)
        buf_add(words, is_text && lexer->text[at] == '\'' ? "\"" : lexer->text + at, 1);
    buf_add_char(words, '\0');
}

LogicalLines py_logical_lines(Arena *arena, Bytes source)
{
    AUTO_BUF Buf text = {0};
    buf_add(&text, source.data, source.size);
    LogicalLines logical_lines = {0};
    Lexer lexer;
    lexer_start(&lexer, lexer_end_text(&text));
    while (lexer_next_line(&lexer)) {
        AUTO_BUF Buf words = {0};
        const Token *first = lexer.tokens.items, *last = first + lexer.tokens.len - 1;
        for (const Token *token = first; token < last; token++)
            if (token->kind != T_COMMA || !is_closing(token + 1))
                add_token(&words, &lexer, token);
        VEC_PUSH(arena, &logical_lines,
                 (LogicalLine){(int)first->line, (int)last->line,
                               arena_bytes(arena, buf_bytes(&words))});
    }
    lexer_free(&lexer);
    return logical_lines;
}
