#include "net/models.h"

#include "engine/base/json.h"
#include "engine/explain/service.h"

#include <string.h>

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

const char *models_choose(Arena *arena, Http *http, Error *error)
{
    AUTO_BUF Buf text = {0};
    if (!http_request(http, "/models", NULL, collect, &text, error)) {
        error_set(error, "cannot list the models: %s; to skip the list, " NAME_ONE, error->message);
        return NULL;
    }
    AUTO_JSON json_t *list = json_loads(buf_text(&text), 0, NULL);
    const json_t *models = json_object_get(list, "data");
    const char *best = NULL;
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *name = json_text_at(json_array_get(models, i), "id");
        if (name && service_is_model_name(name) &&
            worth_of(name) > (best ? worth_of(best) : UNFIT / 2))
            best = name;
    }
    if (!best)
        error_set(error, "%s lists no model that can chat; " NAME_ONE, http->address);
    return arena_strdup(arena, best);
}
