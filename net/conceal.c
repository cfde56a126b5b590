#include "net/conceal.h"

#include "engine/base/buf.h"

#include <string.h>
#include <sys/param.h>

enum { TELLING_PART = 16 };

static const char *conceal_one(Arena *arena, const char *text, const char *key)
{
    size_t key_size = key ? strlen(key) : 0, size = strlen(text);
    if (key_size < SERVICE_SHORTEST_SECRET)
        return arena_strdup(arena, text);
    size_t window = MIN(key_size, TELLING_PART), hidden_to = 0;
    AUTO_BUF Buf out = {0};
    for (size_t at = 0; at < size; at++) {
        if (size - at >= window && memmem(key, key_size, text + at, window)) {
            if (at >= hidden_to)
                buf_add_text(&out, "MASKED_KEY");
            hidden_to = at + window;
        }
        if (at >= hidden_to)
            buf_add_char(&out, text[at]);
    }
    return arena_strdup(arena, buf_text(&out));
}

const char *conceal(Arena *arena, const char *text, const ServiceKeys *keys)
{
    for (ServiceKind kind = 0; kind < SERVICE_KINDS; kind++)
        text = conceal_one(arena, text, keys->of[kind]);
    return text;
}
