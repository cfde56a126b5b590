#include "engine/lang/language.h"

const Language language_shell = {
    .endings = "sh bash zsh",
    .interpreters = &(Pattern){"^(?:sh|bash|dash|zsh|ksh|ash)$"},
    .labels = "sh bash zsh ksh dash shell shellscript shell-script console terminal shell-session",
    .runners = "",
    .texts = &(Pattern){"(?<![^\\s;])(#[^\\n]*+)|\\\\.|'[^']*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?|"
                        "<<<|<<-? *+['\"\\\\]?([A-Za-z_]\\w*+)(?:[^\\n]++|\\n(?!\\t*+\\2\\b))*+"},
};
