/* Intake for a rehearsal, which runs any of the languages. */
#pragma once

#include "engine/lang/intake/intake.h"

/* Where the paste names no language, it goes by the name, the #! line or the content. The source
 * may be a diff, also one that is made of the answer's code. All of it lives in the arena. */
bool script_read(Arena *arena, Paste paste, Source *source, Error *error);

/* Python, the shell or JavaScript, whichever the text is most like. */
const Language *script_guess_language(Bytes text);

/* The files that this one may import or run, whether or not they exist. Like its own name, theirs
 * count from the program's folder, and stay under it. */
Strings script_mentions(Arena *arena, const InputFile *file, const Language *language,
                        const Policy *policy);

/* Whether JavaScript is in the form that Node runs only as a module. */
bool script_is_module(Bytes text);
