/* The edits that agents' file tools make. One that does not apply is a FILE_BAD_EDIT. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

typedef struct {
    Bytes old, new; /* an empty `old` makes a new file */
    bool all;       /* or else `old` must be there once */
} Replacement;

/* Each applies to what the one before it left. */
bool edit_replace(Effects *effects, const char *path, const Replacement *replacements, size_t count,
                  Error *error);

typedef struct {
    const char *mode; /* "replace", "insert" or "delete" */
    const char *id; /* a cell's id, or cell-N from 0. A new cell goes after it, or first if NULL */
    const char *type; /* or NULL */
    Bytes source;
} CellEdit;

void edit_cell(Effects *effects, const char *path, const CellEdit *edit);
