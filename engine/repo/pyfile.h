/* Whether a file is Python that is worth judging, by its name and its bytes. */
#pragma once

#include "engine/base/arena.h"

/* Whether a file's name or path says that it is Python or a notebook: .py, .pyw or .ipynb, in
 * either case. */
bool pyfile_is_named(const char *name);

/* Whether its first line is a #! line that names Python, `uv run` or `pipx run`. */
bool pyfile_is_script(Bytes bytes);

/* Whether these bytes are blank, or a notebook none of whose cells holds code. */
bool pyfile_is_blank(const char *name, Bytes bytes);

/* For a notebook in another language, a sentence that says so. Else NULL. */
const char *pyfile_why_left_out(Arena *arena, const char *name, Bytes bytes);

/* For an entry of git's, before its bytes are read: another name may have a #! line. */
bool pyfile_may_be(const char *path, unsigned mode);
