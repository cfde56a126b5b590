/* The ready lists that [egress] allow = @NAME stands for. */
#pragma once

#include <stdbool.h>

typedef enum {
    LIST_MODEL, /* also part of @models */
    LIST_FORGE,
    LIST_ECOSYSTEM, /* no host of its own: the user's tool names its registry */
} HostListKind;

/* Each array ends with a NULL. */
typedef struct {
    const char *name; /* with its @ */
    HostListKind kind;
    const char *hosts[6];     /* on port 443. Only the first gets the tokens */
    const char *variables[4]; /* that hold those tokens */
} HostList;

/* Ends with a NULL name. */
extern const HostList host_lists[];

#define HOST_LIST_MODELS "@models"

/* Whether a value of `allow` names this list. */
bool host_list_is_named(const HostList *list, const char *value);
