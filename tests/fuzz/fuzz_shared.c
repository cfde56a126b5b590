/* A shared approval is read only under its own name, and is written again as it was read. The
 * text is tried as a whole file, and as the object in one whose digest is right. */
#include "app/shared/file.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "tests/fuzz/fuzz.h"

#define SIGNATURE "-----BEGIN SSH SIGNATURE-----\n-----END SSH SIGNATURE-----\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    Map pairs = {0};
    SharedFile file = {0};
    Seal seal;
    (void)shared_file_is_name(text);
    fuzz_require(!shared_file_read(&arena, &pairs, "", (Bytes){text, size}, &file, &seal));
    Bytes sealed = bytes_of(arena_printf(&arena, "%s\nsha256 %s\nbeside 0\n" SIGNATURE, text,
                                         digest_sha256(&arena, bytes_of(text))));
    fuzz_require(!shared_file_read(&arena, &pairs, "", sealed, &file, &seal));
    if (!file.addresses || file.count <= 0)
        return 0;
    const char *name = shared_file_name(&arena, &file);
    if (!shared_file_read(&arena, &pairs, name, sealed, &file, &seal))
        return 0;
    Strings texts = {0};
    SharedFiles files = {0};
    VEC_PUSH(&arena, &files, file);
    const char *root = shared_file_texts(&arena, &files, &texts);
    Bytes again = bytes_of(arena_printf(&arena, "%s" SIGNATURE, texts.items[0]));
    fuzz_require(shared_file_read(&arena, &pairs, name, again, &file, &seal) &&
                 text_equal(seal.text, root));
    return 0;
}
