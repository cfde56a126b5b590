#include "net/proxy/stream.h"

#include "engine/base/file.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

static void set_patience(const Stream *stream, time_t seconds)
{
    setsockopt(stream->fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds},
               sizeof(struct timeval));
}

bool stream_handshake(const Stream *stream)
{
    int outcome;
    set_patience(stream, STREAM_PATIENCE_S);
    /* Being stopped and continued interrupts a wait that has a limit. */
    while (errno = 0, (outcome = SSL_do_handshake(stream->tls)) < 0 && errno == EINTR)
        continue;
    set_patience(stream, 0);
    /* Nothing follows the handshake that could carry its last ACK, which a client may wait for. */
    setsockopt(stream->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    return outcome == 1;
}

size_t stream_read(const Stream *stream, char *out, size_t room)
{
    ssize_t size = stream->tls ? SSL_read(stream->tls, out, (int)room)
                               : TEMP_FAILURE_RETRY(read(stream->fd, out, room));
    return size > 0 ? (size_t)size : 0;
}

static void cork(Stream *stream, bool is_corked)
{
    if (stream->is_corked != is_corked)
        setsockopt(stream->fd, IPPROTO_TCP, TCP_CORK, &(int){is_corked}, sizeof(int));
    stream->is_corked = is_corked;
}

static bool put(const Stream *stream, Bytes bytes)
{
    return stream->tls ? !bytes.size || SSL_write(stream->tls, bytes.data, (int)bytes.size) > 0
                       : fd_write_all(stream->fd, bytes);
}

static bool put_held(Stream *stream)
{
    bool is_put = put(stream, buf_bytes(&stream->held));
    buf_free(&stream->held);
    return is_put;
}

/* What is small is gathered into one record, and what is large is not copied for that. */
bool stream_write(Stream *stream, Bytes bytes)
{
    enum { MOST_HELD = 8 * 1024 };
    if (stream->held.size + bytes.size <= MOST_HELD) {
        buf_add(&stream->held, bytes.data, bytes.size);
        return true;
    }
    cork(stream, true);
    return put_held(stream) && put(stream, bytes);
}

bool stream_flush(Stream *stream)
{
    bool is_put = put_held(stream);
    cork(stream, false);
    return is_put;
}
