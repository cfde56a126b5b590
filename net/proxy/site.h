/* Where a request goes. */
#pragma once

#include "engine/policy/host.h"

#include <sys/socket.h>

typedef struct {
    Host host;
    bool secure;
} Site;

/* The scheme and the host, with the port unless it is the usual one. */
const char *site_url(Arena *arena, const Site *site);
int site_usual_port(const Site *site);

/* Whether it lies outside the public internet: private, loopback, link-local, or where a cloud
 * keeps its metadata. */
bool site_address_is_private(const struct sockaddr *address);
