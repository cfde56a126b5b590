#include "net/proxy/authority.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/policy/host.h"

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/x509v3.h>

enum { DAY_S = 24 * 60 * 60, VALID_DAYS = 365, SERIAL_BITS = 120 };

typedef struct {
    int id;
    const char *value;
} Extension;

static bool add_extensions(X509 *certificate, X509 *issuer, const Extension *rows)
{
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    bool added = true;
    for (; added && rows->value; rows++) {
        X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, rows->id, rows->value);
        added = extension && X509_add_ext(certificate, extension, -1);
        X509_EXTENSION_free(extension);
    }
    return added;
}

/* The first certificate, the authority's own, signs itself. */
static X509 *issue(const Authority *authority, const char *name, EVP_PKEY *key,
                   const Extension *extensions)
{
    X509 *made = mem_require(X509_new());
    X509 *issuer = authority->certificate ? authority->certificate : made;
    BIGNUM *serial = mem_require(BN_new());
    bool numbered = BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                    BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(made));
    BN_free(serial);
    if (numbered && X509_set_version(made, X509_VERSION_3) &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "O", MBSTRING_ASC,
                                   (const unsigned char *)name, -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(issuer)) &&
        X509_gmtime_adj(X509_getm_notBefore(made), -DAY_S) &&
        X509_gmtime_adj(X509_getm_notAfter(made), (long)VALID_DAYS * DAY_S) &&
        X509_set_pubkey(made, key) && add_extensions(made, issuer, extensions) &&
        X509_sign(made, authority->key, EVP_sha256()))
        return made;
    X509_free(made);
    return NULL;
}

/* A refused host gets a certificate too, so that its client can read the refusal. */
static int show_certificate(SSL *tls, void *context)
{
    const Authority *authority = context;
    AUTO_ARENA Arena arena = {0};
    const char *asked = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name);
    Host host;
    if (!host_read(&arena, asked ? asked : SSL_get_app_data(tls), &host))
        return 0;
    const char *name =
        arena_printf(&arena, "%s:%s", host_is_address(host.name) ? "IP" : "DNS", host.name);
    const Extension extensions[] = {{NID_subject_alt_name, name},
                                    {NID_ext_key_usage, "serverAuth"},
                                    {NID_authority_key_identifier, "keyid"},
                                    {0}};
    X509 *certificate = issue(authority, "CageCheck proxy", authority->server_key, extensions);
    int shown = certificate && SSL_use_certificate(tls, certificate) == 1 &&
                SSL_use_PrivateKey(tls, authority->server_key) == 1;
    X509_free(certificate);
    return shown;
}

static int choose_protocol(SSL *tls, const unsigned char **chosen, unsigned char *size,
                           const unsigned char *offered, unsigned offered_size, void *context)
{
    (void)tls, (void)context;
    static const unsigned char ours[] = "\x08http/1.1";
    int outcome = SSL_select_next_proto((unsigned char **)chosen, size, ours, sizeof ours - 1,
                                        offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

static bool save(X509 *certificate, const char *path, Error *error)
{
    BIO *memory = mem_require(BIO_new(BIO_s_mem()));
    char *text = NULL;
    long size = PEM_write_bio_X509(memory, certificate) ? BIO_get_mem_data(memory, &text) : 0;
    bool saved = file_create(path, (Bytes){mem_require(text), (size_t)size}, 0444, error);
    BIO_free(memory);
    return saved;
}

bool authority_make(Authority *authority, const char *path, Error *error)
{
    static const Extension extensions[] = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                           {NID_key_usage, "critical,keyCertSign"},
                                           {NID_subject_key_identifier, "hash"},
                                           {0}};
    AUTO_ARENA Arena arena = {0};
    const char *name = arena_printf(&arena, "CageCheck run %s", digest_random_id(&arena));
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    *authority = (Authority){EVP_EC_gen("P-256"), EVP_EC_gen("P-256"), .context = context};
    if (authority->key && authority->server_key)
        authority->certificate = issue(authority, name, authority->key, extensions);
    if (!authority->certificate || !context)
        return error_set(error, "OpenSSL cannot make a certificate authority (%s)",
                         ERR_error_string(ERR_get_error(), NULL));
    /* No session is resumed, so the name of each connection is the one in its own handshake. */
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    /* This hop never leaves the machine, so the cheapest curves and cipher serve. */
    SSL_CTX_set1_groups_list(context, "X25519:P-256");
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:"
                                      "TLS_CHACHA20_POLY1305_SHA256");
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_cert_cb(context, show_certificate, authority);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    return save(authority->certificate, path, error);
}

bool authority_save_for_java(const Authority *authority, const char *path, Error *error)
{
    static const char trusted_for[] = "2.16.840.1.113894.746875.1.1";
    STACK_OF(PKCS12_SAFEBAG) *bags = NULL;
    STACK_OF(PKCS7) *safes = NULL;
    PKCS12_SAFEBAG *bag = mem_require(PKCS12_add_cert(&bags, authority->certificate));
    bool is_packed = PKCS12_add1_attr_by_txt(bag, trusted_for, V_ASN1_OBJECT,
                                             (void *)OBJ_nid2obj(NID_anyExtendedKeyUsage), -1) &&
                     PKCS12_add_safe(&safes, bags, -1, 0, NULL);
    PKCS12 *store = mem_require(is_packed ? PKCS12_add_safes(safes, 0) : NULL);
    unsigned char *bytes = NULL;
    int size = i2d_PKCS12(store, &bytes);
    bool saved = file_create(path, (Bytes){mem_require(bytes), (size_t)size}, 0444, error);
    OPENSSL_free(bytes);
    PKCS12_free(store);
    sk_PKCS7_pop_free(safes, PKCS7_free);
    sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
    return saved;
}

SSL *authority_serve(const Authority *authority, int connection, const char *host)
{
    SSL *tls = mem_require(SSL_new(authority->context));
    SSL_set_fd(tls, connection);
    SSL_set_app_data(tls, host);
    SSL_set_accept_state(tls);
    return tls;
}
