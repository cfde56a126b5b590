/* Hosts as the policy and the proxy compare them. Nothing here asks a resolver. */
#pragma once

#include "engine/base/arena.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* `name` is normal: in lower case with no last dot, or an address as inet_ntop writes it, without
 * brackets. 0x7f.1, 2130706433 and [::ffff:127.0.0.1] are all 127.0.0.1. */
typedef struct {
    const char *name;
    int port; /* 0 if none was given */
} Host;

/* Reads HOST or HOST:PORT. False for anything else: a name that is not ASCII, an empty label, a
 * user before an @, an IPv6 zone, a number that is no address. */
bool host_read(Arena *arena, const char *text, Host *host);

/* The same, but the name may also be * or *.DOMAIN. */
bool host_read_pattern(Arena *arena, const char *text, Host *host);

/* As host_read reads it, with brackets around an IPv6 address. */
const char *host_spell(Arena *arena, Host host);

bool host_is_address(const char *name);
bool host_is_loopback(const char *name);

/* Whether `name` is `domain` or one of its subdomains. Both are normal. */
bool host_within(const char *name, const char *domain);
