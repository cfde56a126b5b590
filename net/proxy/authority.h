/* The certificate authority of one run, with which the proxy ends the agent's TLS. Its keys never
 * leave this process's memory. */
#pragma once

#include "engine/base/error.h"

#include <openssl/ssl.h>

typedef struct {
    EVP_PKEY *key, *server_key;
    X509 *certificate;
    SSL_CTX *context;
} Authority;

/* Writes the certificate to `path`. The Authority must not move afterwards. */
bool authority_make(Authority *authority, const char *path, Error *error);

/* Writes it as a PKCS #12 store, since Java reads no PEM. Any password opens that. */
bool authority_save_for_java(const Authority *authority, const char *path, Error *error);

/* A server's side of TLS, before its handshake. It will show a certificate for the name that the
 * client asks for, or else for `host`, which must outlive the handshake. */
SSL *authority_serve(const Authority *authority, int connection, const char *host);
