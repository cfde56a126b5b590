#include "engine/base/text.h"
#include "engine/lang/language.h"

static bool is_interpreter(const char *name)
{
    return text_is_among(name, "sh bash dash zsh ksh ash");
}

const Language language_shell = {
    .endings = "sh bash zsh",
    .is_interpreter = is_interpreter,
    .labels = "sh bash zsh ksh dash shell shellscript shell-script console terminal shell-session",
    .runners = "",
};
