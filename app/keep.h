/* Copies out the files that a run made. */
#pragma once

#include "engine/receipt/receipt.h"

#include <jansson.h>

typedef struct {
    const char *name, *reason;
} Skipped;

/* Names are valid UTF-8 and masked, as in a receipt. */
typedef struct {
    const char *folder;
    bool refused; /* the verdict is BLOCKED */
    Strings files;
    VEC(Skipped) skipped;
    const char *failure; /* why the system refused one of those, as on a full disk; or NULL */
} Kept;

/* Whether files could be put in this folder, which need not exist yet. */
bool keep_can_use(const char *folder, Error *error);

/* For a recorded receipt whose check had `keep` set. Makes the folder if there is something to put
 * in it. Under it, no link is followed and nothing is replaced. */
Kept keep_files(Arena *arena, const Policy *policy, const Receipt *receipt, const char *folder);

/* What was kept, and then each file that was not, a sentence each. */
Strings keep_sentences(Arena *arena, const Kept *kept);
json_t *keep_to_json(const Kept *kept);
