#include "net/proxy/reply.h"

#include <inttypes.h>
#include <microhttpd.h>

bool reply_start(Reply *reply, int status, const char *phrase, const Headers *headers,
                 int64_t length)
{
    AUTO_BUF Buf head = {0};
    reply->has_started = true;
    reply->has_body =
        !reply->is_to_head && status != MHD_HTTP_NO_CONTENT && status != MHD_HTTP_NOT_MODIFIED;
    reply->is_chunked = reply->has_body && length < 0 && !reply->is_old;
    buf_printf(&head, "HTTP/1.1 %d %s\r\n", status, phrase);
    VEC_EACH (header, headers)
        buf_printf(&head, "%s: %s\r\n", header->name, header->value);
    if (length >= 0 && status != MHD_HTTP_NO_CONTENT)
        buf_printf(&head, "Content-Length: %" PRId64 "\r\n", length);
    buf_printf(&head, "%s%s\r\n", reply->is_chunked ? "Transfer-Encoding: chunked\r\n" : "",
               reply->closes ? "Connection: close\r\n" : "");
    return stream_write(reply->agent, buf_bytes(&head));
}

static bool write_chunk(Reply *reply, Bytes piece)
{
    AUTO_BUF Buf chunk = {0};
    buf_printf(&chunk, "%zx\r\n", piece.size);
    buf_add(&chunk, piece.data, piece.size);
    buf_add_text(&chunk, "\r\n");
    return stream_write(reply->agent, buf_bytes(&chunk));
}

bool reply_add(Reply *reply, Bytes piece)
{
    return !reply->has_body || !piece.size ||
           (reply->is_chunked ? write_chunk(reply, piece) : stream_write(reply->agent, piece));
}

bool reply_end(Reply *reply)
{
    reply->is_whole =
        (!reply->is_chunked || write_chunk(reply, bytes_of(""))) && stream_flush(reply->agent);
    return reply->is_whole;
}

void reply_with(Reply *reply, int status, const Headers *headers, const char *body)
{
    const char *phrase = MHD_get_reason_phrase_for((unsigned)status);
    if (reply_start(reply, status, phrase, headers, (int64_t)strlen(body)) &&
        reply_add(reply, bytes_of(body)))
        reply_end(reply);
}
