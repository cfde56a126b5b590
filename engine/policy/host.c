#include "engine/policy/host.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

#include <arpa/inet.h>

enum { LONGEST_NAME = 253, LONGEST_LABEL = 63, LAST_PORT = 65535 };

static const char *spell_address(Arena *arena, int family, const void *address)
{
    char text[INET6_ADDRSTRLEN];
    return arena_strdup(arena, inet_ntop(family, address, text, sizeof text));
}

static const char *normal_ipv6(Arena *arena, const char *text)
{
    struct in6_addr address;
    if (inet_pton(AF_INET6, text, &address) != 1)
        return NULL;
    return IN6_IS_ADDR_V4MAPPED(&address) ? spell_address(arena, AF_INET, address.s6_addr + 12)
                                          : spell_address(arena, AF_INET6, &address);
}

static bool is_number(const char *label)
{
    return text_starts(label, "0x") ? !label[2 + strspn(label + 2, DIGITS "abcdef")]
                                    : !label[strspn(label, DIGITS)];
}

/* A name whose last label is a number is an address to a resolver, or else nothing. */
static const char *normal_name(Arena *arena, char *name)
{
    size_t size = strlen(name);
    if (size && name[size - 1] == '.')
        name[--size] = '\0';
    const char *label = name;
    for (size_t length;; label += length + 1) {
        length = strspn(label, LOWER DIGITS "-_");
        if (!length || length > LONGEST_LABEL || (label[length] && label[length] != '.'))
            return NULL;
        if (!label[length])
            break;
    }
    if (!is_number(label))
        return size <= LONGEST_NAME ? name : NULL;
    struct in_addr address;
    return inet_aton(name, &address) ? spell_address(arena, AF_INET, &address) : NULL;
}

/* `text` is empty, or a colon and the port. */
static bool read_port(const char *text, int *port)
{
    if (!text[0])
        return true;
    if (text[0] != ':' || text[1 + strspn(text + 1, DIGITS)])
        return false;
    long number = strtol(text + 1, NULL, 10);
    *port = (int)number;
    return number >= 1 && number <= LAST_PORT;
}

bool host_read(Arena *arena, const char *text, Host *host)
{
    Host read = {0};
    const char *end = text + strcspn(text, text[0] == '[' ? "]" : ":");
    if (text[0] == '[') {
        if (!*end)
            return false;
        read.name = normal_ipv6(arena, arena_copy(arena, text + 1, (size_t)(end - text - 1)));
        end++;
    } else if (*end && strchr(end + 1, ':')) {
        read.name = normal_ipv6(arena, text);
        end = "";
    } else {
        read.name = normal_name(arena, text_lower(arena, (Bytes){text, (size_t)(end - text)}));
    }
    if (!read.name || !read_port(end, &read.port))
        return false;
    *host = read;
    return true;
}

bool host_read_pattern(Arena *arena, const char *text, Host *host)
{
    Host read = {.name = "*"};
    if (text[0] != '*')
        return host_read(arena, text, host);
    if (text[1] == '.') {
        if (!host_read(arena, text + 2, &read) || host_is_address(read.name))
            return false;
        read.name = arena_printf(arena, "*.%s", read.name);
    } else if (!read_port(text + 1, &read.port)) {
        return false;
    }
    *host = read;
    return true;
}

const char *host_spell(Arena *arena, Host host)
{
    const char *name = strchr(host.name, ':') ? arena_printf(arena, "[%s]", host.name) : host.name;
    return host.port ? arena_printf(arena, "%s:%d", name, host.port) : name;
}

bool host_is_address(const char *name)
{
    return strchr(name, ':') || !name[strspn(name, DIGITS ".")];
}

bool host_within(const char *name, const char *domain)
{
    size_t before = strlen(name) - strlen(domain);
    return text_ends(name, domain) && (!before || name[before - 1] == '.');
}

bool host_is_loopback(const char *name)
{
    return host_within(name, "localhost") || text_equal(name, "::1") ||
           (host_is_address(name) && text_starts(name, "127."));
}
