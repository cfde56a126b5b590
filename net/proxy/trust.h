/* The authorities by which real servers are verified: one store for all connections. */
#pragma once

#include "engine/policy/policy.h"

#include <openssl/ssl.h>

/* Reads the policy's `trust` files. */
bool trust_open(const Policy *policy, Error *error);

/* Makes the context verify by those, and by the system's or the user's SSL_CERT_FILE. */
bool trust_apply(SSL_CTX *context);
