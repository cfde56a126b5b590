#include "engine/git/signature.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <endian.h>
#include <sodium.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS(...) ((const char *const[]){"ssh-keygen", "-Y", __VA_ARGS__, NULL})
#define FIRST_FILE "/proc/self/fd/3"
#define SECOND_FILE "/proc/self/fd/4"

enum { LARGEST = 64 * 1024, SECONDS = 30 };

/* As SSH writes one, after its length. Its data is NULL if it is cut short. */
static Bytes first_string(Bytes bytes)
{
    uint32_t size = 0;
    if (bytes.size < sizeof size)
        return (Bytes){0};
    memcpy(&size, bytes.data, sizeof size);
    size = be32toh(size);
    return size <= bytes.size - sizeof size ? (Bytes){bytes.data + sizeof size, size} : (Bytes){0};
}

/* By PROTOCOL.sshsig, the key follows the word SSHSIG and a version, and starts with its type. */
const char *signature_key(Arena *arena, const char *signature)
{
    enum { HEADER = 10, BASE64 = sodium_base64_VARIANT_ORIGINAL };
    Bytes armour = bytes_of(signature);
    unsigned char *blob = arena_alloc(arena, armour.size);
    size_t size = 0;
    if (!line_take(&armour, "-----BEGIN SSH SIGNATURE-----\n") ||
        sodium_base642bin(blob, armour.size, armour.data, strcspn(armour.data, "-"), "\n", &size,
                          NULL, BASE64) ||
        size < HEADER)
        return NULL;
    Bytes key = first_string((Bytes){(char *)blob + HEADER, size - HEADER});
    Bytes type = first_string(key);
    size = sodium_base64_encoded_len(key.size, BASE64);
    return type.data
               ? arena_printf(arena, "%.*s %s", (int)type.size, type.data,
                              sodium_bin2base64(arena_alloc(arena, size), size,
                                                (const unsigned char *)key.data, key.size, BASE64))
               : NULL;
}

/* Its exit status, or -1. */
static int ask(const Signers *signers, const char *const *words, const char *text,
               const char *signature, Buf *out)
{
    AUTO_ERROR Error error = {0};
    AUTO_CLOSE int made = fd_in_memory(bytes_of(signature));
    AUTO_CLOSE int allowed = fd_in_memory(signers->allowed);
    ProcessTalk talk = {bytes_of(text), LARGEST, SECONDS, out};
    Launch launch = {words, LAUNCH_FDS(0, 1, 2, made, allowed), .apart = true};
    return made >= 0 && allowed >= 0 && process_ask(launch, &talk, &error) && WIFEXITED(talk.status)
               ? WEXITSTATUS(talk.status)
               : -1;
}

/* The first name on the first line that has its key. It only saves asking, and proves nothing. */
static const char *likely_signer(const Signers *signers, const char *signature)
{
    const char *key = signature_key(signers->arena, signature);
    for (Bytes rest = signers->allowed, line; key && line_next(&rest, &line);)
        if (line_has(line, key) && !line_starts(line, "#"))
            return arena_text(signers->arena, line_take_until(&line, ", \t"));
    return NULL;
}

static bool is_by(const Signers *signers, const char *name, const char *text, const char *signature)
{
    AUTO_BUF Buf unused = {0};
    return name && ask(signers,
                       WORDS("verify", "-n", SIGNATURE_NAMESPACE, "-s", FIRST_FILE, "-f",
                             SECOND_FILE, "-I", name),
                       text, signature, &unused) == 0;
}

static Signed check(const Signers *signers, const char *text, const char *signature)
{
    AUTO_BUF Buf names = {0}, unused = {0};
    const char *name = likely_signer(signers, signature);
    if (is_by(signers, name, text, signature))
        return (Signed){SIGNATURE_TRUSTED, name};
    int status = ask(signers, WORDS("find-principals", "-s", FIRST_FILE, "-f", SECOND_FILE), "",
                     signature, &names);
    name = text_until(signers->arena, buf_text(&names), "\n");
    if (status == 0 && is_by(signers, name, text, signature))
        return (Signed){SIGNATURE_TRUSTED, name};
    status = ask(signers, WORDS("check-novalidate", "-n", SIGNATURE_NAMESPACE, "-s", FIRST_FILE),
                 text, signature, &unused);
    return (Signed){status < 0 ? SIGNATURE_UNCHECKED
                    : status   ? SIGNATURE_WRONG
                               : SIGNATURE_UNTRUSTED};
}

Signed signature_check(Signers *signers, const char *text, const char *signature)
{
    Arena *arena = signers->arena;
    Bytes both = bytes_of(arena_printf(arena, "%zu %s%s", strlen(text), text, signature));
    Signed **known = (Signed **)map_put(arena, &signers->checked, both);
    if (!*known)
        *known = ARENA_COPY(arena, (Signed[]){check(signers, text, signature)});
    return **known;
}

const char *signature_make(Arena *arena, const char *key, const char *text, Error *error)
{
    Bytes spelled = bytes_of(key);
    bool is_file = !line_take(&spelled, "key::") && !(text_starts(key, "ssh-") && strchr(key, ' '));
    if (is_file && access(key, R_OK) != 0) {
        error_set(error, "cannot read the SSH key %s: %m", key);
        return NULL;
    }
    /* Its standard input is the text, so on a desktop it would not ask on the terminal. */
    Strings environment = {0};
    if (isatty(STDIN_FILENO))
        VEC_PUSH(arena, &environment, "SSH_ASKPASS_REQUIRE=never");
    for (char **variable = environ; *variable; variable++)
        process_set_variable(arena, &environment, *variable);
    VEC_PUSH(arena, &environment, NULL);
    AUTO_CLOSE int public = fd_in_memory(spelled);
    AUTO_BUF Buf out = {0}, said = {0};
    ProcessTalk talk = {bytes_of(text), LARGEST, 0, &out, &said};
    Launch launch = {
        WORDS("sign", "-q", "-n", SIGNATURE_NAMESPACE, "-f", is_file ? key : FIRST_FILE),
        environment.items, LAUNCH_FDS(0, 1, 2, public)};
    if (!process_ask(launch, &talk, error))
        error_set(error, "%s; it comes with OpenSSH's client", error->message);
    else if (talk.status || !signature_key(arena, buf_text(&out)))
        error_set(error, "ssh-keygen did not sign with %s: %s", is_file ? key : "user.signingkey",
                  is_file ? text_trim(arena, buf_text(&said)) : "ssh-agent does not hold that key");
    else
        return arena_strdup(arena, buf_text(&out));
    return NULL;
}
