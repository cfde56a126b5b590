#include "app/agent/inside.h"

#include "app/agent/message.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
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
    const char *first = text_until(&arena, command, " ");
    if (text_is_among(first, INSIDE_FOR_A_PERSON))
        return be_refused(&arena, first, operand, error);
    const char *second = text_starts(command, "agent ") ? command + strlen("agent ") : "";
    if (text_is_among(second, INSIDE_ANSWERS))
        return be_refused(&arena, "answer",
                          arena_printf(&arena, "cagecheck %s %s", command, operand), error);
    if (!text_equal(second, "inbox") &&
        !text_is_among(first, "check scan show mcp hook rules presets complete"))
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
    message_add_text(&question, PART_PICK, request->pick);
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

bool inside_inbox(const char *branch, bool with_read, bool waits, Buf *text, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Message question = question_of(&arena, "inbox", branch), answer = {&arena};
    message_add_flag(&question, PART_ALL, with_read);
    message_add_flag(&question, PART_WAIT, waits);
    if (!ask(&question, &answer, error))
        return false;
    buf_add_text(text, text_or_empty(message_get(&answer, PART_REPORT).data));
    return true;
}

void inside_note_passed(const char *name)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error left_waiting = {0};
    Message question = question_of(&arena, "passed", name);
    (void)ask(&question, &(Message){&arena}, &left_waiting);
}

bool inside_gate(Arena *arena, const JudgedFile *file, FileGateReply *reply, Error *error)
{
    Message question = question_of(arena, "gate", file->request.name), answer = {arena};
    message_add(&question, PART_SOURCE, file->request.input);
    message_add_flag(&question, PART_IN_NO_FILE, file->request.is_in_no_file);
    VEC_EACH (old, file->request.existing)
        message_add_text(&question, PART_EXISTING,
                         arena_printf(arena, "%s %d%s%s", rule_get(old->rule)->id, old->line,
                                      old->target ? " " : "", text_or_empty(old->target)));
    if (!ask(&question, &answer, error))
        return false;
    const char *report = message_get(&answer, PART_REPORT).data;
    *reply = (FileGateReply){!report, message_get(&answer, PART_HELD).data != NULL, report,
                             message_get(&answer, PART_NEXT).data};
    return true;
}

/* True at the end of `from`. */
static bool copy_all(int from, int to)
{
    for (char piece[PIECE]; fd_wait(from, POLLIN, NO_DEADLINE);) {
        ssize_t size = read(from, piece, sizeof piece);
        if (size == 0)
            return true;
        if (size < 0 ? errno != EINTR && errno != EAGAIN
                     : !fd_write_all(to, (Bytes){piece, (size_t)size}))
            break;
    }
    return false;
}

/* Static, since its thread may still wait for input when the process ends. */
static struct {
    int connection;
    atomic_bool input_ended;
} mcp;

static void *send_input(void *unused)
{
    mcp.input_ended = copy_all(STDIN_FILENO, mcp.connection);
    shutdown(mcp.connection, SHUT_WR);
    return unused;
}

/* Answers are taken even while the server takes no more input, or each would wait for the other. */
bool inside_mcp(const char *root, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Message question = question_of(&arena, "mcp", root);
    mcp.connection = open_caged_socket();
    if (!ask_on(mcp.connection, &question, &(Message){&arena}, error))
        return false;
    pthread_t sender;
    if ((errno = pthread_create(&sender, NULL, send_input, NULL)) ||
        !copy_all(mcp.connection, STDOUT_FILENO))
        return error_set(error, "cannot pass the MCP server's answers on: %m");
    return mcp.input_ended || error_set(error, "the agent's supervisor ended the server");
}
