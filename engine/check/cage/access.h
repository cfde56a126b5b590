/* Judges the file that a stopped call aims at, and names what was tried. */
#pragma once

#include "engine/check/cage/state.h"
#include "engine/policy/boundary.h"

/* Whether it is in the working or the temporary folder. */
bool access_is_inside(const Cage *cage, const Target *target);
/* For /proc/PID/ENTRY of a caged process, ENTRY; else NULL. */
const char *access_own_proc(const Cage *cage, const Target *target);

/* Who made the call, about its first path. */
Caller access_caller(Call *call, bool keep);

/* Whether it is part of the interpreter or its packages. */
bool access_is_library(const Cage *cage, const char *path);

/* Its path from the project's top, if it is one of the project's real files; else NULL. */
const char *access_in_project(const Cage *cage, const Target *target);

/* The snippet or the input that was put at this path, or NULL. */
const Bytes *access_supplied(const Cage *cage, const char *path);

/* Records an access that breaks a rule. Returns the errno to refuse it with, or 0 to go on.
 * `anew` says that the call replaces whatever is there. */
int access_judge(Call *call, const Target *target, Access access, bool anew, Caller caller);
