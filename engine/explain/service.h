/* Which model service the user has set up, by the environment. Nothing here uses the network. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

#define SERVICE_VULTR_KEY "VULTR_INFERENCE_API_KEY"
#define SERVICE_OTHER_KEY "CAGECHECK_MODEL_API_KEY"
#define SERVICE_ADDRESS "VULTR_INFERENCE_BASE_URL"
#define SERVICE_MODEL "VULTR_INFERENCE_MODEL"
#define SERVICE_PATIENCE "CAGECHECK_MODEL_TIMEOUT"

#define SERVICE_HOW_TO_SET_UP                                                                      \
    "For a model's advice, put a Vultr Serverless Inference key in " SERVICE_VULTR_KEY             \
    ". For another OpenAI-compatible service, set " SERVICE_ADDRESS                                \
    " to its address, and " SERVICE_OTHER_KEY                                                      \
    " to its key. A local one, such as http://localhost:11434/v1, needs no key."

enum {
    SERVICE_MOST_PATIENCE = 3600,
    SERVICE_ANSWER_LIMIT = 64 * 1024,
    SERVICE_SHORTEST_SECRET = 8, /* a shorter key is a placeholder, as local servers take */
};

/* It holds no key, so all of it may be shown. */
typedef struct {
    const char *address; /* without a last slash; NULL if no service is set up */
    const char *model;   /* NULL to take one from the service's list */
    int patience;        /* seconds */
} Service;

/* `model` is the user's choice for this once, or NULL. */
bool service_find(Arena *arena, const char *model, Service *service, Error *error);

typedef enum { SERVICE_VULTR, SERVICE_OTHER, SERVICE_KINDS } ServiceKind;

/* Each is printable ASCII without spaces, or NULL if it is not set. */
typedef struct {
    const char *of[SERVICE_KINDS];
} ServiceKeys;

bool service_keys(Arena *arena, ServiceKeys *keys, Error *error);

/* A copy with MASKED_KEY for each key, and for any run of 16 or more of its characters. A key that
 * is NULL, or too short to be more than a placeholder, changes nothing. */
const char *service_mask_keys(Arena *arena, const char *text, const ServiceKeys *keys);

/* Whose key this address may be sent. Vultr's goes only to Vultr's own host, over https. */
ServiceKind service_kind(const char *address);
const char *service_key_variable(ServiceKind kind);

bool service_is_model_name(const char *name);

/* Whether the user has agreed to send code to this address; and keeping that they have. */
bool service_is_agreed(const Service *service);
bool service_agree(const Service *service, Error *error);

/* The set-up of `cagecheck-net chat`. Without a model it chooses one, and the key comes from the
 * environment. */
enum { CHAT_ADDRESS, CHAT_MODEL, CHAT_PATIENCE, CHAT_INSTRUCTIONS, CHAT_QUESTION, CHAT_WORDS };

/* What it tells: one of these bytes, a text that never holds a key, and a NUL. */
typedef enum {
    CHAT_ASKS = 1, /* this model */
    CHAT_WAITS,    /* to try again, and why */
    CHAT_SAYS,     /* more of the answer */
    CHAT_ENDED,
    CHAT_OUT_OF_ROOM,
    CHAT_FAILED,
} ChatNews;
