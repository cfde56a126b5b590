/* Gives any plan "these hosts, through the proxy":
 *
 *     gateway_start(&gateway, error);
 *     gateway_enter(&gateway, &plan);            before the sandbox starts
 *     gateway_connect(&gateway, ...);            as its observer's `connect`
 *     gateway_close(&gateway, findings, &traffic);
 */
#pragma once

#include "engine/egress/placeholders.h"
#include "engine/finding/finding.h"
#include "engine/receipt/traffic.h"
#include "engine/sandbox/plan.h"

#include <pthread.h>

/* Set the first block, and leave the rest zero. */
typedef struct {
    const Policy *policy;
    GrantList grants;          /* those for hosts count, and there is one at least */
    Placeholders placeholders; /* or `{0}` */
    const char *folder;        /* whose .env files hold more secrets to watch for; or NULL */
    Limits limits;             /* they bound each wait and each answer; `{0}` for no bound */
    /* The plan's /etc/hosts has the granted names, so no program needs to know of a proxy. Python's
     * clients would weigh its variables anew for each request. */
    bool is_unseen;
    bool is_for_real; /* only its hosts are judged, and nothing is searched for secrets */

    Bytes authority;        /* the certificate that the program must trust, once it is open */
    const char *own_folder; /* which holds only that */

    /* The rest is private. From the first connection on, the listener alone uses the arena. */
    Arena arena;
    Strings variables;
    pid_t proxy;
    int channel;
    pthread_t listener;
    bool listens;
    Findings findings;
    Strings looked_up;
    Traffic traffic;
    size_t shown_whole; /* bytes */
} Gateway;

/* Starts the proxy. The calling thread must outlive the run, which a fork may make, and the Gateway
 * must not move. Close it either way. */
bool gateway_start(Gateway *gateway, Error *error);

/* Gives the plan its network, its variables and the authority to read. */
void gateway_enter(Gateway *gateway, Plan *plan);

/* False, for the wall to refuse it, if no granted host could be there. */
bool gateway_connect(Gateway *gateway, int connection, const char *destination);

/* Once the program has ended. The traffic lives in the findings' arena. It does nothing to a
 * Gateway that was never opened, and the plan is not to be used afterwards. */
void gateway_close(Gateway *gateway, Findings *findings, Traffic *traffic);

/* The same, for one who does not ask what happened. */
void gateway_drop(Gateway *gateway);
