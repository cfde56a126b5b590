#include "net/proxy/site.h"

#include <arpa/inet.h>

typedef struct {
    const char *start;
    int bits;
} Range;

static const Range private_ipv4[] = {
    {"0.0.0.0", 8},      {"10.0.0.0", 8},    {"100.64.0.0", 10},    {"127.0.0.0", 8},
    {"169.254.0.0", 16}, {"172.16.0.0", 12}, {"192.0.0.0", 24},     {"192.168.0.0", 16},
    {"198.18.0.0", 15},  {"224.0.0.0", 3},   {"168.63.129.16", 32}, /* Azure's host agent */
};

/* These end in an IPv4 address, which decides: mapped, and NAT64. */
static const Range ipv4_in_ipv6[] = {{"::ffff:0:0", 96}, {"64:ff9b::", 96}};

static const Range global_ipv6[] = {{"2000::", 3}};

/* Teredo and 6to4 can lead to any IPv4 address. */
static const Range tunnels_ipv6[] = {{"2001::", 32}, {"2002::", 16}};

const char *site_url(Arena *arena, const Site *site)
{
    Host host = site->host;
    if (host.port == site_usual_port(site))
        host.port = 0;
    return arena_printf(arena, "http%s://%s", site->secure ? "s" : "", host_spell(arena, host));
}

int site_usual_port(const Site *site)
{
    return site->secure ? 443 : 80;
}

static bool lies_in(int family, const unsigned char *address, const Range *ranges, size_t count)
{
    for (const Range *range = ranges; range < ranges + count; range++) {
        unsigned char start[sizeof(struct in6_addr)] = {0};
        inet_pton(family, range->start, start);
        int bit = 0;
        while (bit < range->bits && !((address[bit / 8] ^ start[bit / 8]) & 0x80 >> bit % 8))
            bit++;
        if (bit == range->bits)
            return true;
    }
    return false;
}

#define LIES_IN(family, address, ranges) lies_in(family, address, ranges, ARRAY_LEN(ranges))

bool site_address_is_private(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET) {
        const void *bytes = &((const struct sockaddr_in *)address)->sin_addr;
        return LIES_IN(AF_INET, bytes, private_ipv4);
    }
    if (address->sa_family != AF_INET6)
        return true;
    const unsigned char *bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
    if (LIES_IN(AF_INET6, bytes, ipv4_in_ipv6))
        return LIES_IN(AF_INET, bytes + 12, private_ipv4);
    return !LIES_IN(AF_INET6, bytes, global_ipv6) || LIES_IN(AF_INET6, bytes, tunnels_ipv6);
}
