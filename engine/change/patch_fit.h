/* What a file holds once a patch's hunks are put in. */
#pragma once

#include "engine/base/buf.h"
#include "engine/change/patch.h"

typedef enum {
    /* A hunk goes where right numbers say, or else to the one place that its lines, its heading and
     * the order of the hunks leave. Line ends and white space before them do not count. */
    FIT_SURELY,
    /* As Codex is about to do it: at the first place that is near enough. */
    FIT_AS_CODEX
} PatchFit;

/* `file` is one of the patch's, and a NUL follows `before`. The error says which hunk was refused
 * and why, and not the file's name. It holds none of the file's text. */
bool patch_fit(Patch *patch, const FilePatch *file, PatchFit way, Bytes before, Buf *after,
               Error *error);
