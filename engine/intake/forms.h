/* The forms that code arrives in. Each function takes decoded text and gives the program in it, or
 * the very same bytes if the text is not of that form. Private to engine/intake. */
#pragma once

#include "engine/base/error.h"
#include "engine/intake/lines.h"

typedef struct {
    Arena *arena;
    Strings steps;
    bool keeps_lines; /* IPython strips a cell's prompts, and runs its other lines too */
} Intake;

/* Records what was done, once, and up to a bound. */
void intake_step(Intake *intake, const char *format, ...) PRINTF_LIKE(2);

/* Says so if text that is being left out holds a line that looks like code. */
void intake_note_left_out(Intake *intake, Bytes text);

bool notebook_is_likely(const char *name, Bytes text);
bool notebook_read(Intake *intake, const char *name, Bytes *text, Error *error);

bool fences_is_opening(Bytes line);
bool fences_read(Intake *intake, Bytes *text, Error *error);

bool transcript_is_prompt(Bytes line);
Bytes transcript_read(Intake *intake, Bytes text);

/* Mends one piece of code: its spaces, prompts, indentation and
 * display magics. */
Bytes fragment_read(Intake *intake, Bytes text);
