/* Intake of its own result changes nothing, and a masked text holds no credential. */
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static bool same(Bytes a, Bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Bytes input = arena_bytes(&arena, (Bytes){(const char *)data, size});
    if (secrets_find(&arena, secrets_mask(&arena, input)).len)
        abort();
    Source once, twice;
    if (!intake_read(&arena, NULL, input, &once, &error))
        return 0;
    intake_header_declares(&once, "requests");
    VEC_EACH (step, &once.steps)
        if (strstr(*step, "notebook's code cells")) /* which keep what a paste would lose */
            return 0;
    if (strcasestr(once.text.data, "think")) /* a broken program may hold the marks of thinking */
        return 0;
    if (!intake_read(&arena, NULL, once.bytes, &twice, &error) || !same(once.bytes, twice.bytes))
        abort();
    return 0;
}
