#include "net/chat.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/explain/service.h"
#include "net/completion.h"
#include "net/http.h"
#include "net/models.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 256 * 1024, MOST_TOKENS = 4096 };

/* The only way to standard output. With nobody listening, there is nothing left to do. */
static void report(void *context, const char *kind, const char *text)
{
    const Http *http = context;
    AUTO_ARENA Arena arena = {0};
    const char *safe = text_valid(&arena, bytes_of(service_mask_keys(&arena, text, &http->keys)));
    AUTO_JSON json_t *event = mem_require(json_pack("{ss}", kind, safe));
    AUTO_FREE char *line = json_compact(event);
    if (!fd_write_all(STDOUT_FILENO, bytes_of(arena_printf(&arena, "%s\n", line))))
        _exit(2);
}

static void report_text(void *http, const char *text)
{
    report(http, "text", text);
}

static void report_wait(void *http, const char *why)
{
    report(http, "wait", why);
}

static bool ask(Http *http, const char *model, const char *instructions, const char *question,
                Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *request = mem_require(
        json_pack("{ss sb si s[{ss ss} {ss ss}]}", "model", model, "stream", true, "max_tokens",
                  MOST_TOKENS, "messages", "role", "system", "content", instructions, "role",
                  "user", "content", service_mask_keys(&arena, question, &http->keys)));
    AUTO_FREE char *body = json_compact(request);
    CLEANUP(completion_free) ModelAnswer answer = {.emit = report_text, .context = http};
    report(http, "model", model);
    if (!http_request(http, "/chat/completions", body, completion_feed, &answer, error) ||
        !completion_finish(&answer, error))
        return false;
    report(http, "end", answer.out_of_room ? "length" : "whole");
    return true;
}

static bool chat(Arena *arena, Http *http, Error *error)
{
    AUTO_BUF Buf input = {0};
    if (!service_keys(arena, &http->keys, error))
        return false;
    if (!fd_read_all(STDIN_FILENO, REQUEST_LIMIT, &input))
        return error_set(error, "cannot read the question: %m");
    AUTO_JSON json_t *request = json_loadb(buf_text(&input), input.size, 0, NULL);
    const char *address, *instructions, *question;
    if (json_unpack(request, "{ss si ss ss}", "address", &address, "patience", &http->patience,
                    "instructions", &instructions, "question", &question) != 0 ||
        http->patience < 1 || http->patience > SERVICE_MOST_PATIENCE)
        return error_set(error, "cagecheck-net did not understand its request; install it and "
                                "cagecheck from the same build");
    if (!http_open(http, arena_strdup(arena, address), error))
        return false;
    const char *model = json_text_at(request, "model");
    if (!model)
        model = models_choose(arena, http, error);
    return model && ask(http, model, instructions, question, error);
}

int chat_main(void)
{
    /* However the program that asked ends, the request ends with it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    CLEANUP(http_close) Http http = {.waiting = report_wait, .context = &http};
    if (chat(&arena, &http, &error))
        return 0;
    report(&http, "error", error.message);
    return 2;
}
