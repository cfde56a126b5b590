#include "engine/base/surrogates.h"

#include <ctype.h>
#include <string.h>

enum { ESCAPE_SIZE = 6 };

/* Whether an escape \uDxxx stands there, with one of these as its second digit. */
static bool is_half(const Buf *json, size_t at, const char *digits)
{
    if (at + ESCAPE_SIZE > json->size)
        return false;
    const unsigned char *text = (const unsigned char *)json->data + at;
    return text[0] == '\\' && text[1] == 'u' && tolower(text[2]) == 'd' && text[3] &&
           strchr(digits, tolower(text[3])) && isxdigit(text[4]) && isxdigit(text[5]);
}

void surrogates_mend(Buf *json)
{
    static const char escaped[ESCAPE_SIZE] = {'\\', 'u', 'f', 'f', 'f', 'd'};
    static const unsigned char raw[] = {0xef, 0xbf, 0xbd};
    for (size_t at = 0; at + sizeof raw <= json->size; at++) {
        unsigned char *text = (unsigned char *)json->data + at;
        if (text[0] == 0xed && (text[1] & 0xe0) == 0xa0 && (text[2] & 0xc0) == 0x80)
            memcpy(text, raw, sizeof raw);
        if (text[0] != '\\')
            continue;
        if (is_half(json, at, "89ab") && is_half(json, at + ESCAPE_SIZE, "cdef"))
            at += ESCAPE_SIZE;
        else if (is_half(json, at, "89abcdef"))
            memcpy(text, escaped, sizeof escaped);
        at++;
    }
}
