/* TCP under NETWORK_PROXY. The witness makes every such socket, tied to the loopback device, and no
 * connect or bind of one ever continues: the witness swaps in a socket that it has connected or
 * bound itself. Servers get a loopback address that only this sandbox uses, so they can neither
 * pose as one of the user's nor collide with another agent's. */
#include "engine/base/file.h"
#include "engine/sandbox/walls.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { HEXADECIMAL = 16 };

/* Process ids have 22 bits, and 127.0.0.0/10 is left to everyone else. */
static struct in_addr host_of(pid_t witness)
{
    enum { FIRST = 0x7f400000 };
    return (struct in_addr){htonl(FIRST + (uint32_t)witness)};
}

const char *tcp_own_host(Arena *arena, pid_t witness)
{
    return arena_strdup(arena, inet_ntoa(host_of(witness)));
}

static struct sockaddr_in own_address(in_port_t port)
{
    return (struct sockaddr_in){AF_INET, port, host_of(getpid())};
}

static int make_socket(int flags)
{
    const int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") != 0 ||
                    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0))
        fd_close(&fd);
    return fd;
}

static int make_bound(struct sockaddr_in address, int flags)
{
    const int on = 1;
    int fd = make_socket(flags);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
                    bind(fd, (struct sockaddr *)&address, sizeof address) != 0))
        fd_close(&fd);
    return fd;
}

/* It is bound already, since a listen with no bind would take every address. */
Answer tcp_make(int flags)
{
    return answer_descriptor(make_bound(own_address(0), flags & SOCK_NONBLOCK),
                             flags & SOCK_CLOEXEC);
}

Answer tcp_bind(Call *call, const struct sockaddr_in *address)
{
    AUTO_CLOSE int ours = make_bound(own_address(address->sin_port), 0);
    return answer_return(ours < 0 ? errno : sockets_swap(call, ours, false));
}

typedef enum { LISTENS_NOBODY, LISTENS_OUTSIDE, LISTENS_COMMAND } Listens;

/* The kernel lists the listeners first, each with its address as it lies in memory. */
static Listens look_up(const char *table, in_port_t port)
{
    Listens found = LISTENS_NOBODY;
    FILE *file = fopen(table, "re");
    char host[INET6_ADDRSTRLEN], service[sizeof "FFFF"], state[sizeof "FF"];
    while (file && fscanf(file, "%*[^\n] %*s %32[^:]:%4s %*s %2s", host, service, state) == 3 &&
           strtoul(state, NULL, HEXADECIMAL) == TCP_LISTEN && found != LISTENS_COMMAND) {
        bool is_own = strlen(host) == 2 * sizeof(in_addr_t) &&
                      strtoul(host, NULL, HEXADECIMAL) == host_of(getpid()).s_addr;
        bool is_anothers =
            strlen(host) == 2 * sizeof(in_addr_t) && !is_own &&
            ntohl(strtoul(host, NULL, HEXADECIMAL)) >> 22 == ntohl(host_of(0).s_addr) >> 22;
        if (strtoul(service, NULL, HEXADECIMAL) == ntohs(port) && !is_anothers)
            found = is_own ? LISTENS_COMMAND : LISTENS_OUTSIDE;
    }
    if (file)
        fclose(file);
    return found;
}

static bool is_taken(struct in_addr host, in_port_t port)
{
    AUTO_CLOSE int fd = make_bound((struct sockaddr_in){AF_INET, port, host}, 0);
    return fd < 0 && errno == EADDRINUSE;
}

/* A /proc that is mounted with subset=pid has no such tables, not even under a process. Only a
 * listener on every address keeps a socket from the one that belongs to no sandbox. */
static Listens who_listens(in_port_t port)
{
    if (access("/proc/net/tcp", R_OK) == 0) {
        Listens listens = look_up("/proc/net/tcp", port);
        return listens || !look_up("/proc/net/tcp6", port) ? listens : LISTENS_OUTSIDE;
    }
    if (is_taken(host_of(getpid()), port))
        return is_taken(host_of(0), port) ? LISTENS_OUTSIDE : LISTENS_COMMAND;
    return is_taken((struct in_addr){htonl(INADDR_LOOPBACK)}, port) ? LISTENS_OUTSIDE
                                                                    : LISTENS_NOBODY;
}

/* While the command listens on a port, no outsider can listen on it at every address. A full
 * backlog must not stall the witness. */
static int connect_inside(Call *call, in_port_t port)
{
    struct sockaddr_in address = own_address(port);
    AUTO_CLOSE int ours = make_socket(SOCK_NONBLOCK);
    if (ours < 0)
        return errno;
    (void)connect(ours, (struct sockaddr *)&address, sizeof address);
    bool done = connect(ours, (struct sockaddr *)&address, sizeof address) == 0;
    return done || errno == EALREADY ? sockets_swap(call, ours, !done) : errno;
}

static bool open_door(Sandbox *sandbox)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    if (sandbox->door < 0 && (sandbox->door = make_bound(address, SOCK_NONBLOCK)) >= 0 &&
        listen(sandbox->door, SOMAXCONN) != 0)
        fd_close(&sandbox->door);
    return sandbox->door >= 0;
}

/* Programs set TCP options, so a Unix pair would not do. Any local program can knock at the door,
 * and is turned away. Returns the other end of `near`. */
static int pair_with(Sandbox *sandbox, int near)
{
    const struct timeval patience = {2}, forever = {0};
    struct sockaddr_in door, ours = {0}, caller = {0};
    socklen_t size = sizeof door;
    if (!open_door(sandbox) || getsockname(sandbox->door, (struct sockaddr *)&door, &size) != 0 ||
        setsockopt(near, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(near, (struct sockaddr *)&door, size) != 0 ||
        setsockopt(near, SOL_SOCKET, SO_SNDTIMEO, &forever, sizeof forever) != 0 ||
        getsockname(near, (struct sockaddr *)&ours, &size) != 0)
        return -1;
    for (int tries = 0; tries < SOMAXCONN; tries++) {
        (void)poll(&(struct pollfd){sandbox->door, POLLIN}, 1, (int)patience.tv_sec * 1000);
        int far = accept4(sandbox->door, (struct sockaddr *)&caller, &size, SOCK_CLOEXEC);
        if (far < 0 ||
            (caller.sin_port == ours.sin_port && caller.sin_addr.s_addr == ours.sin_addr.s_addr))
            return far;
        close(far);
    }
    return -1;
}

static int connect_outside(Call *call, const char *name)
{
    const Observer *observer = call->sandbox->observer;
    AUTO_CLOSE int near = observer->connect ? make_socket(0) : -1;
    AUTO_CLOSE int far = near >= 0 ? pair_with(call->sandbox, near) : -1;
    if (far >= 0 && observer->connect(call->context, far, name))
        return sockets_swap(call, near, false);
    call_refused(call, RULE_NETWORK_CONNECT, "connect", name);
    return ENETUNREACH;
}

bool tcp_is_local(const struct sockaddr_in *address)
{
    in_addr_t host = ntohl(address->sin_addr.s_addr);
    return host == INADDR_ANY || host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* A program that waits for a server to come up must hear that nobody listens yet. */
Answer tcp_connect(Call *call, const struct sockaddr_in *address, const char *name)
{
    in_port_t port = address->sin_port;
    if (call->plan->no_servers || !tcp_is_local(address) || ntohs(port) == PLAN_NAMES_PORT)
        return answer_return(connect_outside(call, name));
    Listens listens = who_listens(port);
    if (listens == LISTENS_COMMAND)
        return answer_return(connect_inside(call, port));
    return answer_return(listens == LISTENS_OUTSIDE ? connect_outside(call, name) : ECONNREFUSED);
}
