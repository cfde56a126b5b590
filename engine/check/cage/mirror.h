/* Makes the working folder look like the project's top, without a mount and without copying it.
 * Just before a call needs a name, the witness puts it there: a real folder for a folder, so that
 * new files can be made in it, and a link for a file, so that Landlock judges each use. What is
 * closed gets an empty stand-in. No wall rests on any of this. */
#pragma once

#include "engine/check/cage/state.h"

/* Each takes a path with links resolved, and does nothing outside the working folder or without a
 * project. */
void mirror_place(Cage *cage, const char *path);
void mirror_fill(Cage *cage, const char *folder);

/* Whether the witness put it there. */
bool mirror_holds(const Cage *cage, const char *path);

bool mirror_is_link(const Cage *cage, const char *path);

/* A script may write over a data file of the project, as its output of an earlier run. It gets a
 * copy of that file to do so, or with `anew` an empty one. False if there can be none. */
bool mirror_copy(Cage *cage, const char *name, bool anew, int line);
/* The same by its path, if it is such a file and has no copy yet. */
bool mirror_copy_output(Cage *cage, const char *path, int line);
bool mirror_is_copy(const Cage *cage, const char *name);

/* Code that lists a folder goes on to ask what each entry is. That is no search for a secret,
 * though one may be among them. */
void mirror_note_listing(Cage *cage, const char *folder);
bool mirror_was_listed(const Cage *cage, const char *path);

/* Notes a module of the project that is being read, for the receipt. */
void mirror_note_module(Cage *cage, const char *name);
