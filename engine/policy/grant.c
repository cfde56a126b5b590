#include "engine/policy/grant.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/mask.h"

#include <unistd.h>

static const struct {
    const char *name, *meaning;
} kinds[GRANT_KIND_COUNT] = {
    [GRANT_READ] = {"read", "read it, but no secret in it"},
    [GRANT_NET] = {"net", "GET, HEAD and git's fetch"},
    [GRANT_SEND] = {"send", "any request, for real: it cannot be undone"},
    [GRANT_SECRET] = {"secret", "a placeholder, real only at its host"},
    [GRANT_WITH] = {"with", "install it in a cage; check that the name is real"},
};

const char *grant_kind_name(GrantKind kind)
{
    return kinds[kind].name;
}

const char *grant_spell(Arena *arena, const Grant *grant)
{
    bool is_plain = text_is_made_of(grant->value, NAME_LETTERS "./:=-");
    return arena_printf(arena, "--%s %s", kinds[grant->kind].name,
                        is_plain ? grant->value : text_shell_word(arena, grant->value));
}

const char *grant_meaning(const Grant *grant)
{
    AUTO_ARENA Arena arena = {0};
    if (grant->kind != GRANT_SECRET)
        return kinds[grant->kind].meaning;
    GrantedSecretKind kind = grant_secret(&arena, grant->value).kind;
    return kind == SECRET_OF_FILE     ? "read it as it is, which holds the run"
           : kind == SECRET_OF_DOTENV ? "read it, with placeholders for secrets"
                                      : kinds[GRANT_SECRET].meaning;
}

void grant_add(Arena *arena, GrantList *grants, Grant grant)
{
    VEC_EACH (other, grants)
        if (other->kind == grant.kind && text_equal(other->value, grant.value))
            return;
    VEC_PUSH(arena, grants, grant);
}

bool grant_is_for_host(const Grant *grant)
{
    return grant->kind == GRANT_NET || grant->kind == GRANT_SEND;
}

bool grant_any_host(const GrantList *grants)
{
    VEC_EACH (grant, grants)
        if (grant_is_for_host(grant))
            return true;
    return false;
}

const char *grant_other_name(const char *name)
{
    return text_equal(name, "localhost")   ? "127.0.0.1"
           : text_equal(name, "127.0.0.1") ? "localhost"
                                           : NULL;
}

const Grant *grant_for_host(const GrantList *grants, Host host)
{
    AUTO_ARENA Arena arena = {0};
    const Grant *found = NULL;
    bool is_usual = host.port == HTTP_PORT || host.port == HTTPS_PORT;
    VEC_EACH (grant, grants) {
        Host named;
        if (grant_is_for_host(grant) && host_read(&arena, grant->value, &named) &&
            (text_equal(named.name, host.name) ||
             text_equal(named.name, grant_other_name(host.name))) &&
            (!host.port || (named.port ? named.port == host.port : is_usual)) &&
            (!found || grant->kind == GRANT_SEND))
            found = grant;
    }
    return found;
}

bool grant_is_of_system(const char *path)
{
    return !path[1] || path_within(path, "/proc") ||
           (path_within(path, "/dev") && !text_starts(path, "/dev/shm/"));
}

GrantedSecret grant_secret(Arena *arena, const char *value)
{
    const char *sign = strrchr(value, '=');
    bool has_host = sign && !strchr(sign, '/') && (*value != '/' || access(value, F_OK) != 0);
    const char *name = has_host ? arena_copy(arena, value, (size_t)(sign - value)) : value;
    bool is_dotenv = text_ends(name, ".env") || text_starts(path_base(name), ".env.");
    return (GrantedSecret){text_is_made_of(name, NAME_LETTERS) ? SECRET_OF_VARIABLE
                           : is_dotenv                         ? SECRET_OF_DOTENV
                                                               : SECRET_OF_FILE,
                           name, has_host ? sign + 1 : NULL};
}

void grant_learn_secrets(SecretsKnown *known, const GrantList *grants)
{
    enum { MOST_WORDS = 10000 };
    VEC_EACH (grant, grants) {
        AUTO_ARENA Arena arena = {0};
        if (grant->kind != GRANT_SECRET ||
            grant_secret(&arena, grant->value).kind != SECRET_OF_FILE)
            continue;
        Bytes text = file_content(&arena, grant->value, GRANT_LARGEST_SECRET);
        if (!text.data)
            continue;
        secrets_learn(known, text);
        Strings words = text_words(&arena, text.data, " \t\r\n\"',:=");
        for (size_t at = 0; at < words.len && at < MOST_WORDS; at++) {
            Bytes word = bytes_of(words.items[at]);
            if (words.len == 1 || secrets_looks_generated(word))
                mask_learn(known, word, (SecretList){&(Secret){0, word.size}, 1});
        }
    }
}
