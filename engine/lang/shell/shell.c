#include "engine/lang/language.h"

const Language language_shell = {
    .endings = "sh bash zsh",
    .interpreters = &(Pattern){"^(?:sh|bash|dash|zsh|ksh|ash)$"},
    .labels = "sh bash zsh ksh dash shell shellscript shell-script console terminal shell-session",
    .runners = "",
};
