#include "engine/git/signature.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <errno.h>
#include <sodium.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNATURE_END "-----END SSH SIGNATURE-----\n"
#define WORDS(...) ((const char *const[]){"ssh-keygen", "-Y", __VA_ARGS__, NULL})

enum { LARGEST = 64 * 1024, SECONDS = 30, MOST_AT_ONCE = 4000 };

/* As PROTOCOL.sshsig in OpenSSH has it. */
typedef struct {
    Bytes key, key_type, public;
    Bytes namespace, reserved, hash;
    Bytes type, signature;
} Parts;

/* Once one is cut short, so are all that follow: their data is NULL. */
static Bytes take_string(Bytes *rest)
{
    uint32_t size = 0;
    if (rest->size >= sizeof size)
        memcpy(&size, rest->data, sizeof size);
    size = be32toh(size);
    if (rest->size < sizeof size || size > rest->size - sizeof size)
        return *rest = (Bytes){0};
    Bytes string = {rest->data + sizeof size, size};
    *rest = line_skip(*rest, sizeof size + size);
    return string;
}

static void add_string(Buf *out, Bytes string)
{
    uint32_t size = htobe32((uint32_t)string.size);
    buf_add(out, &size, sizeof size);
    buf_add(out, string.data, string.size);
}

static bool take_apart(Arena *arena, const char *signature, Parts *parts)
{
    static const char magic[] = {'S', 'S', 'H', 'S', 'I', 'G', 0, 0, 0, 1};
    Bytes armour = bytes_of(signature);
    if (!line_take(&armour, SIGNATURE_START) || !line_ends(armour, SIGNATURE_END))
        return false;
    char *blob = arena_alloc(arena, armour.size);
    size_t size;
    if (sodium_base642bin((unsigned char *)blob, armour.size, armour.data,
                          armour.size - strlen(SIGNATURE_END), "\n", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) ||
        size < sizeof magic || memcmp(blob, magic, sizeof magic) != 0)
        return false;
    Bytes rest = {blob + sizeof magic, size - sizeof magic};
    Bytes key = parts->key = take_string(&rest);
    parts->namespace = take_string(&rest);
    parts->reserved = take_string(&rest);
    parts->hash = take_string(&rest);
    Bytes made = take_string(&rest);
    parts->key_type = take_string(&key);
    parts->public = take_string(&key);
    parts->type = take_string(&made);
    parts->signature = take_string(&made);
    return parts->key_type.data && parts->signature.data && !rest.size;
}

const char *signature_key(Arena *arena, const char *signature)
{
    Parts parts;
    if (!take_apart(arena, signature, &parts))
        return NULL;
    size_t size = sodium_base64_encoded_len(parts.key.size, sodium_base64_VARIANT_ORIGINAL);
    return arena_printf(arena, "%.*s %s", (int)parts.key_type.size, parts.key_type.data,
                        sodium_bin2base64(arena_alloc(arena, size), size,
                                          (const unsigned char *)parts.key.data, parts.key.size,
                                          sodium_base64_VARIANT_ORIGINAL));
}

/* The usual kind is checked here, since a process for each would take a hundred times as long. */
static bool is_usual(const Parts *parts)
{
    return line_is(parts->key_type, "ssh-ed25519") && line_is(parts->type, "ssh-ed25519") &&
           line_is(parts->hash, "sha512") && line_is(parts->namespace, SIGNATURE_NAMESPACE) &&
           !parts->reserved.size && parts->public.size == crypto_sign_PUBLICKEYBYTES &&
           parts->signature.size == crypto_sign_BYTES;
}

static bool usual_is_right(const Parts *parts, Bytes text)
{
    unsigned char hash[crypto_hash_sha512_BYTES];
    crypto_hash_sha512(hash, (const unsigned char *)text.data, text.size);
    AUTO_BUF Buf message = {0};
    buf_add_text(&message, "SSHSIG");
    add_string(&message, parts->namespace);
    add_string(&message, parts->reserved);
    add_string(&message, parts->hash);
    add_string(&message, (Bytes){(const char *)hash, sizeof hash});
    return crypto_sign_verify_detached((const unsigned char *)parts->signature.data,
                                       (const unsigned char *)message.data, message.size,
                                       (const unsigned char *)parts->public.data) == 0;
}

#define SIGNATURE_FILE "/proc/self/fd/3"
#define SIGNERS_FILE "/proc/self/fd/4"

/* Its exit status, or -1. */
static int ask(const Signers *signers, const char *const *words, Bytes text, const char *signature,
               Buf *out)
{
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf said = {0};
    AUTO_CLOSE int made = fd_in_memory(bytes_of(signature));
    AUTO_CLOSE int allowed = fd_in_memory(signers->allowed);
    ProcessTalk talk = {text, LARGEST, SECONDS, out, &said};
    Launch launch = {words, LAUNCH_FDS(0, 1, 2, made, allowed), .apart = true};
    return made >= 0 && allowed >= 0 && process_ask(launch, &talk, &error) && WIFEXITED(talk.status)
               ? WEXITSTATUS(talk.status)
               : -1;
}

/* Who may use the key of a signature that is right: "" for nobody, NULL if that is not known. Only
 * `verify` heeds a signer's namespaces. */
static const char *find_name(const Signers *signers, Bytes text, const char *signature)
{
    AUTO_BUF Buf names = {0}, unused = {0};
    int status = ask(signers, WORDS("find-principals", "-s", SIGNATURE_FILE, "-f", SIGNERS_FILE),
                     bytes_of(""), signature, &names);
    const char *name =
        arena_copy(signers->arena, buf_text(&names), strcspn(buf_text(&names), "\n"));
    if (status == 0)
        status = ask(signers,
                     WORDS("verify", "-n", SIGNATURE_NAMESPACE, "-s", SIGNATURE_FILE, "-f",
                           SIGNERS_FILE, "-I", name),
                     text, signature, &unused);
    return status < 0 ? NULL : status ? "" : name;
}

SignatureState signature_check(Signers *signers, Bytes text, const char *signature,
                               const char **name)
{
    AUTO_BUF Buf unused = {0};
    Parts parts;
    if (!take_apart(signers->arena, signature, &parts))
        return SIGNATURE_WRONG;
    int status =
        is_usual(&parts)
            ? !usual_is_right(&parts, text)
            : ask(signers,
                  WORDS("check-novalidate", "-n", SIGNATURE_NAMESPACE, "-s", SIGNATURE_FILE), text,
                  signature, &unused);
    if (status)
        return status < 0 ? SIGNATURE_UNCHECKED : SIGNATURE_WRONG;
    void **known = map_put(signers->arena, &signers->names, parts.key);
    if (!*known)
        *known = (void *)find_name(signers, text, signature);
    *name = *known;
    return !*name ? SIGNATURE_UNCHECKED : **name ? SIGNATURE_TRUSTED : SIGNATURE_UNTRUSTED;
}

/* With the texts as files, one passphrase serves them all. */
static bool sign_in(Arena *arena, const char *folder, const char *key, Strings texts,
                    Strings *files, Strings *signatures, Error *error)
{
    Strings words = {0};
    if (text_starts(key, "key::") || (text_starts(key, "ssh-") && strchr(key, ' '))) {
        VEC_PUSH(arena, files, path_join(arena, folder, "key.pub"));
        if (!file_create(files->items[0], bytes_of(key + (*key == 'k' ? strlen("key::") : 0)), 0600,
                         error))
            return false;
        key = files->items[0];
    } else if (access(key, R_OK) != 0) {
        return error_set(error, "cannot read the SSH key %s: %m", key);
    }
    strings_add_words(arena, &words, WORDS("sign", "-q", "-n", SIGNATURE_NAMESPACE, "-f", key));
    size_t first = words.len;
    for (size_t at = 0; at < texts.len; at++) {
        strings_printf(arena, &words, "%s/%zu", folder, at);
        VEC_PUSH(arena, files, words.items[first + at]);
        strings_printf(arena, files, "%s/%zu.sig", folder, at);
        if (!file_create(words.items[first + at], bytes_of(texts.items[at]), 0600, error))
            return false;
    }
    VEC_PUSH(arena, &words, NULL);
    AUTO_BUF Buf out = {0}, said = {0};
    ProcessTalk talk = {bytes_of(""), LARGEST, 0, &out, &said};
    if (!process_ask((Launch){words.items}, &talk, error))
        return errno == ENOENT ? error_set(error, "ssh-keygen is missing; install OpenSSH's client")
                               : false;
    if (talk.status)
        return error_set(error, "ssh-keygen did not sign with %s: %s", key,
                         text_trim(arena, buf_text(&said)));
    for (size_t at = 0; at < texts.len; at++) {
        AUTO_BUF Buf made = {0};
        if (!file_read(arena_printf(arena, "%s/%zu.sig", folder, at), LARGEST, &made, error))
            return false;
        VEC_PUSH(arena, signatures, arena_strdup(arena, buf_text(&made)));
    }
    return true;
}

bool signature_make(Arena *arena, const char *key, const Strings *texts, Strings *signatures,
                    Error *error)
{
    const char *given = getenv("TMPDIR");
    char *folder = path_join(arena, given && *given == '/' ? given : "/tmp", "cagecheck-XXXXXX");
    if (!mkdtemp(folder))
        return error_set(error, "cannot make a temporary folder: %m");
    bool ok = true;
    for (size_t done = 0; ok && done < texts->len; done += MOST_AT_ONCE) {
        Strings files = {0}, some = {texts->items + done, MIN(texts->len - done, MOST_AT_ONCE)};
        ok = sign_in(arena, folder, key, some, &files, signatures, error);
        VEC_EACH (file, &files)
            unlink(*file);
    }
    rmdir(folder);
    return ok;
}
