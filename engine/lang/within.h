/* Code in one language that a text in another starts, as `python -c` and `os.system` do. */
#pragma once

#include "engine/lang/language.h"

typedef struct {
    Bytes text; /* the outer one, in which the code's lines may stand; or none */
    int line;
    const char *folder; /* where the code starts, if that is absolute */
    const char *file;   /* as in a Finding */
} Within;

/* Adds its findings as those of the outer text. The policy has a workplace. */
void language_scan_within(const Language *language, Bytes code, Within within, Findings *findings);
