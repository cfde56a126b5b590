/* Paths: where one leads, whether the snippet provably made it, and which rules a use of it breaks.
 */
#pragma once

#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/state.h"

/* Judges one use of each path that the value may be, and notes what that makes the snippet's own.
 * `use` is a path's UseKind other than USE_OPEN, USE_FETCH, USE_MOVE_TO, USE_COPY_TO and
 * USE_DATABASE. */
void own_use_path(Scan *scan, Value path, UseKind use);

/* Notes it as the snippet's own from here on. `what` is IS_OWN_FILE or IS_OWN_FOLDER. */
void own_claim(Scan *scan, Value path, unsigned what);

/* The path is now the snippet's own file, or else a folder that was there. Unlinking it is safe. */
void own_claim_unless_folder(Scan *scan, Value path);
bool own_unless_folder(Scan *scan, Value path);

/* IS_OWN_FILE, IS_OWN_FOLDER or 0. */
unsigned own_kind(Scan *scan, Value path);

Value own_mark_by_facts(Scan *scan, Value value);

/* The value, flagged if it is now the snippet's own, for where the fact may not follow it. */
static inline Value own_mark(Scan *scan, Value value)
{
    return scan->facts.len ? own_mark_by_facts(scan, value) : value;
}

/* The files that became its own since this point on the trail, to be assumed elsewhere. */
SlotChanges own_files_since(Scan *scan, size_t trail);

/* Where the code surely `failed`, a file that it read before writing may still be someone else's.
 */
void own_assume(Scan *scan, const SlotChanges *facts, bool failed);
