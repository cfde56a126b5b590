/* The authorities by which real servers are verified, for all connections: the policy's `trust`
 * files, and the system's or those of the user's SSL_CERT_FILE. */
#pragma once

#include "engine/policy/policy.h"

#include <openssl/ssl.h>

/* Both before any thread starts. The second adds a file of the user's, if it is one. */
bool trust_prepare(const Policy *policy, Error *error);
void trust_also(Arena *arena, const char *path);

/* The first call reads the lists, which can take longer than all the rest of the start. */
X509_STORE *trust_store(void);
