#include "engine/egress/placeholders.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/variables.h"

enum { MOST_PLACEHOLDERS = 1000 };

typedef struct {
    Arena *arena;
    const GrantList *grants;
    Placeholders *all;
} Gathering;

const char *placeholders_make(Arena *arena)
{
    return arena_printf(arena, PLACEHOLDER_START "%s", digest_random_id(arena));
}

const char *placeholders_named(Arena *arena, const char *name)
{
    return arena_printf(arena, PLACEHOLDER_START "%.16s", digest_sha256(arena, bytes_of(name)));
}

/* Its own grant, if it has one, comes before its file's. */
static bool is_named(const Gathering *gathering, const char *name, const char **host)
{
    VEC_EACH (grant, gathering->grants) {
        GrantedSecret secret = grant_secret(gathering->arena, grant->value);
        if (grant->kind == GRANT_SECRET && text_equal(secret.name, name)) {
            *host = secret.host ? secret.host : *host;
            return true;
        }
    }
    return false;
}

static const char *stand_in_for(Gathering *gathering, const char *name, const char *value,
                                const char *host)
{
    VEC_EACH (known, &gathering->all->list)
        if (text_equal(known->value, value) && text_equal(known->host, host))
            return known->placeholder;
    const char *placeholder = placeholders_make(gathering->arena);
    if (gathering->all->list.len < MOST_PLACEHOLDERS)
        VEC_PUSH(gathering->arena, &gathering->all->list,
                 (Placeholder){name, value, placeholder, host});
    return placeholder;
}

/* Of a URL with a login only the password is replaced, so that the code can still use it. */
static const char *replaced(Gathering *gathering, const char *name, const char *value,
                            const char *host)
{
    static Pattern login = {"^([\\w+.-]++://[^\\s/:@]*+:)([^\\s/?#]+)(@[^\\s@?#]*+)$"};
    Arena *arena = gathering->arena;
    Bytes rest = bytes_of(value);
    PatternMatch url;
    if (!pattern_take(&login, &rest, &url) ||
        secrets_find_sure(arena, url.group[1]).len + secrets_find_sure(arena, url.group[3]).len)
        return stand_in_for(gathering, name, value, host);
    return arena_printf(arena, "%s%s%s", arena_text(arena, url.group[1]),
                        stand_in_for(gathering, name, arena_text(arena, url.group[2]), host),
                        url.group[3].data);
}

/* A key can stand under any name, and in a webhook's path or a URL's query. */
bool placeholders_is_secret(Arena *arena, const char *name, const char *value)
{
    static Pattern reference = {"^\\$\\{\\w+\\}$"};
    if (!*value || pattern_finds(&reference, bytes_of(value)))
        return false;
    Strings words = text_words(arena, value, " \t\n/?&=:;,@\"'");
    VEC_EACH (word, &words)
        if (secrets_looks_generated(bytes_of(*word)))
            return true;
    return variables_is_secret(arena_printf(arena, "%s=%s", name, value));
}

/* Only settings are passed on: a comment, or a line that is not understood, may hold a key too. */
static Bytes with_placeholders(Gathering *gathering, Bytes rest, const char *file_host)
{
    enum { LEAD = 1, NAME, VALUE };
    static Pattern setting = {
        "(?m)^(?:\\xef\\xbb\\xbf)?([ \\t]*+(?:export[ \\t]++)?)([\\w.-]++)[ \\t]*+=[ \\t]*+"
        "(\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|`[^`]*+`|[^\\r\\n]*?(?=[ \\t]++#|[ \\t]*+\\r?$))"};
    Arena *arena = gathering->arena;
    AUTO_BUF Buf text = {0};
    for (PatternMatch line; pattern_take(&setting, &rest, &line);) {
        const char *name = arena_text(arena, line.group[NAME]), *host = file_host;
        Bytes spelled = arena_bytes(arena, line.group[VALUE]), value = spelled;
        bool is_quoted = value.size > 1 && strchr("\"'`", *value.data) &&
                         value.data[value.size - 1] == *value.data;
        if (is_quoted)
            value = arena_bytes(arena, (Bytes){value.data + 1, value.size - 2});
        if (is_quoted && *spelled.data == '"')
            value = arena_bytes(arena, text_unescaped(arena, value));
        /* The last line of a key in base64 reads as a name with no value. */
        if (secrets_looks_generated(bytes_of(name)) && !value.data[strspn(value.data, "=")])
            continue;
        VEC_PUSH(arena, &gathering->all->in_files, name);
        buf_printf(&text, "%s%s=", arena_text(arena, line.group[LEAD]), name);
        if ((is_named(gathering, name, &host) && value.size) ||
            placeholders_is_secret(arena, name, value.data))
            buf_printf(&text, "%.*s%s%.*s\n", is_quoted, spelled.data,
                       replaced(gathering, name, value.data, host), is_quoted, spelled.data);
        else
            buf_printf(&text, "%s\n", spelled.data);
    }
    return arena_bytes(arena, buf_bytes(&text));
}

bool placeholders_gather(Arena *arena, const GrantList *grants, Placeholders *all, Error *error)
{
    Gathering gathering = {arena, grants, all};
    *all = (Placeholders){0};
    VEC_EACH (grant, grants) {
        if (grant->kind != GRANT_SECRET)
            continue;
        GrantedSecret secret = grant_secret(arena, grant->value);
        const char *value = getenv(secret.name);
        AUTO_BUF Buf bytes = {0};
        if (secret.kind == SECRET_OF_VARIABLE) {
            if (value && *(value = text_trim(arena, value)))
                strings_printf(arena, &all->variables, "%s=%s", secret.name,
                               replaced(&gathering, secret.name, value, secret.host));
            continue;
        }
        if (!file_read(secret.name, GRANT_LARGEST_SECRET, &bytes, error))
            return false;
        bool is_real = secret.kind == SECRET_OF_FILE;
        VEC_PUSH(arena, &all->files,
                 (LentFile){secret.name,
                            is_real ? arena_bytes(arena, buf_bytes(&bytes))
                                    : with_placeholders(&gathering, buf_bytes(&bytes), secret.host),
                            is_real});
    }
    return true;
}
