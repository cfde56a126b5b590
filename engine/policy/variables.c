#include "engine/policy/variables.h"

#include "engine/base/pattern.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <unistd.h>

/* Git takes settings from numbered pairs of these, and dies if one half is missing. */
#define GIT_KEY "GIT_CONFIG_KEY_"
#define GIT_VALUE "GIT_CONFIG_VALUE_"

/* A URL may hold a password, of any look and under any name. A proxy's needs no scheme. */
static bool holds_credential(Arena *arena, const char *text)
{
    static Pattern login = {"(?i)(?:://|^\\w*_proxy=(?!\\w++://))[^\\s/:]*+:[^\\s/@]++@"};
    return (strchr(text, '@') && pattern_may_find(&login, bytes_of(text))) ||
           secrets_find(arena, bytes_of(text)).len;
}

bool variables_is_secret(const char *entry)
{
    AUTO_ARENA Arena arena = {0};
    const char *name = text_until(&arena, entry, "="), *value = entry + strlen(name);
    value += *value == '=';
    if (text_starts(name, GIT_KEY))
        return holds_credential(&arena, value);
    const char *key = text_starts(name, GIT_VALUE)
                          ? getenv(arena_printf(&arena, GIT_KEY "%s", name + strlen(GIT_VALUE)))
                          : NULL;
    if (key &&
        (strcasestr(key, ".extraheader") || secrets_is_name(text_or_empty(strrchr(key, '.')))))
        return true;
    return text_is_among(name, VARIABLE_OF_SSH_AGENT " GPG_AGENT_INFO") || secrets_is_name(name) ||
           holds_credential(&arena, entry);
}

Strings variables_find_secret(Arena *arena, const Strings *granted)
{
    Strings names = {0};
    for (char **entry = environ; *entry; entry++)
        if (variables_is_secret(*entry) &&
            !strings_contain(granted, text_until(arena, *entry, "=")))
            VEC_PUSH(arena, &names, text_until(arena, *entry, "="));
    strings_sort(&names);
    return names;
}

bool variables_is_value(const char *text)
{
    for (char **entry = environ; *entry; entry++)
        if (strchr(*entry, '=') && text_equal(strchr(*entry, '=') + 1, text) &&
            variables_is_secret(*entry))
            return true;
    return false;
}

Strings variables_without(Arena *arena, const Strings *names)
{
    Strings kept = {0};
    for (char **entry = environ; *entry; entry++)
        if (!names->len || !strings_contain(names, text_until(arena, *entry, "=")))
            VEC_PUSH(arena, &kept, *entry);
    /* A setting that git does not know takes the place of the pair. */
    VEC_EACH (name, names) {
        if (!text_starts(*name, GIT_KEY) && !text_starts(*name, GIT_VALUE))
            continue;
        const char *number = strrchr(*name, '_') + 1;
        process_set_variable(arena, &kept,
                             arena_printf(arena, GIT_KEY "%s=cagecheck.withheld", number));
        process_set_variable(arena, &kept, arena_printf(arena, GIT_VALUE "%s=true", number));
    }
    return kept;
}
