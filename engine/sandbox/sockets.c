/* Sockets. An address lies in memory, where it can change after a look, and a descriptor can be
 * swapped. So the program never holds a Unix socket that could connect: it gets one that is
 * connected already, to nobody. To bind or connect it, the witness puts another in its place.
 *
 * With the network open, that makes it safe to let every other connect continue. Under the other
 * plans none continues, and no internet socket exists inside but those of tcp.c. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { TYPE_MASK = 0xf, MOST_BOUND = 10000 };

/* The values of Sandbox.sockets. */
static char own, granted;

static void admit(Sandbox *sandbox, Bytes key, char *right)
{
    if (key.size && sandbox->sockets.len < MOST_BOUND && !map_get(&sandbox->sockets, key))
        *map_put(&sandbox->arena, &sandbox->sockets, arena_bytes(&sandbox->arena, key)) = right;
}

static Bytes key_of_file(Arena *arena, int handle)
{
    FileIdentity *identity = ARENA_NEW(arena, FileIdentity);
    return (Bytes){(char *)identity, files_identify(handle, identity) ? sizeof *identity : 0};
}

static void admit_file(Sandbox *sandbox, const char *path, char *right)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int handle = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (handle >= 0)
        admit(sandbox, key_of_file(&arena, handle), right);
}

void sockets_prepare(Sandbox *sandbox)
{
    VEC_EACH (name, &sandbox->plan->sockets)
        if (**name == '/')
            admit_file(sandbox, *name, &granted);
}

/* sendmsg would heed an address on a datagram socket, so none is ever made. */
static int safe_type(int type)
{
    return (type & TYPE_MASK) == SOCK_STREAM ? SOCK_STREAM : SOCK_SEQPACKET;
}

static bool make_pair(int flags, int ends[2])
{
    return !socketpair(AF_UNIX, safe_type(flags) | SOCK_CLOEXEC | (flags & SOCK_NONBLOCK), 0, ends);
}

static Answer make_idle(Sandbox *sandbox, int flags)
{
    int ends[2];
    struct stat info;
    if (!make_pair(flags, ends))
        return answer_return(errno);
    close(ends[1]);
    if (safe_type(flags) != SOCK_STREAM && fstat(ends[0], &info) == 0) {
        __auto_type recent =
            &sandbox->recent_sockets[sandbox->sockets_made++ % SANDBOX_RECENT_SOCKETS];
        recent->inode = info.st_ino;
        recent->type = flags & TYPE_MASK;
    }
    return answer_descriptor(ends[0], flags & SOCK_CLOEXEC);
}

static const char *path_of_socket(Call *call)
{
    return arena_printf(&call->arena, "/proc/%d/fd/%d", call->notice.thread,
                        (int)call_argument(call, 1));
}

/* The type that the caller asked for. */
static int type_of_socket(Call *call)
{
    struct stat info = {0};
    (void)stat(path_of_socket(call), &info);
    for (size_t at = 0; info.st_ino && at < SANDBOX_RECENT_SOCKETS; at++)
        if (call->sandbox->recent_sockets[at].inode == info.st_ino)
            return call->sandbox->recent_sockets[at].type;
    return SOCK_STREAM;
}

/* In the place of a closed internet socket the caller gets an idle one too. That lets it go on to
 * name the address that it wanted. */
Answer sockets_make(Call *call)
{
    Network network = call->plan->network;
    int family = (int)call_argument(call, 1), flags = (int)call_argument(call, 2);
    /* libc asks for the machine's addresses over netlink. */
    if ((network == NETWORK_OPEN && family != AF_UNIX) ||
        (network != NETWORK_NONE && family == AF_NETLINK &&
         (int)call_argument(call, 3) == NETLINK_ROUTE))
        return answer_continue();
    if (family != AF_UNIX && family != AF_INET && (family != AF_INET6 || network == NETWORK_PROXY))
        return answer_return(EAFNOSUPPORT);
    if (network == NETWORK_PROXY && family == AF_INET && (flags & TYPE_MASK) == SOCK_STREAM)
        return tcp_make(flags);
    return make_idle(call->sandbox, flags);
}

/* A pair of datagram sockets becomes one of packet sockets, which keeps the bounds of messages. */
Answer sockets_pair(Call *call)
{
    int flags = (int)call_argument(call, 2), ours[2], theirs[2] = {0};
    uint64_t address = call_argument(call, 4);
    if ((int)call_argument(call, 1) != AF_UNIX)
        return answer_return(EACCES);
    if (!memory_write(&call->notice, address, theirs, sizeof theirs) || !make_pair(flags, ours))
        return answer_return(errno);
    for (int end = 0; end < 2; end++) {
        theirs[end] = notice_add(&call->notice, ours[end], flags & SOCK_CLOEXEC);
        fd_close(&ours[end]);
    }
    bool made = theirs[0] >= 0 && theirs[1] >= 0 &&
                memory_write(&call->notice, address, theirs, sizeof theirs);
    return answer_return(made ? 0 : errno);
}

/* The descriptor can be swapped after this look, so nothing may rest on the answer. */
static bool has_protocol(Call *call, const char *names)
{
    char name[sizeof "UNIX-STREAM"] = "";
    return getxattr(path_of_socket(call), "system.sockprotoname", name, sizeof name) > 0 &&
           text_is_among(name, names);
}

static bool is_proxied(Call *call, const Address *address)
{
    return call->plan->network == NETWORK_PROXY && address->any.sa_family == AF_INET &&
           has_protocol(call, "TCP");
}

/* The caller's descriptor keeps its flags. */
int sockets_swap(Call *call, int ours, bool pending)
{
    enum { OCTAL = 8 };
    int theirs = (int)call_argument(call, 1);
    const char *text = proc_field(&call->arena, call->notice.thread,
                                  arena_printf(&call->arena, "fdinfo/%d", theirs), "flags:");
    if (!text)
        return EBADF;
    int flags = (int)strtol(text, NULL, OCTAL);
    if (fcntl(ours, F_SETFL, flags & O_NONBLOCK) != 0 ||
        !notice_replace(&call->notice, theirs, ours, flags & O_CLOEXEC))
        return errno;
    return pending && (flags & O_NONBLOCK) ? EINPROGRESS : 0;
}

typedef struct {
    Address address;
    int type;
} Endpoint;

/* It listens at once, since a socket that listens cannot connect. */
static int bind_and_listen(void *context)
{
    const Endpoint *endpoint = context;
    int fd = socket(AF_UNIX, endpoint->type | SOCK_CLOEXEC, 0);
    if (fd >= 0 &&
        (bind(fd, &endpoint->address.any, endpoint->address.size) < 0 || listen(fd, SOMAXCONN) < 0))
        fd_close(&fd);
    return fd;
}

static Answer refuse(Call *call, RuleId rule, const char *act, const char *name)
{
    if (name)
        call_refused(call, rule, act, name);
    return answer_return(EACCES);
}

static void aim_at(Endpoint *endpoint, const char *path)
{
    endpoint->address.size = sizeof endpoint->address.local;
    snprintf(endpoint->address.local.sun_path, sizeof endpoint->address.local.sun_path, "%s", path);
}

static void remember_name(Sandbox *sandbox, int bound, const char *name)
{
    struct stat info;
    if (sandbox->socket_names.len < MOST_BOUND && fstat(bound, &info) == 0) {
        Bytes key = arena_bytes(&sandbox->arena, (Bytes){(char *)&info.st_ino, sizeof info.st_ino});
        *map_put(&sandbox->arena, &sandbox->socket_names, key) =
            arena_strdup(&sandbox->arena, name);
    }
}

/* A server tells its clients where it listens. */
Answer sockets_name(Call *call)
{
    struct stat info = {0};
    (void)stat(path_of_socket(call), &info);
    const char *name =
        map_get(&call->sandbox->socket_names, (Bytes){(char *)&info.st_ino, sizeof info.st_ino});
    socklen_t room;
    if (!name || !memory_read(call->notice.thread, call_argument(call, 3), &room, sizeof room))
        return answer_continue();
    Endpoint named = {.address.local.sun_family = AF_UNIX};
    aim_at(&named, name);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name) + 1);
    bool told =
        memory_write(&call->notice, call_argument(call, 2), named.address.room, MIN(room, size)) &&
        memory_write(&call->notice, call_argument(call, 3), &size, sizeof size);
    return answer_return(told ? 0 : EFAULT);
}

/* Landlock governs where the deputy makes a socket's file. */
static Answer bind_local(Call *call, const Address *address, const char *name)
{
    Endpoint endpoint = {*address, type_of_socket(call)};
    if (endpoint.type != safe_type(endpoint.type))
        return refuse(call, RULE_FORBIDDEN_SYSCALL, "bind", "a Unix datagram socket");
    const Target *file = address->local.sun_path[0] ? call_target_named(call, name, false) : NULL;
    /* An aimed path may be too long for an address. */
    AUTO_CLOSE int folder = file && call->is_aimed[0]
                                ? open(path_folder(&call->arena, file->path), O_PATH | O_CLOEXEC)
                                : -1;
    if (folder >= 0)
        aim_at(&endpoint,
               path_join(&call->arena, fd_path(&call->arena, folder), path_base(file->path)));
    AUTO_CLOSE int ours = deputy_act_confined(call, bind_and_listen, &endpoint);
    Address bound = {.size = sizeof bound.local};
    if (ours < 0 || getsockname(ours, &bound.any, &bound.size) < 0)
        return answer_return(errno);
    if (folder >= 0)
        remember_name(call->sandbox, ours, name);
    if (file)
        admit_file(call->sandbox, file->path, &own);
    else
        admit(call->sandbox, (Bytes){bound.room, bound.size}, &own);
    return answer_return(sockets_swap(call, ours, false));
}

/* A bind of an idle socket that slips through leaves it as idle as it was. */
Answer sockets_bind(Call *call)
{
    Network network = call->plan->network;
    Address address;
    if (network == NETWORK_NONE)
        return answer_return(EACCES);
    if (!address_read(&call->notice, call->row, &address))
        return answer_continue();
    const char *name = address_text(&call->arena, &address);
    if (address.any.sa_family == AF_UNIX)
        return bind_local(call, &address, name);
    if (is_proxied(call, &address) && !call->plan->no_servers)
        return tcp_bind(call, &address.v4);
    return network == NETWORK_OPEN || !name ? answer_continue()
                                            : refuse(call, RULE_NETWORK_LISTEN, "listen on", name);
}

/* A Unix socket listens already. To do so again would name its caller as the server, who may then
 * leave it to a child and exit. */
Answer sockets_listen(Call *call)
{
    if (call->plan->network == NETWORK_NONE)
        return answer_return(EPERM);
    if (has_protocol(call, "UNIX UNIX-STREAM"))
        return answer_return(0);
    return call->plan->no_servers ? refuse(call, RULE_NETWORK_LISTEN, "listen on", "0.0.0.0:0")
                                  : answer_continue();
}

/* A full backlog must not stall the witness. */
static int connect_at_once(void *context)
{
    const Endpoint *endpoint = context;
    int fd = socket(AF_UNIX, endpoint->type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, &endpoint->address.any, endpoint->address.size) < 0)
        fd_close(&fd);
    return fd;
}

/* An outsider could have taken over a name that the program once bound. */
static bool leads_inside(int connection)
{
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.pid == getpid();
}

/* A granted server may start anew. Its name counts where the program cannot move a socket there. */
static Answer connect_local(Call *call, const Address *address, const char *name)
{
    Endpoint endpoint = {*address, type_of_socket(call)};
    Bytes key = {address->room, address->size};
    if (address->local.sun_path[0]) {
        const Target *file = call_target_named(call, name, true);
        if (!file || file->fd < 0 || !S_ISSOCK(file->info.st_mode))
            return answer_return(!file ? errno : file->fd < 0 ? file->cause : ECONNREFUSED);
        name = text_or_empty(fd_real_path(&call->arena, file->fd));
        key = key_of_file(&call->arena, file->fd);
        aim_at(&endpoint, fd_path(&call->arena, file->fd));
    }
    if (endpoint.type != safe_type(endpoint.type))
        return refuse(call, RULE_NETWORK_CONNECT, "send datagrams to", name);
    const char *right = map_get(&call->sandbox->sockets, key);
    if (strings_contain(&call->plan->sockets, name) && !plan_is_writable(call->plan, name))
        right = &granted;
    if (!right)
        return refuse(call, RULE_NETWORK_CONNECT, "connect", name);
    AUTO_CLOSE int ours = deputy_act(call, connect_at_once, &endpoint);
    if (ours < 0)
        return answer_return(errno);
    if (right == &own && !leads_inside(ours))
        return refuse(call, RULE_NETWORK_CONNECT, "connect", name);
    return answer_return(sockets_swap(call, ours, false));
}

/* The resolver gets one of a pair, and so says which name it wants. */
static Answer overhear(Call *call, const char *server)
{
    int ends[2];
    if (!make_pair(SOCK_SEQPACKET, ends))
        return answer_return(errno);
    AUTO_CLOSE int near = ends[0];
    AUTO_CLOSE int far = ends[1];
    call->sandbox->observer->question(call, far, server);
    return answer_return(sockets_swap(call, near, false));
}

static bool asks_for_a_name(Call *call, const Address *address)
{
    sa_family_t family = address->any.sa_family;
    return call->sandbox->started && call->sandbox->observer->question &&
           (family == AF_INET || family == AF_INET6) &&
           ntohs(address->v4.sin_port) == PLAN_NAMES_PORT && type_of_socket(call) == SOCK_DGRAM;
}

Answer sockets_connect(Call *call)
{
    Network network = call->plan->network;
    CallKind kind = call->row->kind;
    Address address = {0};
    const char *name = network != NETWORK_NONE && address_read(&call->notice, call->row, &address)
                           ? address_text(&call->arena, &address)
                           : NULL;
    if (kind == CALL_CONNECT && name && address.any.sa_family == AF_UNIX)
        return connect_local(call, &address, name);
    /* Of the sockets that can exist with the network closed, only a netlink one heeds the address
     * of a send, unless that is a Fast Open. */
    if (network == NETWORK_OPEN || (kind == CALL_SENDTO && address.any.sa_family == AF_NETLINK &&
                                    !(call_argument(call, 4) & MSG_FASTOPEN)))
        return answer_continue();
    if (kind == CALL_CONNECT && name && is_proxied(call, &address))
        return tcp_connect(call, &address.v4, name);
    if (kind == CALL_CONNECT && name && asks_for_a_name(call, &address))
        return overhear(call, name);
    /* libc sorts a name's addresses by connecting a UDP socket to each. */
    bool only_sorts = kind == CALL_CONNECT && network == NETWORK_PROXY &&
                      address.any.sa_family == AF_INET && tcp_is_local(&address.v4);
    return refuse(call, RULE_NETWORK_CONNECT, "connect", only_sorts ? NULL : name);
}
