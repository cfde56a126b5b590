/* Intake for a rehearsal, which runs any of the languages, and gives a program its other files. */
#pragma once

#include "engine/lang/intake/intake.h"

/* `language` is NULL to go by the name, the #! line or the content. The files of an answer that its
 * program imports or runs are added to `beside`. All of it lives in the arena. */
bool script_read(Arena *arena, const char *name, const Language *language, Bytes input,
                 const Policy *policy, Source *source, Inputs *beside, Error *error);

/* The files that this one may import or run, whether or not they exist. Like its own name, theirs
 * count from the program's folder, and stay under it. */
Strings script_mentions(Arena *arena, const InputFile *file, const Language *language,
                        const Policy *policy);

/* Whether JavaScript is in the form that Node runs only as a module. */
bool script_is_module(Bytes text);
