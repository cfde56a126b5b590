#include "engine/check/cage/precompile.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/stamp.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST = 1024 * 1024, NAME_DIGITS = 16 };

static const char compiler[] =
    "import marshal, sys\n"
    "sys.stdout.buffer.write(marshal.dumps(compile(sys.argv[1], '<string>', 'exec')))\n";

/* Against accidents only: no cage can write where the files are kept. */
static uint64_t checksum(const void *data, size_t size)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t sum;
    crypto_shorthash((unsigned char *)&sum, data, size, key);
    return sum;
}

/* A kept file is the code and then this. It binds the code to the source and to the program that
 * compiled it, so one that is stale or damaged is made again. */
typedef struct {
    FileStamp binary;
    uint64_t source, code;
} Seal;

static bool read_kept(const char *path, Seal seal, Buf *code)
{
    AUTO_ERROR Error absent = {0};
    if (!file_read(path, LARGEST, code, &absent) || code->size <= sizeof seal)
        return false;
    size_t size = code->size - sizeof seal;
    seal.code = checksum(code->data, size);
    return memcmp(code->data + size, &seal, sizeof seal) == 0;
}

/* Outside any cage, and without site packages, so no checked code has a hand in it. */
static bool make_and_keep(const char *binary, const char *source, const char *path, Seal seal,
                          Buf *code)
{
    const char *argv[] = {binary, "-I", "-S", "-B", "-c", compiler, source, NULL};
    AUTO_ERROR Error failure = {0};
    int status = 0;
    buf_resize(code, 0);
    if (!process_run(argv, code, LARGEST, &status, &failure) || status != 0 || !code->size)
        return false;
    seal.code = checksum(code->data, code->size);
    buf_add(code, &seal, sizeof seal);
    (void)file_save(path, buf_bytes(code), 0600, true, &failure);
    return true;
}

Bytes precompile(Arena *arena, const Interpreter *python, const Places *places, const char *name,
                 const char *source)
{
    const char *path = arena_printf(arena, "%s/compiled-%s-%.*s", places->data, name, NAME_DIGITS,
                                    digest_sha256(arena, bytes_of(python->binary)));
    Seal seal = {stamp_take(python->binary), checksum(source, strlen(source))};
    AUTO_BUF Buf code = {0};
    if (read_kept(path, seal, &code) ||
        (!python->chosen_by_project && access(places->data, W_OK) == 0 &&
         make_and_keep(python->binary, source, path, seal, &code)))
        return arena_bytes(arena, (Bytes){code.data, code.size - sizeof seal});
    return bytes_of(arena_printf(arena, "#\n%s", source));
}
