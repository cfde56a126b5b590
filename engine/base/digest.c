#include "engine/base/digest.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

static char *hex(Arena *arena, const unsigned char *bytes, size_t size)
{
    return sodium_bin2hex(arena_alloc(arena, size * 2 + 1), size * 2 + 1, bytes, size);
}

char *digest_sha256(Arena *arena, Bytes bytes)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)bytes.data, bytes.size);
    return hex(arena, hash, sizeof hash);
}

/* Each piece that is not all zeros counts with its offset, and then the size does. */
char *digest_file(Arena *arena, int fd)
{
    enum { PIECE = 32768 };
    unsigned char piece[PIECE], hash[crypto_generichash_BYTES];
    crypto_generichash_state state;
    off_t end = lseek(fd, 0, SEEK_END);
    if (end < 0 || sodium_init() < 0 || crypto_generichash_init(&state, NULL, 0, sizeof hash) < 0)
        return NULL;
    for (off_t at = 0; at < end; at += PIECE) {
        ssize_t size = pread(fd, piece, PIECE, at);
        if (size < 0)
            return NULL;
        if (size && (piece[0] || memcmp(piece, piece + 1, (size_t)size - 1) != 0)) {
            crypto_generichash_update(&state, (const unsigned char *)&at, sizeof at);
            crypto_generichash_update(&state, piece, (size_t)size);
            continue;
        }
        off_t data = lseek(fd, at + PIECE, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        at = data < 0 ? at : data / PIECE * PIECE - PIECE;
    }
    crypto_generichash_update(&state, (const unsigned char *)&end, sizeof end);
    crypto_generichash_final(&state, hash, sizeof hash);
    return hex(arena, hash, sizeof hash);
}

char *digest_random_id(Arena *arena)
{
    unsigned char id[8];
    randombytes_buf(id, sizeof id);
    return hex(arena, id, sizeof id);
}
