/* Whole messages between two of our processes, each with a descriptor or none. */
#pragma once

#include "engine/base/mem.h"

#include <stdint.h>
#include <sys/types.h>

/* Sends a copy of `fd` too, unless it is negative. `flags` are send's. Sets errno on failure. */
bool packet_send(int channel, Bytes body, int fd, int flags);

/* Returns the body's size, cut to `room`, or 0 at the channel's end. `*fd` is set only if one came.
 */
ssize_t packet_receive(int channel, void *body, size_t room, int *fd);

/* From a stream socket, by a deadline as fd_wait takes one. No byte of what follows is taken. */
bool packet_receive_exactly(int connection, void *data, size_t size, int64_t deadline);

/* Ends a TCP connection so that its last words arrive. To close on unread bytes would reset it, so
 * for a while this drops what the other side is still sending. */
void packet_hang_up(int connection);
