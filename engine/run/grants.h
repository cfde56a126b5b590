/* A command's Landlock ruleset. */
#pragma once

#include "engine/base/vec.h"
#include "engine/run/enclosure.h"
#include "engine/walls/landlock.h"

typedef VEC(int) Descriptors;

/* Those of this process that a command inherits. */
Descriptors grants_inherited(Arena *arena);

/* /dev/null, this process's terminal, and the files that those descriptors are open to write, so
 * that /dev/stdout opens as it does outside. What is `hidden` is left out. */
Strings grants_streams(Arena *arena, const Strings *hidden);

/* Lets it change what is `writable`, and write to those `streams`. With `closed`, it reads all but
 * those paths; with NULL, reading is not governed. A closed path inside a writable one stays open.
 */
bool grants_build(Ruleset *ruleset, int abi_cap, const Strings *writable, const Strings *streams,
                  const Strings *closed, Error *error);

/* The same for an enclosure. */
bool grants_enclose(Ruleset *ruleset, int abi_cap, const Enclosure *enclosure,
                    const Strings *streams, Error *error);
