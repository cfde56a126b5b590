#include "net/chat.h"

#include "engine/egress/channel.h"
#include "engine/explain/advice.h"
#include "net/completion.h"

#include <signal.h>
#include <sys/prctl.h>

enum { LIST_LIMIT = 4 * 1024 * 1024, UNFIT = -100 };

#define NAME_ONE "name one with `explain --model NAME` or " SERVICE_MODEL

/* The protocol does not say what a model can do, so its name has to. */
static const struct {
    const char *word;
    int worth;
} hints[] = {
    {"coder", 4},         {"instruct", 2},   {"chat", 2},       {"-base", -8},
    {"vision", -1},       {"-vl", -1},       {"embed", UNFIT},  {"rerank", UNFIT},
    {"bge-", UNFIT},      {"minilm", UNFIT}, {"guard", UNFIT},  {"moderation", UNFIT},
    {"safety", UNFIT},    {"tts", UNFIT},    {"speech", UNFIT}, {"whisper", UNFIT},
    {"audio", UNFIT},     {"bark", UNFIT},   {"image", UNFIT},  {"flux", UNFIT},
    {"diffusion", UNFIT}, {"dall-e", UNFIT}, {"ocr", UNFIT},    {"retriev", UNFIT},
};

static int worth_of(const char *name)
{
    int worth = 0;
    for (size_t i = 0; i < ARRAY_LEN(hints); i++)
        if (strcasestr(name, hints[i].word))
            worth += hints[i].worth;
    return worth;
}

static bool collect(void *context, Bytes piece, Error *error)
{
    Buf *list = context;
    buf_add(list, piece.data, piece.size);
    return list->size <= LIST_LIMIT || error_set(error, "the list is larger than 4 MB");
}

/* The likeliest to write code, among those that the service lists. */
static bool choose_model(Arena *arena, Http *http, const char **model, Error *error)
{
    AUTO_BUF Buf text = {0};
    if (!http_request(http, "/models", NULL, collect, &text, error))
        return error_set(error, "cannot list the models: %s; to skip the list, " NAME_ONE,
                         error->message);
    AUTO_JSON json_t *list = json_loads(buf_text(&text), 0, NULL);
    const json_t *models = json_object_get(list, "data");
    const char *best = NULL;
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *name = json_text_at(json_array_get(models, i), "id");
        if (name && service_is_model_name(name) &&
            worth_of(name) > (best ? worth_of(best) : UNFIT / 2))
            best = name;
    }
    *model = arena_strdup(arena, best);
    return best || error_set(error, "%s lists no model that can chat; " NAME_ONE, http->address);
}

static bool chat(Arena *arena, Http *http, Error *error)
{
    Strings setup;
    if (!service_keys(arena, &http->keys, error) ||
        !channel_read_setup(arena, CHAT_WORDS, &setup, error))
        return false;
    http->address = setup.items[CHAT_ADDRESS];
    http->patience = (int)strtol(setup.items[CHAT_PATIENCE], NULL, 10);
    if (http->patience < 1 || http->patience > SERVICE_MOST_PATIENCE)
        return error_set(error, "cagecheck-net was given no time limit that it can keep");
    const char *model = setup.items[CHAT_MODEL];
    Question question = {setup.items[CHAT_INSTRUCTIONS], setup.items[CHAT_QUESTION]};
    return http_open(http, error) && (*model || choose_model(arena, http, &model, error)) &&
           completion_ask(http, model, &question, error);
}

int chat_main(void)
{
    /* However the program that asked ends, the request ends with it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Http http = {0};
    bool answered = chat(&arena, &http, &error);
    if (!answered)
        advice_tell(&http.keys, CHAT_FAILED, error.message);
    curl_easy_cleanup(http.curl);
    return answered ? 0 : 2;
}
