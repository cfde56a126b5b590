/* Whether a file is code that is worth judging, by its name and its bytes. */
#pragma once

#include "engine/lang/language.h"

/* Whether a file's name or path is that of a language that is judged. */
bool codefile_is_named(const char *name);

/* By that, or by its #! line. */
bool codefile_is(const char *name, Bytes bytes);

/* That language, by the name or else by the #! line; or NULL. */
const Language *codefile_language(const char *name, Bytes bytes);

/* The most that is read of a file of this name. */
size_t codefile_limit(const char *name);

/* Whether these bytes are blank, or a notebook none of whose cells holds code. */
bool codefile_is_blank(const char *name, Bytes bytes);

/* For a notebook in another language, a sentence that says so. Else NULL. */
const char *codefile_why_left_out(Arena *arena, const char *name, Bytes bytes);

/* Before its bytes are read: another name may have a #! line. */
bool codefile_may_be(const char *path, unsigned mode);

/* Whether a file with this mode is code, by the name that it goes by or its start. One that cannot
 * be read counts too, for its reader to say why, unless it is just no program and not ours to read.
 */
bool codefile_is_on_disk(const char *name, const char *file, unsigned mode);

/* A file's text with its credentials masked, by its language where it has one, so that no mask
 * hides code. Lines keep their numbers. */
Bytes codefile_mask(Arena *arena, const char *name, Bytes text);
