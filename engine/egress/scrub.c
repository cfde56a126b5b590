#include "engine/egress/scrub.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"
#include "engine/policy/secrets/secrets.h"

enum { MOST_LINES_LEFT_OUT = 100 };

Bytes scrub_text(Arena *arena, const Vault *vault, Bytes text)
{
    if (text_valid_size(text) < text.size)
        return vault_search(vault, arena, text).rule ? (Bytes){0} : text;
    text = secrets_mask(arena, text);
    char *rest = arena_copy(arena, text.data, text.size);
    for (int lines = 0; lines < MOST_LINES_LEFT_OUT; lines++) {
        Leak leak = vault_search(vault, arena, bytes_of(rest));
        if (!leak.rule)
            return bytes_of(rest);
        char *before = memrchr(rest, '\n', leak.at), *end = strchrnul(rest + leak.at, '\n');
        memmove(before ? before + 1 : rest, end, strlen(end) + 1);
    }
    return (Bytes){0};
}

/* Many a setting that is named for a key only says where that is, or how many tokens to use. */
static bool is_secret(Arena *arena, const Vault *vault, const char *name, const char *value)
{
    static Pattern refers = {"^(?:Bearer )?(?:\\$\\{?\\w+\\}?|[A-Z]+(?:_[A-Z]+)+|\\d{0,7})$"};
    static Pattern describes = {"(?i)(?:model|hash|type|method|mode|store|uuid|^key)$"};
    if (vault_search(vault, arena, bytes_of(value)).rule ||
        secrets_find(arena, bytes_of(value)).len)
        return true;
    return !pattern_finds(&refers, bytes_of(value)) && !pattern_finds(&describes, bytes_of(name)) &&
           !text_starts(value, PLACEHOLDER_START) &&
           (secrets_is_name(name) || !strchr("/~", *value)) &&
           placeholders_is_secret(arena, name, value);
}

Bytes scrub_settings(Arena *arena, const Vault *vault, Bytes text)
{
    enum { NAME = 1, QUOTE, VALUE };
    static Pattern string = {
        "(?m)^[ \\t]*+(?:#|//)[^\\n]*+(*SKIP)(*F)|"
        "(?:[\"']?([\\w.-]++)[\"']?\\s*+[:=]\\s*+)?"
        "(?|(\"{3}|'{3})\\n?(.*?)\\n?\\2|(\")((?:[^\"\\\\\\n]++|\\\\.)*+)\"|(')([^'\\n]*+)')"};
    AUTO_BUF Buf out = {0};
    const char *copied = text.data, *option = "";
    Bytes rest = text;
    for (PatternMatch match; pattern_take(&string, &rest, &match);) {
        Bytes value = match.group[VALUE];
        const char *name = match.group[NAME].size ? arena_text(arena, match.group[NAME])
                                                  : option + strspn(option, "-");
        const char *plain = arena_text(arena, value);
        bool is_key = rest.size && *rest.data == ':';
        option = *plain == '-' && !strchr(plain, '=') ? plain : "";
        if (is_key || *option || !is_secret(arena, vault, name, plain))
            continue;
        buf_add(&out, copied, (size_t)(value.data - copied));
        buf_add_text(&out, placeholders_named(arena, name));
        copied = value.data + value.size;
    }
    buf_add(&out, copied, (size_t)(text.data + text.size - copied));
    return scrub_text(arena, vault, arena_bytes(arena, buf_bytes(&out)));
}
