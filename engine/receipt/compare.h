/* How a second check of the same code differs from the first. */
#pragma once

#include "engine/receipt/receipt.h"

/* Its text is in the arena, and is untrusted. */
typedef struct {
    bool same; /* in verdict, findings and listed changes; harmless probes and wording aside */
    const char *summary;  /* "7f3a9c1e52d04b6a was PASSED, and is now HELD" */
    Strings lost, gained; /* findings that only the first has, and only the second */
    Strings changes;      /* what else differs: interpreter, layers, version, output */
} Comparison;

Comparison receipt_compare(Arena *arena, const Receipt *first, const Receipt *second);
