#include "net/proxy/trust.h"

#include <openssl/err.h>
#include <pthread.h>

static X509_STORE *store;

bool trust_open(const Policy *policy, Error *error)
{
    store = mem_require(X509_STORE_new());
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    VEC_EACH (path, &policy->egress_trust)
        if (!X509_STORE_load_file(store, *path))
            return error_set(error,
                             "cannot read a certificate in PEM form from %s; correct `trust` in "
                             "the policy",
                             *path);
    return true;
}

static void add_system_authorities(void)
{
    X509_STORE_set_default_paths(store);
    ERR_clear_error();
}

/* Reading the system's list takes longer than all the rest of the start, so it waits until now. */
bool trust_apply(SSL_CTX *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_system_authorities);
    return SSL_CTX_set1_verify_cert_store(context, store) == 1;
}
