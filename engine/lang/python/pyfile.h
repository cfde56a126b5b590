/* Whether a file is Python that is worth judging, by its name and its bytes. */
#pragma once

#include "engine/base/arena.h"

/* Whether a file's name or path says that it is Python or a notebook: .py, .pyw or .ipynb, in
 * either case. */
bool pyfile_is_named(const char *name);

enum { PYFILE_START = 1024 }; /* as much as pyfile_is_script looks at */

/* Whether its first line is a #! line that names Python, `uv run` or `pipx run`. */
bool pyfile_is_script(Bytes bytes);

/* By either of those. */
bool pyfile_is_python(const char *name, Bytes bytes);

/* The most that is read of a file of this name. */
size_t pyfile_limit(const char *name);

/* Whether these bytes are blank, or a notebook none of whose cells holds code. */
bool pyfile_is_blank(const char *name, Bytes bytes);

/* For a notebook in another language, a sentence that says so. Else NULL. */
const char *pyfile_why_left_out(Arena *arena, const char *name, Bytes bytes);

/* Before its bytes are read: another name may have a #! line. */
bool pyfile_may_be(const char *path, unsigned mode);

/* Whether a file with this mode is Python, by its name or its start. One that cannot be read counts
 * too, for its reader to say why, unless it is just no program and not ours to read. */
bool pyfile_is_on_disk(const char *path, unsigned mode);
