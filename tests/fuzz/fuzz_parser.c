/* Any bytes give a tree and spans that keep their headers' promises. */
#include "tests/engine/lang/python/syntax/invariants.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes source = {(const char *)data, size};
    if (!tree_is_sound(source) || !spans_are_sound(source))
        abort();
    return 0;
}
