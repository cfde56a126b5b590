#include "engine/egress/wire.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/text.h"

void wire_join(Buf *out, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_add_text(out, text_or_empty(words[i]));
        buf_add_char(out, '\0');
    }
}

bool wire_send(int channel, const char *const *words, size_t count, int fd, int flags)
{
    AUTO_BUF Buf joined = {0};
    wire_join(&joined, words, count);
    return joined.size <= WIRE_MESSAGE_LIMIT && packet_send(channel, buf_bytes(&joined), fd, flags);
}

Strings wire_receive(int channel, Arena *arena, int *fd)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_CLOSE int unasked = -1;
    ssize_t size = packet_receive(channel, buf_reserve(&bytes, WIRE_MESSAGE_LIMIT),
                                  WIRE_MESSAGE_LIMIT, fd ? fd : &unasked);
    return text_split(arena, (Bytes){bytes.data, size > 0 ? (size_t)size : 0}, '\0');
}
