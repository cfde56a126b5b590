/* Sockets. Under --no-net no internet socket ever exists in the cage, and no connect continues: for
 * a Unix socket that the command made itself, the witness connects and hands the result in.
 * An enclosure is the same, but for the TCP sockets of tcp.c. */
#include "engine/base/file.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/run/family.h"
#include "engine/run/watch.h"
#include "engine/walls/address.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/xattr.h>

enum { TYPE_MASK = 0xf, MOST_BOUND = 10000 };

/* In place of any other socket the caller gets a Unix stream, which sends to no address. That lets
 * it go on to name the one that it wanted. */
Answer sockets_make(Attempt *attempt)
{
    int family = (int)attempt_argument(attempt, 1), flags = (int)attempt_argument(attempt, 2);
    int type = flags & TYPE_MASK;
    if ((family == AF_UNIX && (type == SOCK_STREAM || type == SOCK_SEQPACKET)) ||
        (family == AF_NETLINK && (int)attempt_argument(attempt, 3) == NETLINK_ROUTE))
        return answer_continue();
    bool enclosed = attempt->watch->enclosure;
    if (family != AF_UNIX && family != AF_INET && (family != AF_INET6 || enclosed))
        return answer_return(EAFNOSUPPORT);
    if (enclosed && family == AF_INET && type == SOCK_STREAM)
        return tcp_make(flags);
    int inert = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (flags & SOCK_NONBLOCK), 0);
    return answer_descriptor(inert, flags & SOCK_CLOEXEC);
}

/* The descriptor can be swapped after this look. It would then get what a TCP socket gets. */
static bool is_tcp(Attempt *attempt, const Address *address)
{
    char name[sizeof "TCP"] = "";
    return attempt->watch->enclosure && address->any.sa_family == AF_INET &&
           getxattr(arena_printf(&attempt->arena, "/proc/%d/fd/%d", attempt->notice.thread,
                                 (int)attempt_argument(attempt, 1)),
                    "system.sockprotoname", name, sizeof name) == sizeof name &&
           text_equal(name, "TCP");
}

static bool has_path(const Address *address)
{
    return address->any.sa_family == AF_UNIX && address->local.sun_path[0];
}

/* Each type of socket has abstract names of its own. */
static bool is_free(const Address *address, int type)
{
    AUTO_CLOSE int trial = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    return bind(trial, &address->any, address->size) == 0;
}

static void remember(Watch *watch, Bytes name)
{
    if (watch->run->boundary.no_net && watch->bound.len < MOST_BOUND &&
        !map_get(&watch->bound, name))
        *map_put(watch->arena, &watch->bound, arena_bytes(watch->arena, name)) = watch;
}

/* Landlock governs where a socket's file is made. */
Answer sockets_bind(Attempt *attempt)
{
    Watch *watch = attempt->watch;
    AUTO_PLACE Place place = {-1};
    Address address;
    if (!address_read(&attempt->notice, attempt->row, &address))
        return answer_continue();
    if (is_tcp(attempt, &address))
        return tcp_bind(attempt, &address.v4);
    const char *name = address_text(&attempt->arena, &address);
    if (has_path(&address) && place_of_path(attempt, name, false, &place)) {
        writes_judge_making(attempt, &place, false);
        if (place.fd < 0 && place.folder && place_is_writable(watch, place.folder))
            remember(watch, bytes_of(place.path));
    }
    if (!watch->run->boundary.no_net || !name || has_path(&address))
        return answer_continue();
    if (address.any.sa_family == AF_UNIX) {
        if (is_free(&address, SOCK_STREAM) && is_free(&address, SOCK_SEQPACKET))
            remember(watch, (Bytes){address.room, address.size});
        return answer_continue();
    }
    refusals_add(watch, RULE_NETWORK_LISTEN, "listen on", name, NULL);
    return answer_return(EACCES);
}

/* The caller's descriptor keeps its flags. */
static int flags_of(Attempt *attempt, int fd)
{
    enum { OCTAL = 8 };
    const char *flags = proc_field(&attempt->arena, attempt->notice.thread,
                                   arena_printf(&attempt->arena, "fdinfo/%d", fd), "flags:");
    return flags ? (int)strtol(flags, NULL, OCTAL) : -1;
}

int sockets_swap(Attempt *attempt, int ours, bool pending)
{
    int theirs = (int)attempt_argument(attempt, 1), flags = flags_of(attempt, theirs);
    if (flags < 0)
        return EBADF;
    if (fcntl(ours, F_SETFL, flags & O_NONBLOCK) != 0 ||
        !notice_replace(&attempt->notice, theirs, ours, flags & O_CLOEXEC))
        return errno;
    return pending && (flags & O_NONBLOCK) ? EINPROGRESS : 0;
}

/* A socket from outside could have been moved to a name that the command once bound. */
static Answer connect_inside(Attempt *attempt, const Address *address)
{
    for (int type = SOCK_STREAM;; type = SOCK_SEQPACKET) {
        AUTO_CLOSE int ours = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        struct ucred peer;
        if (connect(ours, &address->any, address->size) != 0) {
            if ((errno == EPROTOTYPE || errno == ECONNREFUSED) && type == SOCK_STREAM)
                continue;
            return answer_return(errno == EPROTOTYPE ? ECONNREFUSED : errno);
        }
        if (getsockopt(ours, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
            !family_holds(peer.pid))
            return answer_return(EACCES);
        return answer_return(sockets_swap(attempt, ours, false));
    }
}

Answer sockets_connect(Attempt *attempt)
{
    Watch *watch = attempt->watch;
    AUTO_PLACE Place place = {-1};
    Address address = {0};
    bool connects = text_equal(attempt->row->name, "connect");
    const char *name = address_read(&attempt->notice, attempt->row, &address)
                           ? address_text(&attempt->arena, &address)
                           : NULL;
    /* libc asks the kernel for the machine's addresses this way. Of the sockets that can exist
     * here, only a netlink one heeds the address of a send, unless that is a Fast Open. */
    bool opens_fast =
        attempt->row->kind == CALL_SENDMSG || (attempt_argument(attempt, 4) & MSG_FASTOPEN);
    if (!connects && !opens_fast && address.any.sa_family == AF_NETLINK)
        return answer_continue();
    if (!name)
        return answer_return(EACCES);
    if (connects && is_tcp(attempt, &address))
        return tcp_connect(attempt, &address.v4, name);
    /* libc sorts a name's addresses by connecting a UDP socket to each. */
    if (connects && watch->enclosure && address.any.sa_family == AF_INET &&
        tcp_is_local(&address.v4))
        return answer_return(EACCES);
    Bytes key = {address.room, address.size};
    if (has_path(&address) && place_of_path(attempt, name, true, &place)) {
        if (place.fd < 0)
            return answer_return(place.cause);
        name = place.path;
        key = bytes_of(name);
        address.size = sizeof address.local;
        snprintf(address.local.sun_path, sizeof address.local.sun_path, "/proc/self/fd/%d",
                 place.fd);
    }
    if (connects && map_get(&watch->bound, key))
        return connect_inside(attempt, &address);
    refusals_add(watch, RULE_NETWORK_CONNECT, "connect", name, NULL);
    return answer_return(EACCES);
}
