/* Scans what modules have that their repository's last commit does not. */
#pragma once

#include "engine/finding/finding.h"

typedef struct {
    const char *name; /* from the project's top */
    const char *real; /* absolute, with links resolved */
    Bytes bytes;
    size_t index;     /* the caller's */
    bool uncommitted; /* set by the scan */
} ModuleText;

typedef VEC(ModuleText) ModuleTexts;

/* Adds the findings that are new. Where git cannot say what was committed, all are. */
void uncommitted_scan(ModuleTexts *modules, Findings *findings);
