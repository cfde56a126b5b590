#include "engine/egress/channel.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/text.h"

#define READY "ready"
#define FAILED "failed"

enum { MESSAGE_LIMIT = 64 * 1024 };
enum { EVENT_RULE, EVENT_ACT, EVENT_TARGET, EVENT_REASON, EVENT_WORDS };

void channel_join(Buf *out, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_add_text(out, text_or_empty(words[i]));
        buf_add_char(out, '\0');
    }
}

static bool send_joined(int channel, const Buf *joined, int fd, int flags)
{
    return joined->size <= MESSAGE_LIMIT && packet_send(channel, buf_bytes(joined), fd, flags);
}

/* No words mean that the other side is gone. */
static Strings receive_words(int channel, Arena *arena, int *fd)
{
    AUTO_BUF Buf bytes = {0};
    ssize_t size = packet_receive(channel, buf_reserve(&bytes, MESSAGE_LIMIT), MESSAGE_LIMIT, fd);
    return text_split(arena, (Bytes){bytes.data, size > 0 ? (size_t)size : 0}, '\0');
}

bool channel_send_outcome(int channel, const Strings *words, const Error *error)
{
    AUTO_BUF Buf joined = {0};
    const char *head[] = {error->message ? FAILED : READY, error->message};
    channel_join(&joined, head, error->message ? 2 : 1);
    channel_join(&joined, words->items, error->message ? 0 : words->len);
    return send_joined(channel, &joined, -1, 0);
}

bool channel_receive_outcome(int channel, Arena *arena, const char *gone, Strings *words,
                             Error *error)
{
    AUTO_CLOSE int unasked = -1;
    Strings all = receive_words(channel, arena, &unasked);
    if (!all.len || !text_equal(all.items[0], READY))
        return error_set(error, "%s", all.len == 2 ? all.items[1] : gone);
    *words = (Strings){all.items + 1, all.len - 1, all.len - 1};
    return true;
}

bool channel_send_event(int channel, const AgentEvent *event)
{
    AUTO_BUF Buf joined = {0};
    const char *words[EVENT_WORDS] = {event->rule, event->act, event->target, event->reason};
    channel_join(&joined, words, EVENT_WORDS);
    return send_joined(channel, &joined, -1, 0);
}

bool channel_send_connection(int channel, int connection, const char *destination, int flags)
{
    return packet_send(channel, (Bytes){destination, strlen(destination) + 1}, connection, flags);
}

ChannelMessage channel_receive(int channel, Arena *arena)
{
    int fd = -1;
    Strings words = receive_words(channel, arena, &fd);
    if (words.len == 1 && fd >= 0)
        return (ChannelMessage){CHANNEL_CONNECTION, .destination = words.items[0], fd};
    fd_close(&fd);
    if (words.len != EVENT_WORDS)
        return (ChannelMessage){words.len ? CHANNEL_UNREADABLE : CHANNEL_ENDED, .connection = -1};
    const char *rule = text_or_null(words.items[EVENT_RULE]);
    AgentEvent event = {rule, rule, words.items[EVENT_ACT], words.items[EVENT_TARGET],
                        text_or_null(words.items[EVENT_REASON])};
    return (ChannelMessage){CHANNEL_EVENT, event, .connection = -1};
}
