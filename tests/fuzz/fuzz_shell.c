/* Any text is scanned as a shell script, and one that cannot be read is never clear. */
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/syntax.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    Source source;
    fuzz_require(shell_parse(&arena, text, &error) || error.message);
    if (!intake_read_saved(&arena, "any.sh", (Bytes){text, size}, &source, &error))
        return 0;
    Findings findings = {&arena, fuzz_policy()};
    language_scan(&source, NULL, &findings);
    (void)source.language->logical_lines(&arena, source.text);
    fuzz_require(source.language != &language_shell ||
                 findings_verdict(&findings.list, VERDICT_CLEAR) != VERDICT_CLEAR ||
                 shell_parse(&arena, source.text.data, &error));
    return 0;
}
