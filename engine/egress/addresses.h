/* Where an agent finds what the supervisor offers. No packet ever goes to one of these: they lie in
 * a range that is reserved for benchmarks, and the witness answers each connect itself. */
#pragma once

#define AGENT_HOSTS_START "198.18."
#define AGENT_ANY_NAME_HOST "198.18.0.1" /* what every name resolves to inside */
#define AGENT_SERVICES_HOST "198.18.0.2"

enum {
    AGENT_NAMES_PORT = 53, /* on any address */
    AGENT_PROXY_PORT = 3128,
    AGENT_CHECKS_PORT = 7000,
    AGENT_GIT_PORT = 9418,
};
