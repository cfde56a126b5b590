/* The address that a stopped connect, bind or send names. */
#pragma once

#include "engine/base/arena.h"
#include "engine/sandbox/notice.h"
#include "engine/sandbox/syscalls.h"

#include <netinet/in.h>
#include <sys/un.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
        char room[sizeof(struct sockaddr_storage) + 1]; /* so that a NUL follows any path */
    };
    socklen_t size;
} Address;

/* Gives AF_UNSPEC where the call names no address. */
bool address_read(const Notice *notice, const WatchedCall *row, Address *address);

/* HOST:PORT, a socket's path or @NAME; NULL for any other family. */
const char *address_text(Arena *arena, const Address *address);

/* The path of the socket's file that a bind or connect names; else NULL. */
const char *address_path(Arena *arena, const Notice *notice, const WatchedCall *row);
