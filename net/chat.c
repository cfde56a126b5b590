#include "net/chat.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/egress/channel.h"
#include "engine/explain/service.h"
#include "net/completion.h"
#include "net/http.h"
#include "net/models.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_TOKENS = 4096 };

/* The only way out. With nobody listening, there is nothing left to do. */
static void report(const Http *http, ChatNews kind, const char *text)
{
    AUTO_ARENA Arena arena = {0};
    const char *safe = text_valid(&arena, bytes_of(service_mask_keys(&arena, text, &http->keys)));
    const char *news = arena_printf(&arena, "%c%s", kind, safe);
    if (!fd_write_all(CHANNEL_OF_NET, (Bytes){news, strlen(news) + 1}))
        _exit(2);
}

static void report_text(void *http, const char *text)
{
    report(http, CHAT_SAYS, text);
}

static void report_wait(void *http, const char *why)
{
    report(http, CHAT_WAITS, why);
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
    report(http, CHAT_ASKS, model);
    if (!http_request(http, "/chat/completions", body, completion_feed, &answer, error) ||
        !completion_finish(&answer, error))
        return false;
    report(http, answer.out_of_room ? CHAT_OUT_OF_ROOM : CHAT_ENDED, "");
    return true;
}

static bool chat(Arena *arena, Http *http, Error *error)
{
    Strings setup;
    if (!service_keys(arena, &http->keys, error) ||
        !channel_read_setup(arena, CHAT_WORDS, &setup, error))
        return false;
    http->patience = (int)strtol(setup.items[CHAT_PATIENCE], NULL, 10);
    if (http->patience < 1 || http->patience > SERVICE_MOST_PATIENCE)
        return error_set(error, "cagecheck-net was given no time limit that it can keep");
    if (!http_open(http, setup.items[CHAT_ADDRESS], error))
        return false;
    const char *model = setup.items[CHAT_MODEL];
    model = *model ? model : models_choose(arena, http, error);
    return model &&
           ask(http, model, setup.items[CHAT_INSTRUCTIONS], setup.items[CHAT_QUESTION], error);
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
    report(&http, CHAT_FAILED, error.message);
    return 2;
}
