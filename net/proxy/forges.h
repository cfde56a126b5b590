/* What an agent may ask of a host that is not known as GitHub's. Anyone can run a forge under any
 * name, so one is also told by its token, and by what it is asked. */
#pragma once

#include "net/proxy/forge_request.h"

typedef enum {
    FORGES_NO_TOKEN, /* it gets none of the user's tokens */
    FORGES_UNKNOWN,  /* it gets one, so what is asked as of a forge is judged */
    FORGES_KNOWN,    /* it gets one and is a forge, so everything is judged */
} ForgesHost;

/* Whether the host's name, or the variable or the value of its token, is a forge's. */
bool forges_is_named(const char *host, const char *variable, const char *token);

/* As github_refusal. A push is refused on every host. */
const char *forges_refusal(ForgesHost host, const ForgeScope *scope, const Request *request);
