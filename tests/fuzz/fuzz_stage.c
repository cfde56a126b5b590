/* Any bytes after the version are a damaged manifest or journal, or one that can be read. */
#include "engine/base/digest.h"
#include "engine/base/folder.h"
#include "engine/change/apply/journal.h"
#include "engine/change/codec.h"
#include "engine/change/stage.h"
#include "tests/fuzz/fuzz.h"

#define ID "0123456789abcdef"

static const char *save(Arena *arena, const char *name, size_t zeros, Bytes rest)
{
    AUTO_ERROR Error error = {0};
    AUTO_CODEC Codec codec = {arena};
    codec_memory(&codec, arena_alloc(arena, zeros + 1), zeros);
    codec_version(&codec);
    buf_add(&codec.bytes, rest.data, rest.size);
    const char *path = stage_path(arena, ID, name);
    (void)unlink(path);
    fuzz_require(file_create(path, buf_bytes(&codec.bytes), S_IRWXU, &error));
    return digest_sha256(arena, buf_bytes(&codec.bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    fuzz_require(fuzz_project() && folder_make(stage_path(&arena, ID, ""), &error));
    const char *digest = save(&arena, "manifest", 0, (Bytes){text, size});
    AUTO_ERROR Error damage = {0};
    Impacts impacts;
    fuzz_require(stage_load(ID, digest, &(Changes){.arena = &arena}, &impacts, &damage) ||
                 damage.message);
    (void)save(&arena, "journal", sizeof(JournalState), (Bytes){text, size});
    fuzz_require(journal_load(&(Journal){&arena, ID}, false, &error) || error.message);
    return 0;
}
