#include "engine/lang/language.h"

const Language language_javascript = {
    .endings = "js mjs cjs",
    .interpreters = &(Pattern){"^(?:node|nodejs)$"},
    .labels = "js javascript mjs cjs node nodejs",
    .runners = "",
    .texts = &(Pattern){"(//[^\\n\\r]*+|/\\*(?:[^*]++|\\*(?!/))*+)|'(?:[^'\\\\\\n]++|\\\\.)*+'?|"
                        "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"?|`(?:[^`\\\\]++|\\\\.)*+`?"},
};
