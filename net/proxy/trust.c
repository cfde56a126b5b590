#include "net/proxy/trust.h"

#include "engine/base/folder.h"
#include "engine/base/map.h"
#include "engine/base/text.h"

#include <openssl/err.h>
#include <pthread.h>

static X509_STORE *trusted;
static const char *users_variables;

bool trust_prepare(const Policy *policy, const char *variables, Error *error)
{
    users_variables = variables;
    trusted = mem_require(X509_STORE_new());
    X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN);
    VEC_EACH (path, &policy->egress_trust)
        if (!X509_STORE_load_file(trusted, *path))
            return error_set(error,
                             "cannot read a certificate in PEM form from %s; correct `trust` in "
                             "the policy",
                             *path);
    return true;
}

static void read_lists(void)
{
    enum { MANY_AUTHORITIES = 50 };
    AUTO_ARENA Arena arena = {0};
    const char *folder = X509_get_default_cert_dir();
    /* Where the system has each authority under its hash, only the one that is needed is read. */
    if (getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR") ||
        folder_matching(&arena, folder, "*.0").len < MANY_AUTHORITIES ||
        !X509_STORE_load_path(trusted, folder))
        X509_STORE_set_default_paths(trusted);
    Map read = {0};
    Strings names = text_words(&arena, users_variables, " ");
    VEC_EACH (name, &names) {
        const char *path = getenv(*name);
        if (path && !text_equal(path, getenv("SSL_CERT_FILE")) &&
            map_add(&arena, &read, bytes_of(path)))
            X509_STORE_load_file(trusted, path);
    }
    ERR_clear_error();
}

X509_STORE *trust_store(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_lists);
    return trusted;
}
