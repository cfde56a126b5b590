/* Compiling the cage's own Python costs more than the rest of a short check, so it is done once for
 * each interpreter. The result is kept in CageCheck's data folder, which no cage can write. */
#pragma once

#include "engine/check/cage/interpreter.h"
#include "engine/policy/places.h"

/* Sets CAGECHECK_`name` to Python text that does what `source` does under this interpreter, in the
 * same globals. It is `source` itself where no compiled form can be had. Otherwise it takes the
 * code out of a second variable, since Python is slow to read so long a literal. */
void precompile(Arena *arena, const Interpreter *python, const Places *places, const char *name,
                const char *source, Strings *environment);
