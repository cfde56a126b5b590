#include "engine/check/cage/precompile.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The text travels in one environment variable, and the kernel takes 128 KiB for one. */
enum { LARGEST = 120 * 1024, NAME_DIGITS = 16 };

#define LOADER                                                                                     \
    "exec(__import__('marshal').loads(bytes.fromhex("                                              \
    "__import__('posix').environ[b'CAGECHECK_%s_CODE'].decode())))"

/* It prints the whole variable, so that a check copies the text as few times as it can. */
static const char compiler[] = "import marshal, sys\n"
                               "code = compile(sys.argv[1], '<string>', 'exec')\n"
                               "sys.stdout.write(sys.argv[2] + marshal.dumps(code).hex())\n";

/* Against accidents only: no cage can write where the files are kept. */
static uint64_t checksum(Bytes bytes)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t sum;
    crypto_shorthash((unsigned char *)&sum, (const unsigned char *)bytes.data, bytes.size, key);
    return sum;
}

/* A kept file is this line and then the text. It binds the text to the source and to the program
 * that compiled it, so one that is stale or damaged is made again. */
static const char *seal(Arena *arena, const struct stat *binary, const char *source, Bytes text)
{
    const uint64_t facts[] = {binary->st_dev,
                              binary->st_ino,
                              (uint64_t)binary->st_size,
                              (uint64_t)binary->st_ctim.tv_sec,
                              (uint64_t)binary->st_ctim.tv_nsec,
                              checksum(bytes_of(compiler)),
                              checksum(bytes_of(source)),
                              checksum(text)};
    return arena_printf(arena, "# %016" PRIx64 "\n",
                        checksum((Bytes){(const char *)facts, sizeof facts}));
}

static const char *read_kept(Arena *arena, const char *path, const struct stat *binary,
                             const char *source)
{
    AUTO_BUF Buf kept = {0};
    AUTO_ERROR Error absent = {0};
    const char *end =
        file_read(path, LARGEST, &kept, &absent) ? strchr(buf_text(&kept), '\n') : NULL;
    if (!end || !text_starts(kept.data, seal(arena, binary, source, bytes_of(end + 1))))
        return NULL;
    return arena_strdup(arena, end + 1);
}

/* Outside any cage, and without site packages, so no checked code has a hand in it. */
static const char *make_and_keep(Arena *arena, const Interpreter *python, const char *path,
                                 const struct stat *binary, const char *name, const char *source)
{
    const char *start = arena_printf(arena, "CAGECHECK_%s_CODE=", name);
    const char *argv[] = {python->binary, "-I", "-S", "-B", "-c", compiler, source, start, NULL};
    AUTO_BUF Buf text = {0};
    AUTO_ERROR Error failure = {0};
    int status = 0;
    if (access(path_folder(arena, path), W_OK) < 0 ||
        !process_run(argv, &text, LARGEST, &status, &failure) || status != 0 ||
        !text_starts(buf_text(&text), start) ||
        !text_is_made_of(text.data + strlen(start), "0123456789abcdef"))
        return NULL;
    const char *kept =
        arena_printf(arena, "%s%s", seal(arena, binary, source, buf_bytes(&text)), text.data);
    (void)file_save(path, bytes_of(kept), 0600, true, &failure);
    return arena_strdup(arena, text.data);
}

void precompile(Arena *arena, const Interpreter *python, const Places *places, const char *name,
                const char *source, Strings *environment)
{
    const char *path = arena_printf(arena, "%s/compiled-%s-%.*s", places->data, name, NAME_DIGITS,
                                    digest_sha256(arena, bytes_of(python->binary)));
    struct stat binary;
    bool is_there = stat(python->binary, &binary) == 0;
    const char *code = is_there ? read_kept(arena, path, &binary, source) : NULL;
    if (is_there && !code && !python->chosen_by_project)
        code = make_and_keep(arena, python, path, &binary, name, source);
    if (code)
        VEC_PUSH(arena, environment, code);
    strings_printf(arena, environment, "CAGECHECK_%s=%s", name,
                   code ? arena_printf(arena, LOADER, name) : source);
}
