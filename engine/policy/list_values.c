/* The values of the keys that repeat. */
#include "engine/policy/keys.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/policy/expect.h"
#include "engine/policy/host.h"
#include "engine/policy/host_lists.h"
#include "engine/policy/secrets/secrets.h"

#include <ctype.h>

static const char *refuse(const char *key, const char *value, const char *wanted, Error *error)
{
    error_set(error, "%s cannot be \"%s\"; write %s%s", key, value, wanted,
              strstr(value, "://")             ? ", and not a URL"
              : line_is_ascii(bytes_of(value)) ? ""
                                               : ", in ASCII (a host in its xn-- form)");
    return NULL;
}

static const char *parse_list(const char *value, Error *error)
{
    AUTO_BUF Buf known = {0};
    if (strcasecmp(value, HOST_LIST_MODELS) == 0)
        return HOST_LIST_MODELS;
    for (const HostList *list = host_lists; list->name; list++) {
        if (strcasecmp(value, list->name) == 0)
            return list->name;
        buf_printf(&known, ", %s", list->name);
    }
    error_set(error, "unknown list %s; the lists are " HOST_LIST_MODELS "%s", value, known.data);
    return NULL;
}

const char *list_value_allowed(Policy *policy, const char *key, const char *value, Error *error)
{
    Host host;
    if (value[0] == '@')
        return parse_list(value, error);
    if (host_read_pattern(&policy->arena, value, &host))
        return host_spell(&policy->arena, host);
    return refuse(key, value, "one HOST[:PORT], *.DOMAIN[:PORT], * or @LIST", error);
}

const char *list_value_denied(Policy *policy, const char *key, const char *value, Error *error)
{
    Host host;
    if (host_read(&policy->arena, value, &host) && !host.port)
        return host_spell(&policy->arena, host);
    return refuse(key, value, "one host with no port or wildcard, which covers its subdomains",
                  error);
}

static bool is_variable(const char *name)
{
    return expect_is_variable(name) && !isdigit((unsigned char)name[0]);
}

/* A refusal does not quote the value, in case it is the token itself. */
const char *list_value_token(Policy *policy, const char *key, const char *value, Error *error)
{
    Arena *arena = &policy->arena;
    Strings words = text_words(arena, value, " \t");
    bool good =
        words.len > 1 && is_variable(words.items[0]) && !secrets_find(arena, bytes_of(value)).len;
    Host host;
    for (size_t at = 1; good && at < words.len; at++)
        if ((good = host_read(arena, words.items[at], &host)))
            words.items[at] = host_spell(arena, host);
    if (good)
        return text_join_all(arena, &words, " ");
    error_set(error,
              "%s takes a variable's name and the hosts that get its value, with no "
              "wildcard or URL, such as: token = ACME_TOKEN api.example.com",
              key);
    return NULL;
}

const char *list_value_api(Policy *policy, const char *key, const char *value, Error *error)
{
    Arena *arena = &policy->arena;
    const char *prefix = value + strcspn(value, "/");
    Host host;
    if (strstr(prefix, "//") || prefix[strspn(prefix, LOWER DIGITS "/-_")] ||
        !host_read(arena, arena_copy(arena, value, (size_t)(prefix - value)), &host))
        return refuse(key, value, "HOST[:PORT][/PREFIX], such as git.example.com/api/v3", error);
    int size = (int)strlen(prefix) - text_ends(prefix, "/");
    return arena_printf(arena, "%s%.*s", host_spell(arena, host), size, prefix);
}

const char *list_value_readable(Policy *policy, const char *key, const char *value, Error *error)
{
    const char *path = expect_path(policy, &policy->arena, value, error);
    if (!path || (path[0] == '/' && !strchr(value, '*')))
        return path;
    error_set(error,
              "%s cannot be \"%s\"; write a file or folder that begins with / or ~/, with no "
              "wildcard",
              key, value);
    return NULL;
}

const char *list_value_file(Policy *policy, const char *key, const char *value, Error *error)
{
    const char *path = expect_path(policy, &policy->arena, value, error);
    if (!path || path[0] == '/')
        return path;
    error_set(error, "%s cannot be \"%s\"; write a file that begins with / or ~/", key, value);
    return NULL;
}

const char *list_value_variable(Policy *policy, const char *key, const char *value, Error *error)
{
    if (!is_variable(value))
        return refuse(key, value, "one variable's name, such as NODE_OPTIONS", error);
    if (!secrets_is_name(value))
        return arena_strdup(&policy->arena, value);
    error_set(error,
              "%s is a secret's name, and an agent never holds one; under [egress], write "
              "token = %s HOST",
              value, value);
    return NULL;
}

const char *list_value_command(Policy *policy, const char *key, const char *value, Error *error)
{
    if (*value && !secrets_find_sure(&policy->arena, bytes_of(value)).len)
        return arena_strdup(&policy->arena, value);
    error_set(error, "%s takes a shell command, which holds no secret", key);
    return NULL;
}

/* Inside, every name has one address, so a service is known by its port alone. */
const char *list_value_service(Policy *policy, const char *key, const char *value, Error *error)
{
    enum { NAMES_PORT = 53 };
    Arena *arena = &policy->arena;
    Host host;
    bool is_port = text_is_made_of(value, DIGITS);
    if (!host_read(arena, is_port ? arena_printf(arena, "localhost:%s", value) : value, &host) ||
        !host.port)
        return refuse(key, value, "PORT or HOST:PORT, such as localhost:5432", error);
    if (host.port == NAMES_PORT || host.port == HTTP_PORT || host.port == HTTPS_PORT)
        return refuse(key, value, "a port other than 53, 80 and 443, which are the proxy's", error);
    const char *spelled = host_spell(arena, host);
    VEC_EACH (other, &policy->agent_services)
        if (text_ends(*other, strrchr(spelled, ':')) && !text_equal(*other, spelled))
            return refuse(key, value, "a port that no other service has", error);
    return spelled;
}
