#include "engine/sandbox/address.h"

#include <arpa/inet.h>
#include <stddef.h>
#include <string.h>

bool address_read(const Notice *notice, const WatchedCall *row, Address *address)
{
    uint64_t at = notice_argument(notice, row->value);
    size_t size = (socklen_t)notice_argument(notice, row->value + 1U);
    if (at && row->kind == CALL_SENDMSG) {
        struct msghdr message;
        if (!memory_read(notice->thread, at, &message, sizeof message))
            return false;
        at = (uintptr_t)message.msg_name;
        size = message.msg_namelen;
    }
    memset(address, 0, sizeof *address);
    address->size = (socklen_t)(size < sizeof address->room ? size : sizeof address->room - 1);
    return !at || memory_read(notice->thread, at, address->room, address->size);
}

const char *address_text(Arena *arena, const Address *address)
{
    char host[INET6_ADDRSTRLEN];
    const char *path = address->room + offsetof(struct sockaddr_un, sun_path);
    switch (address->any.sa_family) {
    case AF_INET:
        inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        return arena_printf(arena, "%s:%d", host, ntohs(address->v4.sin_port));
    case AF_INET6:
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        return arena_printf(arena, "[%s]:%d", host, ntohs(address->v6.sin6_port));
    case AF_UNIX:
        return *path ? arena_strdup(arena, path) : arena_printf(arena, "@%s", path + 1);
    default:
        return NULL;
    }
}

const char *address_path(Arena *arena, const Notice *notice, const WatchedCall *row)
{
    Address address;
    return (row->kind == CALL_BIND || row->kind == CALL_CONNECT) &&
                   address_read(notice, row, &address) && address.any.sa_family == AF_UNIX &&
                   address.local.sun_path[0]
               ? address_text(arena, &address)
               : NULL;
}
