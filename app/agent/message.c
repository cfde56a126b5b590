#include "app/agent/message.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>

enum { MOST_PARTS = 65536 };

/* Both ends are one program on one machine, so these are in its own byte order. */
typedef struct {
    uint32_t tag, size;
} Head;

void message_add(Message *message, PartTag tag, Bytes bytes)
{
    if (bytes.data)
        VEC_PUSH(message->arena, &message->parts, (Part){tag, bytes});
}

void message_add_text(Message *message, PartTag tag, const char *text)
{
    if (text)
        message_add(message, tag, bytes_of(text));
}

void message_add_flag(Message *message, PartTag tag, bool yes)
{
    message_add_text(message, tag, yes ? "" : NULL);
}

Bytes message_get(const Message *message, PartTag tag)
{
    VEC_EACH (part, &message->parts)
        if (part->tag == tag)
            return part->bytes;
    return (Bytes){0};
}

static bool send_all(int connection, const void *data, size_t size, int flags, int64_t deadline)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(connection, (const char *)data + done, size - done,
                            flags | MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && (errno != EAGAIN || !fd_wait(connection, POLLOUT, deadline)))
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool message_send(int connection, const Message *message, int64_t deadline)
{
    VEC_EACH (part, &message->parts) {
        Head head = {part->tag, (uint32_t)part->bytes.size};
        if (!send_all(connection, &head, sizeof head, MSG_MORE, deadline) ||
            !send_all(connection, part->bytes.data, head.size, MSG_MORE, deadline))
            return false;
    }
    return send_all(connection, &(Head){PART_END}, sizeof(Head), 0, deadline);
}

bool message_receive(int connection, size_t limit, int64_t deadline, Message *message)
{
    for (Head head; packet_receive_exactly(connection, &head, sizeof head, deadline);
         limit -= head.size) {
        if (head.tag == PART_END)
            return true;
        if (head.size > limit || message->parts.len == MOST_PARTS) {
            errno = EMSGSIZE;
            return false;
        }
        char *data = arena_alloc(message->arena, (size_t)head.size + 1);
        if (!packet_receive_exactly(connection, data, head.size, deadline))
            return false;
        message_add(message, (PartTag)head.tag, (Bytes){data, head.size});
    }
    return false;
}
