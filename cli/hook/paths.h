/* Where a call really acts, for the agents that tell the hook something else. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

/* The file that Gemini CLI's tools take `given` for. `searches` is for an edit, which looks further
 * for a relative path that is not there. NULL if that cannot be told. */
const char *hook_gemini_path(Arena *arena, const char *folder, const char *given, bool searches,
                             Error *error);

/* Codex gives a command's own folder as `cwd`. Outside a repository, that says nothing of the
 * project, so this is then the folder in which its `transcript`, which may be NULL, began. */
const char *hook_codex_folder(Arena *arena, const char *cwd, const char *transcript);
