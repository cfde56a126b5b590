/* A file's bytes: in the real file until the code may write them, and then in the store. */
#pragma once

#include "engine/shadow/place.h"

/* Brings the node's `info` up to date with what was written, and gives it. */
const struct stat *contents_stat(Shadow *shadow, const Place *place);

/* A path from the store by which the witness reaches a stored file, until it asks for the next. */
const char *contents_name(Arena *arena, Shadow *shadow, const Place *place);
/* An absolute one for the caller, whose use of it the kernel judges. */
const char *contents_callers_path(const Place *place);

/* Its bytes, wherever they are by now; or -1 with errno set. Only stored ones can be written. */
int contents_open(Shadow *shadow, const Place *place, int flags);

/* The real file or folder, to read; or -1 with errno set. It is never a secret. */
int contents_open_real(Shadow *shadow, Node *node, int flags);

/* Moves a regular file into the store, with its bytes unless it is `emptied`. */
int contents_store(Shadow *shadow, Node *node, bool emptied);

/* The same before it is written. Whoever reads the real file by then is to see what is written. */
int contents_prepare_writing(Shadow *shadow, Call *call, Node *node, bool emptied);

/* The caller's descriptor now leads to this file, with the same flags and at the same position.
 * With `at_start`, only if nothing was read from it yet. */
bool contents_swap(Call *call, int theirs, const char *path, bool at_start);
