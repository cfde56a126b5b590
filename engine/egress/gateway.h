/* Gives any plan "these hosts, through the proxy":
 *
 *     gateway_open(&gateway, &plan, error);      before the sandbox starts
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

    Bytes authority; /* the certificate that the program must trust, once it is open */

    /* The rest is private. From the first connection on, the listener alone uses the arena. */
    Arena arena;
    const char *own_folder;
    pid_t proxy;
    int channel;
    pthread_t listener;
    bool listens;
    Findings findings;
    Strings looked_up;
    Traffic traffic;
    size_t shown_whole; /* bytes */
} Gateway;

/* Starts the proxy, and gives the plan its network, its variables and the authority to read. The
 * calling thread must outlive the run, and the Gateway must not move. Close it either way. */
bool gateway_open(Gateway *gateway, Plan *plan, Error *error);

/* False, for the wall to refuse it, if no granted host could be there. */
bool gateway_connect(Gateway *gateway, int connection, const char *destination);

/* Once the program has ended. The traffic lives in the findings' arena. It does nothing to a
 * Gateway that was never opened, and the plan is not to be used afterwards. */
void gateway_close(Gateway *gateway, Findings *findings, Traffic *traffic);
