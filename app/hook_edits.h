/* What the hook remembers of a project between calls: the edits whose result it has yet to judge,
 * and digests of the findings that those files had before. It holds no code. */
#pragma once

#include "engine/lang/shell/scan/effects.h"
#include "engine/receipt/receipt.h"

#define AUTO_HOOK_EDITS CLEANUP(hook_edits_close)

/* Some agents go on when a hook takes too long. */
enum { HOOK_GIT_SECONDS = 5 };

typedef struct {
    const char *path;
    bool is_named; /* a call edited it; else it changed while one ran, perhaps by another hand */
    bool is_settled;
} EditedFile;

typedef struct {
    Arena *arena;
    const Policy *policy; /* with the workplace */
    const char *path;
    int fd; /* locked; or -1 */
    Bytes stored;
    int64_t since, until; /* when a call may have changed files that it did not name */
    bool is_wide;         /* one surely did */
    VEC(EditedFile) files;
    Strings known;
    Map uncommitted; /* by path; read when first needed */
} HookEdits;

/* Without `makes`, it fails if nothing is remembered yet. Close it either way. */
bool hook_edits_open(Arena *arena, const Policy *policy, bool makes, HookEdits *edits);

/* Whether this call leaves anything to remember. */
bool hook_edits_follow(const Effects *effects);

/* Adds the files that changed unseen. The caller then settles each that it finds in order. */
void hook_edits_gather(HookEdits *edits, const Effects *effects);

/* Notes what the call is about to change, and saves all. `keeps_findings` says whether a file that
 * it writes in full has findings that are not new. */
bool hook_edits_save(HookEdits *edits, const Effects *effects, bool keeps_findings);

/* Whether git has it as it is, or ignores it. Where git cannot say, it does not. */
bool hook_edits_is_gits_own(HookEdits *edits, const char *path);

/* The file as this call will find it when it first runs something; none if that is no code. */
Bytes hook_edits_read(HookEdits *edits, Effects *effects, const char *path);

/* Whether a file has other findings than those that it had before an edit, which go to `known`. */
bool hook_edits_has_new(HookEdits *edits, const char *path, Bytes bytes, FindingList *known);

void hook_edits_close(HookEdits *edits);
