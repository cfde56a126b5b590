/* The authorities by which real servers are verified, for all connections: the policy's `trust`
 * files, and the system's or those of the user's SSL_CERT_FILE. */
#pragma once

#include "engine/policy/policy.h"

#include <openssl/ssl.h>

/* Before any thread starts. `variables`, which spaces part, may name more files of the user's. */
bool trust_prepare(const Policy *policy, const char *variables, Error *error);

/* The first call reads the lists, which can take longer than all the rest of the start. */
X509_STORE *trust_store(void);
