/* A patch fits the file that its own hunks describe, or is refused; and where it fits, the file
 * gains and loses just as many lines as the patch says. */
#include "engine/base/text.h"
#include "engine/change/patch_fit.h"
#include "tests/fuzz/fuzz.h"

static long count_lines(const Buf *text)
{
    long count = text->size && text->data[text->size - 1] != '\n';
    for (size_t at = 0; at < text->size; at++)
        count += text->data[at] == '\n';
    return count;
}

static void fit(Patch *patch, const FilePatch *file, PatchFit way)
{
    AUTO_BUF Buf before = {0}, after = {0};
    AUTO_ERROR Error error = {0};
    long growth = 0;
    bool can_count = way == FIT_SURELY;
    VEC_EACH (hunk, &file->hunks)
        VEC_EACH (line, &hunk->lines) {
            growth += (line->sign == '+') - (line->sign == '-');
            can_count &=
                *line->ending && !memchr(line->text.data, *BYTE_ORDER_MARK, line->text.size);
            if (line->sign != '+') {
                buf_add(&before, line->text.data, line->text.size);
                buf_add_text(&before, line->ending);
            }
        }
    Bytes text = way == FIT_SURELY ? buf_bytes(&before) : bytes_of(buf_text(&before));
    if (patch_fit(patch, file, way, text, &after, &error)
            ? can_count && count_lines(&after) != count_lines(&before) + growth
            : !error.message)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Bytes input = arena_bytes(&arena, (Bytes){(const char *)data, size});
    Patch patch;
    (void)patch_is_likely(input);
    if (patch_read(&arena, input, &patch, &error) ? !patch.files.len : !error.message)
        abort();
    VEC_EACH (file, &patch.files) {
        if (!file->old || !file->new)
            abort();
        fit(&patch, file, FIT_SURELY);
        fit(&patch, file, FIT_AS_CODEX);
    }
    return 0;
}
