#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* Whether it lies outside the public internet: private, loopback, link-local, or where a cloud
 * keeps its metadata. */
bool address_is_private(const struct sockaddr *address);
