/* The forms that code arrives in. Each function takes decoded text and gives the program in it, or
 * the very same bytes if the text is not of that form. Private to engine/lang/intake. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "engine/lang/intake/lines.h"
#include "engine/lang/intake/paste.h"

#define NOTHING_TO_PICK "the input is no answer with blocks, so there is nothing to pick"

typedef struct {
    Arena *arena;
    const Paste *paste;
    Strings steps;
    ChatAnswer *answer;       /* the outermost, once that is read */
    const Language *language; /* of the program, where an answer gave one that is no Python */
    Buf unchecked;            /* the comments that will end the program */
    bool keeps_lines;         /* IPython strips a cell's prompts, and runs its other lines too */
    bool in_answer;           /* past the thinking, whose marks are then only text */
} Intake;

/* Records what was done, once, and up to a bound. */
void intake_step(Intake *intake, const char *format, ...) PRINTF_LIKE(2);

/* Text that is no part of the program. With a `culprit`, the place in it that could run, it is
 * quoted as INTAKE_UNCHECKED. */
void intake_leave_out(Intake *intake, Bytes text, Bytes culprit);

bool notebook_is_likely(const char *name, Bytes text);
bool notebook_read(Intake *intake, const char *name, Bytes *text, Error *error);

Bytes numbers_read(Intake *intake, Bytes text);
Bytes page_read(Intake *intake, Bytes text); /* gives it with fences */
bool thinking_read(Intake *intake, Bytes *text, Error *error);

/* What stood between tags, without HTML's markup and escapes if it came from a page. */
Bytes html_read(Intake *intake, Bytes body, bool in_pre);

bool answer_may_hold_code(Bytes text);

/* Whether it is prose with indented code, and no fence. */
bool answer_is_indented(Bytes text);
bool answer_read(Intake *intake, Bytes *text, Error *error);

/* Code without a fence may be a change to the user's files too. */
bool answer_read_code(Intake *intake, const Language *language, Bytes *text, Error *error);
void answer_say_joined(Intake *intake, size_t fences);

/* Of a session at a shell, only what follows the prompts. */
void script_add_code(Buf *program, Bytes code);

bool transcript_is_prompt(Bytes line);
bool transcript_take_prompt(Bytes line, Bytes *code);
Bytes transcript_read(Intake *intake, Bytes text);

/* Mends one piece of code: its line numbers, spaces, prompts, indentation and display magics. */
Bytes fragment_read(Intake *intake, Bytes text);

/* The same, only to look at: nothing is recorded. */
Bytes fragment_mended(Arena *arena, Bytes text);
