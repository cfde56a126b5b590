/* Any paste goes through intake and the scan, and a program that does not parse is never clear. */
#include "engine/lang/intake/intake.h"
#include "engine/lang/python/syntax/parse.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Source source;
    if (!intake_read(&arena, NULL, arena_bytes(&arena, (Bytes){(const char *)data, size}), &source,
                     &error))
        return 0;
    Findings findings = {.arena = &arena, .policy = fuzz_policy()};
    language_scan(&source, NULL, &findings);
    if (findings_verdict(&findings.list, VERDICT_CLEAR) == VERDICT_CLEAR &&
        py_parse(&arena, source.text).error)
        abort();
    return 0;
}
