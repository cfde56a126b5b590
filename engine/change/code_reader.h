/* Reads, of a set's contents, only what is code: within bounds, and with few processes of git. */
#pragma once

#include "engine/base/map.h"
#include "engine/change/changes.h"

/* Set `changes`, and leave the rest zero. What is read goes into the set's arena. */
typedef struct {
    const Changes *changes;
    Strings ids;
    Map blobs; /* by id */
    size_t kept;
} CodeReader;

typedef struct {
    Bytes bytes;       /* its data is NULL if it is not code, or has a fault */
    const char *fault; /* why what may be code was not read; or NULL */
} CodeRead;

/* Fetches what lies in git. It comes first. */
bool code_reader_start(CodeReader *reader, Error *error);

/* For one side of a change. A link in git that is named as code gives its target. */
CodeRead code_reader_get(CodeReader *reader, const char *path, Content content);
