/* What a rehearsal is asked to run, and what it gives back. */
#pragma once

#include "engine/change/changes.h"
#include "engine/receipt/receipt.h"

typedef struct {
    const Policy *policy;
    Limits limits;
    Strings folders;   /* absolute, with links resolved. None is `/` */
    const char *start; /* the working folder, in one of them */
    const char
        *store; /* an empty private folder, with links resolved, for the files that it writes */

    Strings argv;        /* argv[0] is absolute */
    Strings environment; /* NAME=VALUE, besides the user's own */
    Strings readable;    /* besides the system and the toolchains */
    Bytes input;         /* its standard input */
    /* Files that it finds at these absolute paths, and cannot change. They are no changes. */
    VEC(InputFile) supplied;
    Bytes text; /* of the code: what that does not name, it met in passing */

    /* Gets the output as it comes, raw, from another thread; or NULL. Stream 0 is standard output.
     */
    void (*on_output)(void *context, int stream, Bytes piece);
    void *context;
} RehearsalRequest;

/* All of it is raw: not masked, and not always UTF-8. */
typedef struct {
    Run run;
    Bytes out, err; /* of a long one, its start and its end */
    Changes changes;
} RehearsalResult;
