#include "engine/lang/python/syntax/word.h"

#include "engine/base/text.h"

#include <utf8proc.h>

/* The compiler warns of two in one slot. */
#define KEYWORD(first, last, text, kind) [WORD_SLOT(first, last, sizeof(text) - 1)] = {text, kind}

const Keyword word_keywords[WORD_SLOTS] = {
    KEYWORD('F', 'e', "False", T_FALSE),
    KEYWORD('N', 'e', "None", T_NONE),
    KEYWORD('T', 'e', "True", T_TRUE),
    KEYWORD('a', 'd', "and", T_AND),
    KEYWORD('a', 's', "as", T_AS),
    KEYWORD('a', 't', "assert", T_ASSERT),
    KEYWORD('a', 'c', "async", T_ASYNC),
    KEYWORD('a', 't', "await", T_AWAIT),
    KEYWORD('b', 'k', "break", T_BREAK),
    KEYWORD('c', 's', "class", T_CLASS),
    KEYWORD('c', 'e', "continue", T_CONTINUE),
    KEYWORD('d', 'f', "def", T_DEF),
    KEYWORD('d', 'l', "del", T_DEL),
    KEYWORD('e', 'f', "elif", T_ELIF),
    KEYWORD('e', 'e', "else", T_ELSE),
    KEYWORD('e', 't', "except", T_EXCEPT),
    KEYWORD('f', 'y', "finally", T_FINALLY),
    KEYWORD('f', 'r', "for", T_FOR),
    KEYWORD('f', 'm', "from", T_FROM),
    KEYWORD('g', 'l', "global", T_GLOBAL),
    KEYWORD('i', 'f', "if", T_IF),
    KEYWORD('i', 't', "import", T_IMPORT),
    KEYWORD('i', 'n', "in", T_IN),
    KEYWORD('i', 's', "is", T_IS),
    KEYWORD('l', 'a', "lambda", T_LAMBDA),
    KEYWORD('n', 'l', "nonlocal", T_NONLOCAL),
    KEYWORD('n', 't', "not", T_NOT),
    KEYWORD('o', 'r', "or", T_OR),
    KEYWORD('p', 's', "pass", T_PASS),
    KEYWORD('r', 'e', "raise", T_RAISE),
    KEYWORD('r', 'n', "return", T_RETURN),
    KEYWORD('t', 'y', "try", T_TRY),
    KEYWORD('w', 'e', "while", T_WHILE),
    KEYWORD('w', 'h', "with", T_WITH),
    KEYWORD('y', 'd', "yield", T_YIELD),
};

/* Unicode's Other_ID_Start and Other_ID_Continue. */
static const struct {
    int32_t first, last;
    bool starts;
} other_name_characters[] = {
    {0xb7, 0xb7, false},     {0x387, 0x387, false},   {0x1369, 0x1371, false},
    {0x1885, 0x1886, true},  {0x19da, 0x19da, false}, {0x200c, 0x200d, false},
    {0x2118, 0x2118, true},  {0x212e, 0x212e, true},  {0x30fb, 0x30fb, false},
    {0xff65, 0xff65, false},
};

static bool in_unicode_name(int32_t code, bool first)
{
    for (size_t i = 0; i < ARRAY_LEN(other_name_characters); i++)
        if (code >= other_name_characters[i].first && code <= other_name_characters[i].last)
            return !first || other_name_characters[i].starts;
    utf8proc_category_t category = utf8proc_category(code);
    bool is_letter = (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
                     category == UTF8PROC_CATEGORY_NL;
    bool continues = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                     category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
    return is_letter || (continues && !first);
}

const char *word_end(const char *start, const char *end, bool *unicode)
{
    for (const char *at = start;;) {
        at = word_ascii_end(at);
        if ((unsigned char)*at < 0x80)
            return at;
        int32_t code;
        size_t size = text_next((Bytes){at, (size_t)(end - at)}, &code);
        if (code < 0 || !in_unicode_name(code, at == start))
            return at;
        *unicode = true;
        at += size;
    }
}

bool word_is_string_prefix(Bytes word, unsigned *flags)
{
    *flags = 0;
    for (size_t i = 0; i < word.size; i++) {
        int letter = word.data[i] | 0x20;
        if (letter == 'r' && !(*flags & TOKEN_RAW))
            *flags |= TOKEN_RAW;
        else if (letter == 'b' && !(*flags & ~TOKEN_RAW))
            *flags |= TOKEN_BYTES;
        else if ((letter == 'f' || letter == 't') && !(*flags & ~TOKEN_RAW))
            *flags |= TOKEN_FORMAT | (letter == 't' ? TOKEN_TEMPLATE : 0);
        else
            return letter == 'u' && word.size == 1;
    }
    return true;
}

unsigned word_number_base(const char *number)
{
    int letter = number[0] == '0' ? number[1] | 0x20 : 0;
    return letter == 'b' ? 2 : letter == 'o' ? 8 : letter == 'x' ? 16 : 10;
}
