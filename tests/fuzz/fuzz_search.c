/* A search line is refused with a reason or is a filter, and stays one as a key is set or dropped.
 */
#include "app/query.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    (void)fuzz_project();
    if (!query_read(&arena, text, ZONE_LOCAL, &(HistoryFilter){0}, &error)) {
        fuzz_require(error.message);
        return 0;
    }
    fuzz_require(query_read(&arena, query_with(&arena, text, "verdict", NULL), ZONE_UTC,
                            &(HistoryFilter){0}, &error));
    (void)query_with(&arena, "rule:x", "target", text);
    return 0;
}
