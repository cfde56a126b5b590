/* Linked into a second cagecheck, whose time passes $TIME_SPEED times as fast. A test of a deadline
 * then meets the product's own number and code, and does not sit through it. */
#include "engine/base/clock.h"

#include <poll.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(clock_ms) __real_clock_ms, __wrap_clock_ms;
__typeof__(poll) __real_poll, __wrap_poll;

static int speed(void)
{
    const char *given = getenv("TIME_SPEED");
    return given ? (int)strtol(given, NULL, 10) : 1;
}

int64_t __wrap_clock_ms(void)
{
    return __real_clock_ms() * speed();
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout)
{
    return __real_poll(fds, count, timeout > 0 ? timeout / speed() + 1 : timeout);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
