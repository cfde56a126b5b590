#include "app/agent/inside.h"

#include "app/agent/message.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* The supervisor ends a question that takes too long. */
#define NO_DEADLINE INT64_MAX

enum { LARGEST_ANSWER = 1024 * 1024 * 1024, PIECE = 64 * 1024 };

/* Only in an agent's cage is a new socket bound already, and to loopback. So nothing is ever sent
 * to the supervisor's address from where a real host could have it. */
static int open_caged_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in own = {0};
    if (fd >= 0 && (getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0 ||
                    ntohl(own.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET))
        fd_close(&fd);
    return fd;
}

/* Some agents give their MCP servers little more than HOME. */
bool inside_is_caged(void)
{
    static enum { UNKNOWN, OUTSIDE, INSIDE } place;
    const char *home = getenv("HOME");
    if (place == UNKNOWN) {
        bool likely = getenv("CAGECHECK_AGENT") || (home && places_in_workspace(home));
        AUTO_CLOSE int probe = likely ? open_caged_socket() : -1;
        place = probe >= 0 ? INSIDE : OUTSIDE;
    }
    return place == INSIDE;
}

static Message question_of(Arena *arena, const char *verb, const char *name)
{
    Message question = {arena};
    message_add_text(&question, PART_VERB, verb);
    message_add_text(&question, PART_NAME, name);
    return question;
}

/* A question that is refused for its size is answered before it has all been sent. */
static bool ask_on(int connection, const Message *question, Message *answer, Error *error)
{
    struct sockaddr_in service = {
        AF_INET, htons(AGENT_CHECKS_PORT), {inet_addr(AGENT_SERVICES_HOST)}};
    bool connected = connect(connection, (struct sockaddr *)&service, sizeof service) == 0;
    if (connected)
        (void)message_send(connection, question, NO_DEADLINE);
    if (!connected || !message_receive(connection, LARGEST_ANSWER, NO_DEADLINE, answer))
        return error_set(error, "the agent's supervisor gave no answer (%m): it is too busy, has "
                                "ended, or ran out of time; try again");
    const char *refusal = message_get(answer, PART_ERROR).data;
    return !refusal || error_set(error, "%s", refusal);
}

static bool ask(const Message *question, Message *answer, Error *error)
{
    AUTO_CLOSE int connection = open_caged_socket();
    return ask_on(connection, question, answer, error);
}

/* The supervisor records it, and words the reason. */
static bool be_refused(Arena *arena, const char *verb, const char *name, Error *error)
{
    Message question = question_of(arena, verb, name);
    (void)ask(&question, &(Message){arena}, error);
    return false;
}

bool inside_allows(const char *command, const char *operand, const char *option, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *first = arena_copy(&arena, command, strcspn(command, " "));
    if (text_is_among(first, "approve reject forget"))
        return be_refused(&arena, first, operand, error);
    if (!text_is_among(first, "check scan show mcp hook rules presets complete"))
        return be_refused(
            &arena, "command",
            arena_printf(&arena, "cagecheck %s%s%s", command, *operand ? " " : "", operand), error);
    return !option || be_refused(&arena, "option", option, error);
}

bool inside_policy_load(const char *choice, Policy *policy, Error *error)
{
    if (!inside_is_caged())
        return policy_load(choice, policy, error);
    AUTO_ARENA Arena arena = {0};
    Message question = question_of(&arena, "policy", NULL), answer = {&arena};
    return ask(&question, &answer, error) &&
           policy_parse(message_get(&answer, PART_SOURCE).data, NULL, policy, error);
}

static bool ask_record(const Message *question, Record *record, Error *error)
{
    *record = (Record){0};
    Message answer = {&record->receipt.arena};
    return ask(question, &answer, error) && message_get_record(&answer, record, error);
}

bool inside_check(const CheckRequest *request, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Message question = question_of(&arena, "check", request->name);
    message_add(&question, PART_SOURCE, request->input);
    message_add_text(&question, PART_PROJECT, request->project);
    if (request->project)
        message_add_text(&question, PART_PLACE,
                         project_place(&arena, request->project, request->name));
    message_add_flag(&question, PART_AS_SAVED, request->as_saved);
    message_add_flag(&question, PART_OBSERVE, request->observe);
    message_add_flag(&question, PART_PYTEST, request->pytest);
    message_add_flag(&question, PART_KEEP, request->keep);
    message_add_inputs(&question, &request->inputs);
    return ask_record(&question, record, error);
}

bool inside_show(const char *id, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Message question = question_of(&arena, "show", id);
    return ask_record(&question, record, error);
}

bool inside_admit(Arena *arena, const JudgedFile *file, Stoppage *stoppage, Error *error)
{
    Message question = question_of(arena, "admit", file->request.name), answer = {arena};
    message_add(&question, PART_SOURCE, file->request.input);
    VEC_EACH (old, file->request.existing)
        message_add_text(&question, PART_EXISTING,
                         arena_printf(arena, "%s %d%s%s", rule_get(old->rule)->id, old->line,
                                      old->target ? " " : "", text_or_empty(old->target)));
    if (!ask(&question, &answer, error))
        return false;
    *stoppage =
        (Stoppage){message_get(&answer, PART_REPORT).data, message_get(&answer, PART_NEXT).data,
                   message_get(&answer, PART_HELD).data != NULL};
    return true;
}

typedef struct {
    int connection;
    char waiting[PIECE]; /* from the client, for the server */
    size_t start, end;
    bool ended;
} Uplink;

static void pass_up(Uplink *up, bool readable)
{
    ssize_t size = readable ? read(STDIN_FILENO, up->waiting, PIECE) : 0;
    if (size > 0) {
        up->start = 0;
        up->end = (size_t)size;
    } else if (readable && (size == 0 || (errno != EINTR && errno != EAGAIN))) {
        up->ended = true;
        shutdown(up->connection, SHUT_WR);
    }
    if (up->start < up->end)
        size = send(up->connection, up->waiting + up->start, up->end - up->start,
                    MSG_DONTWAIT | MSG_NOSIGNAL);
    up->start += size > 0 ? (size_t)size : 0;
}

/* Answers are taken even while the server takes no more input, or each would wait for the other. */
static bool relay(int connection, Error *error)
{
    Uplink up = {connection};
    for (char piece[PIECE];;) {
        bool waits = up.start < up.end;
        struct pollfd events[] = {{waits || up.ended ? -1 : STDIN_FILENO, POLLIN},
                                  {connection, (short)(POLLIN | (waits ? POLLOUT : 0))}};
        if (poll(events, ARRAY_LEN(events), -1) < 0)
            continue;
        pass_up(&up, events[0].revents);
        ssize_t size = recv(connection, piece, PIECE, MSG_DONTWAIT);
        if (size > 0 && !fd_write_all(STDOUT_FILENO, (Bytes){piece, (size_t)size}))
            return error_set(error, "cannot write to standard output: %m");
        if (size == 0 || (size < 0 && errno != EAGAIN))
            return (up.ended && size == 0) ||
                   error_set(error, "the agent's supervisor ended the server");
    }
}

bool inside_mcp(const char *root, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int connection = open_caged_socket();
    Message question = question_of(&arena, "mcp", root);
    return ask_on(connection, &question, &(Message){&arena}, error) && relay(connection, error);
}
