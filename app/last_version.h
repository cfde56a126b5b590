/* The version that a receipt's code really follows: for a change, the file that it would replace;
 * for an edit, the text that was edited; else the last check of its file. */
#pragma once

#include "app/record.h"

typedef struct {
    Bytes source;     /* masked. Its data is NULL if there is none, or it cannot be read */
    const char *name; /* "7f3a9c1e (HELD, undecided)", "the file as it is" */
} LastVersion;

LastVersion last_version_find(Db *db, const Record *record, Arena *arena);
