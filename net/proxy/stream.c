#include "net/proxy/stream.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <errno.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

enum { PIECE = 128 * 1024, WAITS = -1 };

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

/* One read or one write. False if it has to wait, or has nothing left to do. */
static bool advance(Flow *flow, const Stream *source, short *source_events, const Stream *sink,
                    short *sink_events)
{
    if (flow->ended || flow->broken)
        return false;
    if (flow->sent < flow->size) {
        const char *rest = flow->bytes + flow->sent;
        size_t size = flow->size - flow->sent;
        ssize_t count =
            sink->tls
                ? tls_outcome(sink->tls, SSL_write(sink->tls, rest, (int)size), sink_events)
                : socket_outcome(send(sink->fd, rest, size, MSG_NOSIGNAL), POLLOUT, sink_events);
        flow->broken = count == 0;
        flow->sent += count > 0 ? (size_t)count : 0;
        return count != WAITS;
    }
    char *bytes = flow->bytes ? flow->bytes : mem_require(malloc(PIECE));
    ssize_t count =
        source->tls ? tls_outcome(source->tls, SSL_read(source->tls, bytes, PIECE), source_events)
                    : socket_outcome(recv(source->fd, bytes, PIECE, 0), POLLIN, source_events);
    *flow = count > 0 ? (Flow){bytes, 0, (size_t)count} : (Flow){.ended = count == 0};
    if (count <= 0)
        free(bytes);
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

bool stream_handshake(const Stream *agent)
{
    for (int64_t deadline_ms = clock_ms() + STREAM_PATIENCE_MS;;) {
        short events = 0;
        ssize_t outcome = tls_outcome(agent->tls, SSL_do_handshake(agent->tls), &events);
        if (outcome != WAITS || !fd_wait(agent->fd, events, deadline_ms))
            return outcome > 0;
    }
}
