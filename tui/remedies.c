#include "tui/remedies.h"

#define IN_OPTIONS "in the run options (Ctrl-X in Check)"

RemedyTerms console_terms = {
    [REMEDY_PYTHON] = IN_OPTIONS,
    [REMEDY_PROJECT] = IN_OPTIONS,
    [REMEDY_FILE] = IN_OPTIONS,
    [REMEDY_STDIN] = IN_OPTIONS,
    [REMEDY_ARGUMENTS] = IN_OPTIONS,
    [REMEDY_FILE_COPY] = "an input file " IN_OPTIONS,
    [REMEDY_OBSERVE] = "with \"Observe\"",
    [REMEDY_PYTEST] = "\"Run tests\" " IN_OPTIONS,
};
