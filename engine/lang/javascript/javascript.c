#include "engine/base/text.h"
#include "engine/lang/language.h"

static bool is_interpreter(const char *name)
{
    return text_is_among(name, "node nodejs");
}

const Language language_javascript = {
    .endings = "js mjs cjs",
    .is_interpreter = is_interpreter,
    .labels = "js javascript mjs cjs node nodejs",
    .runners = "",
};
