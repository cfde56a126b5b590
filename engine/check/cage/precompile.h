/* Compiling the cage's own Python costs more than the rest of a short check, so it is done once for
 * each interpreter. The result is kept in CageCheck's data folder, which no cage can write. */
#pragma once

#include "engine/check/cage/interpreter.h"
#include "engine/policy/places.h"

/* The code as this interpreter marshals it, or where that cannot be had, `source` behind a #,
 * which tells the two apart. */
Bytes precompile(Arena *arena, const Interpreter *python, const Places *places, const char *name,
                 const char *source);
