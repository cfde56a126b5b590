/* Looks at the bytes, then at whatever in them decodes, and so on down. */
#include "engine/base/text.h"
#include "engine/egress/vault/decode.h"
#include "engine/egress/vault/values.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>

enum {
    DEEPEST = 12,
    MOST_UNPACKED = 32 * 1024 * 1024,
    WORK_A_BYTE = 48, /* several times what source code in JSON, or an image in base64, takes */
    WORK_TO_START = 1024 * 1024,
    WORK_TO_UNPACK = 64,
    SHORTEST_STREAM = 10,
};

typedef struct {
    const Vault *vault;
    Arena *arena;
    size_t depth, unpacked;
    size_t work, most_work; /* in bytes read, at any depth */
    Leak leak;              /* its `at` is within the bytes of the function that returns true */
} Search;

static bool look(Search *search, Bytes bytes);

static bool found(Search *search, const char *rule, const char *what, size_t at)
{
    search->leak = (Leak){rule, what, NULL, at};
    return true;
}

static bool found_under(Search *search, const char *encoding, size_t at)
{
    const char *inner = search->leak.under;
    if (!inner || !text_ends(inner, encoding))
        search->leak.under =
            inner ? arena_printf(search->arena, "%s in %s", inner, encoding) : encoding;
    search->leak.at = at;
    return true;
}

/* A key is compared line by line, since it may come quoted, indented or with line numbers. */
static bool is_public_key_block(const Vault *vault, Bytes block)
{
    enum { MOST_QUOTINGS = 4, SHORT_LINE = 16 };
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf plain = {0};
    for (int round = 0; round < MOST_QUOTINGS; round++) {
        decode_escapes(block, '\\', SIZE_MAX, &plain);
        block = arena_bytes(&arena, buf_bytes(&plain));
    }
    size_t known = 0;
    for (size_t at = 0, size; at < block.size; at += size + 1) {
        size = strspn(block.data + at, BASE64_DIGITS);
        if (size >= SHORT_LINE && !values_is_public(vault, (Bytes){block.data + at, size}))
            return false;
        known += size >= SHORT_LINE;
    }
    return known;
}

static bool is_excused(const Vault *vault, Bytes text, const Secret *secret)
{
    /* A server's own signed link names its key's id, and the client only follows it. */
    static const char signed_link[] = "X-Amz-Credential=";
    size_t size = strlen(signed_link);
    if (secret->start >= size && text_starts(secret->kind, "AWS") &&
        memcmp(text.data + secret->start - size, signed_link, size) == 0)
        return true;
    Bytes value = {text.data + secret->start, secret->size};
    VEC_EACH (placeholder, &vault->excused)
        if (memmem(*placeholder, strlen(*placeholder), value.data, value.size))
            return true;
    return text_equal(secret->kind, "private key") ? is_public_key_block(vault, value)
                                                   : values_is_public(vault, value);
}

static bool look_for_values(Search *search, Bytes bytes)
{
    size_t at;
    const char *what = values_find(search->vault, bytes, &at);
    return what && found(search, "secret_value", what, at);
}

static bool look_for_shapes(Search *search, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    SecretList secrets = secrets_find_sure(&scratch, text);
    VEC_EACH (secret, &secrets)
        if (!is_excused(search->vault, text, secret)) {
            const char *article = strchr("AaOnx", secret->kind[0]) ? "an" : "a";
            return found(search, "secret_shape",
                         arena_printf(search->arena, "%s %s", article, secret->kind),
                         secret->start);
        }
    return false;
}

static bool look_in_runs(Search *search, Bytes text, DigitKind kind, const char *encoding)
{
    /* What was encoded may begin at any of the run's first digits. */
    size_t alignments = kind == DIGITS_BASE64 ? 4 : 2;
    DigitRun run = {kind};
    AUTO_BUF Buf decoded = {0};
    bool leaks = false;
    while (!leaks && decode_next_run(text, SHORTEST_VALUE, &run))
        for (size_t skipped = 0; !leaks && skipped < alignments; skipped++) {
            decode_run(&run, skipped, &decoded);
            leaks = look(search, buf_bytes(&decoded));
        }
    buf_free(&run.digits);
    return leaks && found_under(search, encoding, run.start);
}

static bool look_in_escapes(Search *search, Bytes text, char mark, const char *encoding)
{
    AUTO_BUF Buf decoded = {0};
    decode_escapes(text, mark, SIZE_MAX, &decoded);
    if (!look(search, buf_bytes(&decoded)))
        return false;
    search->leak.at = decode_escapes(text, mark, search->leak.at, &decoded);
    /* Around another encoding, the escapes may have been anywhere else in the text. */
    return search->leak.under || found_under(search, encoding, search->leak.at);
}

/* Undoing escapes leaves runs of digits whole, so those are read once, when no escape is left. */
static bool look_in_text(Search *search, Bytes text)
{
    if (!search->vault->only_values && look_for_shapes(search, text))
        return true;
    if (decode_has_escape(text, '\\'))
        return look_in_escapes(search, text, '\\', "JSON escapes");
    if (decode_has_escape(text, '%'))
        return look_in_escapes(search, text, '%', "URL encoding");
    return look_in_runs(search, text, DIGITS_HEX, "hex") ||
           look_in_runs(search, text, DIGITS_BASE64, "base64");
}

/* Where the printable text that starts at `at` ends. */
static size_t text_end(Bytes bytes, size_t at)
{
    while (at < bytes.size) {
        unsigned char byte = (unsigned char)bytes.data[at];
        int32_t character = -1;
        if ((byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t') {
            at++;
            continue;
        }
        bool leads = byte >= 0xc2 && at + 1 < bytes.size && (bytes.data[at + 1] & 0xc0) == 0x80;
        size_t size = leads ? text_next((Bytes){bytes.data + at, bytes.size - at}, &character) : 0;
        if (character < 0)
            break;
        at += size;
    }
    return at;
}

/* Most of what is decoded was never encoded, and is noise with no stretch of text to follow. */
static bool look_in_stretches(Search *search, Bytes bytes)
{
    for (size_t at = 0, end; at + SHORTEST_VALUE <= bytes.size; at = end + 1) {
        end = text_end(bytes, at);
        if (end - at >= SHORTEST_VALUE &&
            look_in_text(search, (Bytes){bytes.data + at, end - at})) {
            search->leak.at += at;
            return true;
        }
    }
    return false;
}

/* The byte order is not known, so an end with no NUL beside it may be half of another character.
 * Left on, that would join a shape's word and hide it. */
static bool look_in_wide_stretch(Search *search, Bytes bytes, size_t at, Bytes narrow)
{
    size_t after = at + 2 * narrow.size - 1;
    bool doubts_first = at && bytes.data[at - 1];
    bool doubts_last = after < bytes.size && bytes.data[after];
    if (look(search, narrow) ||
        (doubts_last && look(search, (Bytes){narrow.data, narrow.size - 1})))
        return found_under(search, "UTF-16", at + 2 * search->leak.at);
    return doubts_first && look(search, (Bytes){narrow.data + 1, narrow.size - 1}) &&
           found_under(search, "UTF-16", at + 2 * (search->leak.at + 1));
}

/* As PowerShell saves a file, and as programs for Windows hold their strings. */
static bool look_in_wide_text(Search *search, Bytes bytes)
{
    AUTO_BUF Buf narrow = {0};
    for (size_t at = 0; decode_next_wide(bytes, SHORTEST_VALUE, &at, &narrow);
         at += 2 * narrow.size - 1)
        if (look_in_wide_stretch(search, bytes, at, buf_bytes(&narrow)))
            return true;
    return false;
}

static bool look_in_stream(Search *search, Bytes bytes, size_t at, Packing packing)
{
    AUTO_BUF Buf unpacked = {0};
    Bytes stream = {bytes.data + at, bytes.size - at};
    search->work += WORK_TO_UNPACK;
    Unpacked outcome = decode_packed(stream, packing, MOST_UNPACKED - search->unpacked, &unpacked);
    search->work += outcome.read;
    if (unpacked.size > MOST_UNPACKED - search->unpacked)
        return found(search, "unscannable", "compressed data that unpacks to more than 32 MB", at);
    search->unpacked += unpacked.size;
    search->most_work += unpacked.size * WORK_A_BYTE;
    /* Almost anything begins as bare deflate, and yields repeats that decode again without end. */
    bool is_chance = packing == PACKED_RAW && !outcome.whole;
    Bytes inner = buf_bytes(&unpacked);
    return (is_chance ? look_for_values(search, inner) || look_for_shapes(search, inner)
                      : look(search, inner)) &&
           found_under(search, packing == PACKED_GZIP ? "gzip" : "deflate", at);
}

/* Where the data of the deflated zip member whose header is at `at` starts; 0 if it is none. */
static size_t zip_data(Bytes bytes, size_t at)
{
    enum { METHOD = 8, DEFLATED = 8, NAME_SIZE = 26, EXTRA_SIZE = 28, HEADER_SIZE = 30 };
    const unsigned char *header = (const unsigned char *)bytes.data + at;
    if (bytes.size - at < HEADER_SIZE || header[METHOD] != DEFLATED)
        return 0;
    at += HEADER_SIZE + header[NAME_SIZE] + header[EXTRA_SIZE] +
          256 * (size_t)(header[NAME_SIZE + 1] + header[EXTRA_SIZE + 1]);
    return at < bytes.size ? at : 0;
}

static bool find_mark(Bytes bytes, const char *mark, size_t *at)
{
    const char *place = memmem(bytes.data + *at, bytes.size - *at, mark, strlen(mark));
    *at = place ? (size_t)(place - bytes.data) : bytes.size;
    return place;
}

/* gzip and zip mark themselves, wherever they are. Deflate does not, and is tried at the start. */
static bool look_in_streams(Search *search, Bytes bytes)
{
    if (bytes.size < SHORTEST_STREAM)
        return false;
    for (size_t at = 0; find_mark(bytes, "\x1f\x8b\x08", &at); at++)
        if (look_in_stream(search, bytes, at, PACKED_GZIP))
            return true;
    for (size_t at = 0, data; find_mark(bytes, "PK\x03\x04", &at); at++)
        if ((data = zip_data(bytes, at)) && look_in_stream(search, bytes, data, PACKED_ZIP))
            return true;
    const unsigned char *start = (const unsigned char *)bytes.data;
    bool zlib = (start[0] & 0x8f) == 8 && (start[0] << 8 | start[1]) % 31 == 0;
    return (zlib && look_in_stream(search, bytes, 0, PACKED_ZLIB)) ||
           look_in_stream(search, bytes, 0, PACKED_RAW);
}

static bool look(Search *search, Bytes bytes)
{
    search->work += bytes.size;
    if (search->work > search->most_work)
        return found(search, "unscannable", "more encoded data than can be searched", 0);
    if (bytes.size < SHORTEST_VALUE)
        return false;
    if (search->depth > DEEPEST)
        return found(search, "unscannable", "more than 12 encodings, one inside another", 0);
    if (look_for_values(search, bytes))
        return true;
    search->depth++;
    bool leaks = look_in_stretches(search, bytes) || look_in_wide_text(search, bytes) ||
                 look_in_streams(search, bytes);
    search->depth--;
    return leaks;
}

Leak vault_search(const Vault *vault, Arena *arena, Bytes bytes)
{
    if (vault->gap)
        return (Leak){"unscannable", arena_strdup(arena, vault->gap)};
    Search search = {vault, arena, .most_work = WORK_TO_START + bytes.size * WORK_A_BYTE};
    look(&search, bytes);
    return search.leak;
}
