#include "net/proxy/connection.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "net/proxy/dns.h"
#include "net/proxy/http_server.h"
#include "net/proxy/judge.h"
#include "net/proxy/notify.h"
#include "net/proxy/passage.h"

#include <ctype.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_CONNECTIONS = 512 };

#define TUNNEL_IS_OPEN "HTTP/1.1 200 Connection established\r\n\r\n"
#define NOT_HTTP "Only well-formed HTTP/1 and HTTPS can be scanned, and this was neither."

typedef struct {
    const Proxy *proxy;
    Arena arena;
    Stream agent;
    Arrival arrival;
} Connection;

static atomic_int open_connections;

/* For a connection that had no request to answer. A refused host is the first thing to say. */
static void refuse(Connection *connection, const char *reason)
{
    const Arrival *arrival = &connection->arrival;
    Arena *arena = &connection->arena;
    const char *target = arrival->tunnel ? arrival->tunnel : host_spell(arena, arrival->address);
    if (!arrival->tunnel && arrival->server_name)
        target = arena_printf(arena, "%s:%d", arrival->server_name, arrival->address.port);
    Host host;
    HttpRefusal refusal = {0};
    const Proxy *proxy = connection->proxy;
    /* A port of 127.0.0.1 gets here only if it is granted, under whichever name. */
    bool is_named =
        arrival->tunnel || arrival->server_name ||
        (proxy->is_granted && !arrival->to_proxy && !text_starts(target, "127.0.0.1:") &&
         !text_starts(arrival->address.name, AGENT_HOSTS_START));
    if (is_named && host_read(arena, target, &host) && host.port)
        refusal = judge_host(host, hosts_judge(&proxy->hosts, host));
    if (!refusal.rule)
        refusal = (HttpRefusal){.rule = "unscannable", .reason = reason};
    if (refusal.reason)
        notify_connection(proxy, target, &refusal);
}

static bool end_tls(Connection *connection)
{
    Arrival *arrival = &connection->arrival;
    Stream *agent = &connection->agent;
    agent->tls = authority_serve(&connection->proxy->authority, agent->fd,
                                 arrival->tunnel ? arrival->tunnel : arrival->address.name);
    arrival->secure = stream_handshake(agent);
    arrival->server_name = SSL_get_servername(agent->tls, TLSEXT_NAMETYPE_host_name);
    if (!arrival->secure)
        refuse(connection, "The TLS handshake failed; a program must trust the authority in "
                           "$SSL_CERT_FILE, and can pin no certificate.");
    return arrival->secure;
}

/* True if the agent asks for a tunnel. A connection that it opens and never uses is no attempt,
 * unless it has named a refused host or is waiting for a server that speaks first. */
static bool serve_stream(Connection *connection)
{
    unsigned char first = 0;
    bool is_silent = !fd_wait(connection->agent.fd, POLLIN, clock_ms() + STREAM_PATIENCE_S * 1000);
    bool has_closed = !is_silent && recv(connection->agent.fd, &first, 1, MSG_PEEK) != 1;
    bool is_tls = first == SSL3_RT_HANDSHAKE;
    if (!is_tls && !isalpha(first)) {
        refuse(connection, has_closed ? NULL : NOT_HTTP);
        return false;
    }
    if (is_tls && !end_tls(connection))
        return false;
    Served served = http_server_run(connection->proxy, &connection->arrival, &connection->agent,
                                    &connection->arena);
    if (served.tunnel)
        connection->arrival.tunnel = served.tunnel;
    else if (served.malformed || !served.spoke_http)
        refuse(connection, served.malformed ? NOT_HTTP : NULL);
    return served.tunnel;
}

static void close_connection(Connection *connection)
{
    SSL_free(connection->agent.tls);
    fd_close(&connection->agent.fd);
    arena_free(&connection->arena);
    free(connection);
    open_connections--;
}

/* Every tunnel is granted and leads only back here: few clients show why a CONNECT was refused. */
static void *serve(void *context)
{
    Connection *connection = context;
    int fd = connection->agent.fd;
    pthread_detach(pthread_self());
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    fcntl(fd, F_SETFL, 0);
    if (connection->arrival.address.port == AGENT_NAMES_PORT) {
        dns_serve(connection->proxy, fd);
    } else {
        if (!passage_carry(connection->proxy, connection->arrival.address, fd) &&
            serve_stream(connection) && fd_write_all(fd, bytes_of(TUNNEL_IS_OPEN)))
            serve_stream(connection);
        if (connection->agent.tls)
            SSL_shutdown(connection->agent.tls);
        /* So that the agent does not lose the refusal of an upload that it is still sending. */
        packet_hang_up(fd);
    }
    close_connection(connection);
    return NULL;
}

bool connection_wait_for_all(void)
{
    enum { PATIENCE_MS = 3000 };
    for (int64_t deadline = clock_ms() + PATIENCE_MS; open_connections && clock_ms() < deadline;)
        poll(NULL, 0, 1);
    return !open_connections;
}

void connection_start(const Proxy *proxy, int fd, const char *destination)
{
    Connection *connection = mem_alloc(sizeof *connection);
    *connection = (Connection){proxy, .agent = {fd}};
    Arrival *arrival = &connection->arrival;
    bool has_room = ++open_connections <= MOST_CONNECTIONS;
    if (host_read(&connection->arena, destination, &arrival->address)) {
        arrival->to_proxy = text_equal(arrival->address.name, AGENT_SERVICES_HOST) &&
                            arrival->address.port == AGENT_PROXY_PORT;
        pthread_t thread;
        if (has_room && pthread_create(&thread, NULL, serve, connection) == 0)
            return;
        refuse(connection, "Too many connections are open.");
    }
    close_connection(connection);
}
