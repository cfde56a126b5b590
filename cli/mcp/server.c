#include "cli/mcp/server.h"

#include "cli/mcp/input.h"
#include "cli/mcp/protocol.h"
#include "cli/output.h"
#include "engine/base/cores.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/job.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_RUNNING = 4,
    /* With this much open, input waits in its pipe. */
    MOST_OPEN = 256,
    MOST_WEIGHT = 16 * 1024 * 1024,
    MOST_IN_BATCH = 64,
};

typedef struct {
    McpRequest request;
    Job job;
    uint64_t line; /* the members of a batch share one, and stand together */
    bool in_batch;
    size_t weight; /* about how many bytes it holds */
} Call;

typedef struct {
    Desk *desk;
    Conversation conversation;
    McpInput input;
    VEC(Call) calls; /* not yet answered, in the order in which they were read */
    uint64_t lines;
    size_t most_running;

    Job standby;      /* for the next check */
    bool has_standby; /* or none could be started */
    json_t *expected; /* of the last check's arguments, those that a cage depends on */
} Server;

static bool is_unfinished(const Call *call)
{
    return call->request.tool && !call->request.answer;
}

static size_t weight_held(const Server *server)
{
    size_t weight = 0;
    VEC_EACH (call, &server->calls)
        weight += call->weight;
    return weight;
}

static bool is_full(const Server *server)
{
    return server->calls.len >= MOST_OPEN || weight_held(server) >= MOST_WEIGHT;
}

static void finish(Call *call, json_t *result)
{
    protocol_answer(&call->request, result);
    call->weight += json_dumpb(result, NULL, 0, 0);
}

/* A call that holds nothing gets no answer. */
static void drop(Call *call)
{
    job_cancel(&call->job);
    request_free(&call->request);
}

static void add_call(Server *server, McpRequest request, bool in_batch, size_t size)
{
    VEC_EACH (open, &server->calls)
        if (is_unfinished(open) && json_equal(open->request.id, request.cancels))
            drop(open);
    Call call = {request, .line = server->lines, .in_batch = in_batch, .weight = size};
    if (request.tool && !request.tool->is_slow)
        finish(&call,
               weight_held(server) > (size_t)2 * MOST_WEIGHT
                   ? tool_failure("This batch's answers are too large. Ask again, alone.")
                   : tool_call(server->desk, request.tool, request.arguments, request.caller));
    VEC_PUSH(NULL, &server->calls, call);
}

static void take_letter(Server *server, const Letter *letter)
{
    Conversation *conversation = &server->conversation;
    json_t *json = letter->json;
    size_t count = json_array_size(json);
    const char *fault = letter->fault.message;
    if (json_is_array(json) && (!conversation->agreed || !conversation->agreed->has_batches))
        fault = "only revision 2025-03-26 has batches; send one message a line";
    else if (json_is_array(json) && (!count || count > MOST_IN_BATCH))
        fault = "a batch holds from 1 to 64 messages";
    server->lines++;
    if (fault)
        add_call(server,
                 protocol_fault(conversation, json ? RPC_INVALID_REQUEST : letter->code, fault),
                 false, 0);
    else if (!count)
        add_call(server, protocol_read(conversation, json, false), false, letter->size);
    else
        for (size_t at = 0; at < count; at++)
            add_call(server, protocol_read(conversation, json_array_get(json, at), true), true,
                     at ? 0 : letter->size);
}

typedef struct {
    Desk *desk;
    const McpRequest *request;
} Errand;

/* A child lets go of the client's pipes, so that it can neither speak on them nor hold them. */
static bool leave_client(Error *error)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    return (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
            dup2(nothing, STDOUT_FILENO) >= 0) ||
           error_set(error, "cannot open /dev/null: %m");
}

static bool work_apart(void *context, Buf *result, Error *error)
{
    const Errand *errand = context;
    if (!leave_client(error))
        return false;
    AUTO_JSON json_t *json = tool_call(errand->desk, errand->request->tool,
                                       errand->request->arguments, errand->request->caller);
    db_close(&errand->desk->db);
    AUTO_FREE char *text = json_compact(json);
    buf_add_text(result, text);
    return true;
}

static bool work_ahead(void *context, Buf *result, Error *error)
{
    const Server *server = context;
    CLEANUP(policy_free) Policy policy = {0};
    AUTO_STANDBY Standby standby = {0};
    job_close_inherited(server->desk->root.fd);
    if (!leave_client(error) ||
        !tool_await_check(server->desk, server->expected, &policy, &standby, error))
        return false;
    AUTO_JSON json_t *order =
        mem_require(json_loadb(standby.order.data, standby.order.size, JSON_ALLOW_NUL, NULL));
    McpRequest request = {.tool = &tool_check_python,
                          .arguments = json_object_get(order, "arguments"),
                          .caller = json_object_get(order, "caller")};
    server->desk->db = standby.db;
    standby.db = NULL;
    return work_apart(&(Errand){server->desk, &request}, result, error);
}

/* A caged agent's check confines its process first, and so could not attend an older cage. */
static void start_standby(Server *server)
{
    AUTO_ERROR Error told_by_the_next_check = {0};
    if (server->has_standby || server->desk->agent)
        return;
    server->has_standby = true;
    db_close(&server->desk->db);
    job_start(&server->standby, SIGTERM, work_ahead, server, &told_by_the_next_check);
}

static bool give_to_standby(Server *server, Call *call)
{
    const McpRequest *request = &call->request;
    json_decref(server->expected);
    server->expected =
        json_pack("{sO*}", "project", json_object_get(request->arguments, "project"));
    server->has_standby = false;
    AUTO_JSON json_t *order = mem_require(
        json_pack("{sO, sO*}", "arguments", request->arguments, "caller", request->caller));
    AUTO_FREE char *text = json_compact(order);
    bool is_taken = job_send(&server->standby, bytes_of(text), &call->job);
    job_cancel(&server->standby);
    return is_taken;
}

/* Checks start in their order, so those that run are the first that are unfinished. */
static void tend_checks(Server *server)
{
    size_t running = 0;
    VEC_EACH (call, &server->calls) {
        AUTO_ERROR Error error = {0};
        AUTO_BUF Buf text = {0};
        if (job_read(&call->job) && job_missed_order(&call->job))
            job_cancel(&call->job);
        if (call->job.ended && job_finish(&call->job, &text, &error)) {
            json_t *result = json_loadb(buf_text(&text), text.size, JSON_ALLOW_NUL, NULL);
            if (result)
                finish(call, result);
            else
                error_set(&error, "its process gave no readable answer; try again");
        }
        if (!error.message && is_unfinished(call) && !job_is_running(&call->job) &&
            running < server->most_running &&
            !(call->request.tool == &tool_check_python && give_to_standby(server, call))) {
            db_close(&server->desk->db);
            job_start(&call->job, SIGTERM, work_apart, &(Errand){server->desk, &call->request},
                      &error);
        }
        if (error.message) {
            error_set(&error, "Not checked, so there is no verdict: %s", error.message);
            finish(call, tool_failure(error.message));
        }
        running += job_is_running(&call->job);
    }
}

static void answer_line(Call *first, const Call *end)
{
    AUTO_JSON json_t *answers = mem_require(json_array());
    for (Call *call = first; call < end; call++) {
        if (call->request.answer)
            json_array_append(answers, call->request.answer);
        drop(call);
    }
    if (json_array_size(answers))
        output_json(json_incref(first->in_batch ? answers : json_array_get(answers, 0)));
}

static void deliver(Server *server, bool in_order)
{
    Call *calls = server->calls.items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < server->calls.len; first = end) {
        bool waits = in_order && kept;
        for (; end < server->calls.len && calls[end].line == calls[first].line; end++)
            waits |= is_unfinished(&calls[end]);
        if (!waits)
            answer_line(calls + first, calls + end);
        for (size_t at = first; waits && at < end; at++)
            calls[kept++] = calls[at];
    }
    server->calls.len = kept;
}

/* Returns whether standard input can be read. */
static bool await(const Server *server, bool listening, int timeout_ms)
{
    struct pollfd events[1 + MOST_RUNNING] = {{listening ? STDIN_FILENO : -1, POLLIN}};
    nfds_t count = 1;
    VEC_EACH (call, &server->calls)
        if (job_is_running(&call->job) && count < ARRAY_LEN(events))
            events[count++] = (struct pollfd){call->job.fd, POLLIN};
    return poll(events, count, timeout_ms) > 0 && events[0].revents;
}

/* An answer passes a running check only when the client may be waiting for it: when nothing more
 * has been sent, or no more can be taken. So a script that is piped in is answered in its order. */
static bool serve(Server *server, Error *error)
{
    for (McpInput *input = &server->input;;) {
        CLEANUP(letter_free) Letter letter = {0};
        bool took = !is_full(server) && mcp_input_next(input, &letter);
        if (took)
            take_letter(server, &letter);
        tend_checks(server);
        bool full = is_full(server);
        bool drained = input->searched == input->held.size;
        bool listening = drained && !input->ended;
        bool more = !listening || await(server, true, 0);
        deliver(server, more && !full);
        if (!output_flush(error))
            return false;
        if (drained && input->ended && !server->calls.len)
            return true;
        /* Only once it has answered, and has nothing else to do. */
        if (server->lines && !server->calls.len && listening && !more)
            start_standby(server);
        full = is_full(server);
        if ((drained || full) && await(server, listening && !full, -1) &&
            !mcp_input_fill(input, error))
            return false;
    }
}

bool mcp_serve(Desk *desk, Error *error)
{
    /* More checks than cores would slow each other into their time limits. */
    size_t cores = cores_usable();
    Server server = {desk, .most_running = MIN(cores, MOST_RUNNING)};
    AUTO_ARENA Arena arena = {0};
    desk->connection = digest_random_id(&arena);
    /* Under an inherited SIG_IGN, a dead check's id could pass to a stranger. */
    (void)signal(SIGCHLD, SIG_DFL);
    bool ok = serve(&server, error);
    VEC_EACH (call, &server.calls)
        drop(call);
    VEC_FREE(&server.calls);
    job_cancel(&server.standby);
    json_decref(server.expected);
    json_decref(server.conversation.client);
    buf_free(&server.input.held);
    return ok;
}
