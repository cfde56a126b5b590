/* The INI syntax of policies and themes. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"

typedef struct {
    int line;
    int section_line;    /* where its section was opened; 0 before any */
    const char *section; /* in lower case, as is the key; "" before any */
    const char *key;     /* NULL for the section's own line */
    const char *value;   /* without quotes or comment; never empty */
    bool quoted;
} IniEntry;

typedef bool (*IniHandler)(void *context, const IniEntry *entry, Error *error);

/* With colours, a # in a value starts a comment only if a blank follows it: #ff8700 does not. */
typedef enum { INI_HASH_COMMENTS, INI_HASH_COLOURS } IniHash;

/* Hands over each section and setting. On failure `line` is where. */
bool ini_file_read(const char *text, IniHash hash, IniHandler handler, void *context, int *line,
                   Error *error);

/* Appends a value as it must be written to be read back. Fails if no line can hold it. */
bool ini_file_spell(Buf *out, const char *value);
