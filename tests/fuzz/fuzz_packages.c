/* What a PEP 723 header or a `pip install` line names is never an option, a path or an address. */
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/packages.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    Source source;
    if (!intake_read(&arena, NULL, (Bytes){text, size}, &source, &error))
        return 0;
    (void)intake_header_declares(&source, "rich");
    Strings packages = intake_packages(&arena, &source);
    VEC_EACH (package, &packages)
        fuzz_require(requirement_is_valid(*package) && !strchr("-./", **package) &&
                     !strpbrk(*package, "@/\n") && requirement_has_same_name(*package, *package));
    return 0;
}
