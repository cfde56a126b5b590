#include "engine/egress/channel.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#define READY "ready"
#define FAILED "failed"

enum { MESSAGE_LIMIT = 64 * 1024, SETUP_LIMIT = 16 * 1024 * 1024 };
enum { EVENT_RULE, EVENT_ACT, EVENT_TARGET, EVENT_REASON, EVENT_WORDS };
enum { OF_RULE, OF_HOST, OF_METHOD, OF_URL, OF_REASON, OF_NUMBERS, REQUEST_WORDS };

static void join(Buf *out, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_add_text(out, text_or_empty(words[i]));
        buf_add_char(out, '\0');
    }
}

/* The set-up is in a file, since writing to a pipe could wait. */
pid_t channel_start_net(const char *command, const char *const *setup, size_t count, int channel,
                        Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf joined = {0};
    join(&joined, setup, count);
    const char *program = process_sibling(&arena, "cagecheck-net");
    AUTO_CLOSE int input = fd_in_memory(buf_bytes(&joined));
    Launch launch = {(const char *[]){program, command, NULL},
                     LAUNCH_FDS(input, LAUNCH_NOTHING, LAUNCH_NOTHING, [CHANNEL_OF_NET] = channel),
                     .apart = true};
    pid_t pid = program && input >= 0 ? process_start(&launch) : -1;
    if (pid < 0)
        error_set(error, "cannot start %s: %m; `make install` puts it beside cagecheck",
                  program ? program : "cagecheck-net");
    fd_close(&channel);
    return pid;
}

bool channel_start_proxy(Arena *arena, const Strings *setup, Strings *variables, int *channel,
                         pid_t *proxy, Error *error)
{
    enum { PATIENCE_MS = 20 * 1000 };
    int ends[2];
    *proxy = *channel = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    *channel = ends[0];
    if ((*proxy = channel_start_net("proxy", setup->items, setup->len, ends[1], error)) < 0)
        return false;
    const char *silent = "it did not answer; run `cagecheck-net --version` to see why";
    return (fd_wait(*channel, POLLIN, clock_ms() + PATIENCE_MS) &&
            channel_receive_outcome(*channel, arena, silent, variables, error)) ||
           error_set(error, "the proxy cannot start: %s", error->message ? error->message : silent);
}

bool channel_read_setup(Arena *arena, size_t count, Strings *setup, Error *error)
{
    AUTO_BUF Buf input = {0};
    bool whole = fd_read_all(STDIN_FILENO, SETUP_LIMIT, &input);
    *setup = text_split(arena, buf_bytes(&input), '\0');
    return (whole && setup->len >= count) ||
           error_set(error, "cagecheck-net did not understand its request; install it and "
                            "cagecheck together");
}

static bool send_words(int channel, const char *const *words, size_t count, int fd)
{
    AUTO_BUF Buf joined = {0};
    join(&joined, words, count);
    return joined.size <= MESSAGE_LIMIT && packet_send(channel, buf_bytes(&joined), fd, 0);
}

/* No words mean that the other side is gone. */
static Strings receive_words(int channel, Arena *arena, int *fd)
{
    char bytes[MESSAGE_LIMIT];
    ssize_t size = packet_receive(channel, bytes, sizeof bytes, fd);
    return text_split(arena, (Bytes){bytes, size > 0 ? (size_t)size : 0}, '\0');
}

bool channel_send_outcome(int channel, const Strings *words, const Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings all = {0};
    VEC_PUSH(&arena, &all, READY);
    strings_add_all(&arena, &all, words);
    return error->message ? send_words(channel, (const char *[]){FAILED, error->message}, 2, -1)
                          : send_words(channel, all.items, all.len, -1);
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
    const char *words[EVENT_WORDS] = {event->rule, event->act, event->target, event->reason};
    return send_words(channel, words, EVENT_WORDS, -1);
}

bool channel_send_connection(int channel, int connection, const char *destination, int flags)
{
    return packet_send(channel, (Bytes){destination, strlen(destination) + 1}, connection, flags);
}

/* What is shown whole goes as a file, since it may be larger than a message. */
bool channel_send_request(int channel, const RequestReport *report)
{
    const ListedRequest *listed = &report->listed;
    AUTO_FREE char *numbers = mem_printf("%d %" PRIu64 " %" PRIu64 " %d", listed->status,
                                         listed->size, listed->body_size, listed->writes);
    const char *words[REQUEST_WORDS] = {report->rule, report->host,   listed->method,
                                        listed->url,  listed->reason, numbers};
    AUTO_CLOSE int whole = listed->whole ? fd_in_memory(bytes_of(listed->whole)) : -1;
    return send_words(channel, words, REQUEST_WORDS, whole);
}

static RequestReport read_request(Arena *arena, const char *const *words, int fd)
{
    ListedRequest listed = {words[OF_METHOD], words[OF_URL],
                            .reason = text_or_null(words[OF_REASON])};
    char *rest;
    listed.status = (int)strtol(words[OF_NUMBERS], &rest, 10);
    listed.size = strtoull(rest, &rest, 10);
    listed.body_size = strtoull(rest, &rest, 10);
    listed.writes = strtol(rest, NULL, 10);
    AUTO_BUF Buf whole = {0};
    if (fd >= 0 && fd_read_all(fd, 2 * CHANNEL_LONGEST_WHOLE, &whole))
        listed.whole = arena_strdup(arena, buf_text(&whole));
    return (RequestReport){listed, text_or_null(words[OF_RULE]), words[OF_HOST]};
}

ChannelMessage channel_receive(int channel, Arena *arena)
{
    int fd = -1;
    Strings words = receive_words(channel, arena, &fd);
    if (words.len == 1 && fd >= 0)
        return (ChannelMessage){CHANNEL_CONNECTION, .destination = words.items[0], fd};
    AUTO_CLOSE int given = fd;
    if (words.len == REQUEST_WORDS)
        return (ChannelMessage){CHANNEL_REQUEST, .connection = -1,
                                read_request(arena, words.items, given)};
    if (words.len != EVENT_WORDS)
        return (ChannelMessage){words.len ? CHANNEL_ODD : CHANNEL_ENDED, .connection = -1};
    const char *rule = text_or_null(words.items[EVENT_RULE]);
    AgentEvent event = {rule, rule, words.items[EVENT_ACT], words.items[EVENT_TARGET],
                        text_or_null(words.items[EVENT_REASON])};
    return (ChannelMessage){CHANNEL_EVENT, event, .connection = -1};
}
