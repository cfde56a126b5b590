#include "net/proxy/stream.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"

#include <errno.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

enum { PIECE = 16 * 1024, WAITS = -1 };

typedef struct {
    char *bytes; /* a PIECE while it holds any, so that a waiting connection costs little */
    size_t sent, size;
    bool ended;  /* its source has no more */
    bool broken; /* its sink takes no more */
} Flow;

/* Reads and writes give a count, 0 at the end or on failure, or WAITS after adding to `events`. */
static ssize_t tls_outcome(SSL *tls, int result, short *events)
{
    if (result > 0)
        return result;
    int cause = SSL_get_error(tls, result);
    ERR_clear_error();
    if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE)
        return 0;
    *events |= cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return WAITS;
}

static ssize_t socket_outcome(ssize_t result, short needed, short *events)
{
    if (result >= 0 || (errno != EAGAIN && errno != EINTR))
        return result > 0 ? result : 0;
    *events = (short)(*events | needed);
    return WAITS;
}

static ssize_t take(const Stream *end, char *bytes, short *events)
{
    return end->tls ? tls_outcome(end->tls, SSL_read(end->tls, bytes, PIECE), events)
                    : socket_outcome(recv(end->fd, bytes, PIECE, 0), POLLIN, events);
}

static ssize_t give(const Stream *end, const char *bytes, size_t size, short *events)
{
    return end->tls ? tls_outcome(end->tls, SSL_write(end->tls, bytes, (int)size), events)
                    : socket_outcome(send(end->fd, bytes, size, MSG_NOSIGNAL), POLLOUT, events);
}

/* One read or one write. False if it has to wait, or has nothing left to do. */
static bool advance(Flow *flow, const Stream *source, short *source_events, const Stream *sink,
                    short *sink_events)
{
    if (flow->ended || flow->broken)
        return false;
    if (flow->sent < flow->size) {
        ssize_t count = give(sink, flow->bytes + flow->sent, flow->size - flow->sent, sink_events);
        flow->broken = count == 0;
        flow->sent += count > 0 ? (size_t)count : 0;
        return count != WAITS;
    }
    flow->bytes = flow->bytes ? flow->bytes : mem_require(malloc(PIECE));
    ssize_t count = take(source, flow->bytes, source_events);
    if (count == WAITS) {
        free(flow->bytes);
        flow->bytes = NULL;
    }
    flow->ended = count == 0;
    flow->sent = 0;
    flow->size = count > 0 ? (size_t)count : 0;
    return count != WAITS;
}

bool stream_carry(const Stream *agent, const Stream *server)
{
    Flow up = {0}, down = {0};
    bool heard = false;
    while (!down.ended && !down.broken) {
        short of_agent = 0, of_server = 0;
        bool moved = advance(&up, agent, &of_agent, server, &of_server);
        heard |= up.size > 0;
        if (moved && up.ended)
            shutdown(server->fd, SHUT_WR);
        moved |= advance(&down, server, &of_server, agent, &of_agent);
        /* An end that has hung up is always ready, so one that nothing waits for is left out. */
        struct pollfd ends[] = {{of_agent ? agent->fd : -1, of_agent},
                                {of_server ? server->fd : -1, of_server}};
        if (!moved && poll(ends, ARRAY_LEN(ends), -1) < 0 && errno != EINTR)
            break;
    }
    free(up.bytes);
    free(down.bytes);
    return heard;
}

int stream_peek(int fd)
{
    unsigned char first;
    if (!fd_wait(fd, POLLIN, clock_ms() + STREAM_PATIENCE_S * 1000))
        return STREAM_SILENT;
    return recv(fd, &first, 1, MSG_PEEK) == 1 ? first : STREAM_CLOSED;
}

bool stream_handshake(const Stream *agent)
{
    for (int64_t deadline_ms = clock_ms() + STREAM_PATIENCE_S * 1000;;) {
        short events = 0;
        ssize_t outcome = tls_outcome(agent->tls, SSL_do_handshake(agent->tls), &events);
        if (outcome != WAITS || !fd_wait(agent->fd, events, deadline_ms))
            return outcome > 0;
    }
}

void stream_hang_up(const Stream *agent)
{
    if (agent->tls)
        SSL_shutdown(agent->tls);
    packet_hang_up(agent->fd);
}
