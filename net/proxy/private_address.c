#include "net/proxy/private_address.h"

#include "engine/base/mem.h"

#include <arpa/inet.h>
#include <stdlib.h>

/* The last is Azure's host agent. */
static const char private_ipv4[] =
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 "
    "192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 168.63.129.16/32";

static bool lies_in(int family, const unsigned char *address, const char *ranges)
{
    AUTO_FREE char *copy = mem_strdup(ranges);
    for (char *rest = copy; rest;) {
        unsigned char start[sizeof(struct in6_addr)] = {0};
        inet_pton(family, strsep(&rest, "/"), start);
        long bit = 0, bits = strtol(strsep(&rest, " "), NULL, 10);
        while (bit < bits && !((address[bit / 8] ^ start[bit / 8]) & 0x80 >> bit % 8))
            bit++;
        if (bit == bits)
            return true;
    }
    return false;
}

bool address_is_private(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return lies_in(AF_INET, (const void *)&((const struct sockaddr_in *)address)->sin_addr,
                       private_ipv4);
    if (address->sa_family != AF_INET6)
        return true;
    const unsigned char *bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
    /* These end in an IPv4 address, which decides: mapped, and NAT64. */
    if (lies_in(AF_INET6, bytes, "::ffff:0:0/96 64:ff9b::/96"))
        return lies_in(AF_INET, bytes + 12, private_ipv4);
    /* Among the global ones, Teredo and 6to4 can lead to any IPv4 address. */
    return !lies_in(AF_INET6, bytes, "2000::/3") || lies_in(AF_INET6, bytes, "2001::/32 2002::/16");
}
