#include "net/proxy/passage.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "net/proxy/notify.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum { FIRST_WORD_MS = 200, FIRST_BYTES = 32, ADDRESSES_AFTER = 256, CONNECT_PATIENCE_S = 30 };

in_addr_t passage_address(const Proxy *proxy, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    const GrantList *grants = &proxy->hosts.granted;
    Host asked, host;
    for (size_t at = 0; at < grants->len && host_read(&arena, name, &asked); at++)
        if (host_read(&arena, grants->items[at].value, &host) && text_equal(host.name, asked.name))
            return htonl(ntohl(inet_addr(AGENT_ANY_NAME_HOST)) + ADDRESSES_AFTER + (uint32_t)at);
    return 0;
}

/* The granted host that the command means by this address. */
static bool find_host(Arena *arena, const Proxy *proxy, Host address, Host *host)
{
    VEC_EACH (grant, &proxy->hosts.granted)
        if (host_read(arena, grant->value, host) && host->port == address.port &&
            (text_equal(host->name, address.name) ||
             passage_address(proxy, host->name) == inet_addr(address.name) ||
             (text_equal(host->name, "localhost") && text_equal(address.name, "127.0.0.1"))))
            return true;
    return false;
}

/* Inside an agent's cage every name has one address, so there the port alone tells. */
static bool find_service(Arena *arena, const Proxy *proxy, Host address, Host *service)
{
    bool is_local = host_is_loopback(address.name) || text_equal(address.name, "0.0.0.0");
    bool is_named = text_equal(address.name, AGENT_ANY_NAME_HOST);
    VEC_EACH (each, &proxy->policy.agent_services)
        if (host_read(arena, *each, service) && service->port == address.port &&
            (host_is_loopback(service->name)  ? is_local
             : host_is_address(service->name) ? text_equal(service->name, address.name)
                                              : is_local || is_named))
            return true;
    return false;
}

static int reach(Arena *arena, Host host)
{
    const struct timeval patience = {CONNECT_PATIENCE_S};
    struct addrinfo *found = NULL;
    int fd = -1;
    if (getaddrinfo(host_within(host.name, "localhost") ? "localhost" : host.name,
                    arena_printf(arena, "%d", host.port),
                    &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    for (const struct addrinfo *each = found; each && fd < 0; each = each->ai_next) {
        fd = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) < 0 ||
                        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
                        connect(fd, each->ai_addr, each->ai_addrlen) < 0))
            fd_close(&fd);
    }
    freeaddrinfo(found);
    return fd;
}

/* TLS too, since the command trusts only the proxy's authority. */
static bool speaks_http(int fd)
{
    static Pattern start = {"^(?:\\x16\\x03|[A-Z]++ (?:/|https?://|\\* HTTP))"};
    char first[FIRST_BYTES];
    ssize_t size = recv(fd, first, sizeof first, MSG_PEEK | MSG_DONTWAIT);
    return size == 0 || (size > 0 && pattern_finds(&start, (Bytes){first, (size_t)size}));
}

typedef struct {
    int from, to;
    char bytes[64 * 1024];
    size_t sent, size;
} Flow;

/* One read or one write, if it need not wait. Returns what the next one waits for. */
static struct pollfd advance(Flow *flow)
{
    bool reads = flow->sent == flow->size;
    ssize_t count =
        reads ? recv(flow->from, flow->bytes, sizeof flow->bytes, MSG_DONTWAIT)
              : send(flow->to, flow->bytes + flow->sent, flow->size - flow->sent, MSG_DONTWAIT);
    if (count > 0) {
        flow->sent = reads ? 0 : flow->sent + (size_t)count;
        flow->size = reads ? (size_t)count : flow->size;
    } else if (count == 0 || errno != EAGAIN) {
        shutdown(flow->to, SHUT_WR);
        return (struct pollfd){-1};
    }
    return flow->sent == flow->size ? (struct pollfd){flow->from, POLLIN}
                                    : (struct pollfd){flow->to, POLLOUT};
}

/* Until the server has closed and all that it said is sent, or the command is gone. */
static void carry(int command, int server)
{
    Flow flows[] = {{command, server}, {server, command}};
    struct pollfd ends[] = {{command, POLLIN}, {server, POLLIN}};
    while (ends[1].fd >= 0 && TEMP_FAILURE_RETRY(poll(ends, ARRAY_LEN(ends), -1)) > 0)
        for (size_t at = 0; at < ARRAY_LEN(ends); at++)
            if (ends[at].revents)
                ends[at] = advance(&flows[at]);
}

/* A client that is silent may be slow, or waiting for the server's greeting. */
bool passage_carry(const Proxy *proxy, Host address, int command)
{
    AUTO_ARENA Arena arena = {0};
    Host host;
    bool is_service = !proxy->is_granted && find_service(&arena, proxy, address, &host);
    if (!is_service &&
        (!proxy->is_for_real || !find_host(&arena, proxy, address, &host) ||
         (fd_wait(command, POLLIN, clock_ms() + FIRST_WORD_MS) && speaks_http(command))))
        return false;
    AUTO_CLOSE int server = reach(&arena, host);
    struct pollfd ends[] = {{command, POLLIN}, {server, POLLIN}};
    if (server >= 0 && !is_service)
        (void)TEMP_FAILURE_RETRY(poll(ends, ARRAY_LEN(ends), -1));
    if (!is_service && speaks_http(command))
        return false;
    if (server >= 0)
        carry(command, server);
    else
        notify_connection(proxy, host_spell(&arena, host),
                          &(HttpRefusal){.rule = "unreachable", .reason = "It cannot be reached."});
    return true;
}
