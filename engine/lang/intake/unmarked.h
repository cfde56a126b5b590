/* Whether the parts of an answer that are not marked as Python hold anything that could run.
 * Private to engine/lang/intake. */
#pragma once

#include "engine/base/map.h"
#include "engine/lang/intake/blocks.h"

enum { CONTEXT_MOST_SPENT = 64 * 1024 * 1024 };

/* What is known of an answer so far, and of the part at hand. */
typedef struct {
    Arena *arena;
    Bytes answer;
    Map lines;           /* of the program, trimmed */
    Map names, imported; /* that the program binds at its top level, and that it imports */
    size_t spent;        /* bytes searched or read again, to bound the time */
    bool is_elsewhere;   /* a command has left the working folder */
    bool can_join;       /* else the Python that a command feeds is unchecked too */
    BlockKind language;
    bool is_output; /* by its label, or by the sentence before it */
} AnswerContext;

typedef struct {
    Bytes culprit;  /* the first place that could run; empty if there is none */
    bool is_python; /* every such place is */
    Strings fed;    /* the Python that its commands run or save */
} Unmarked;

Unmarked unmarked_judge(AnswerContext *context, Bytes text);
bool unmarked_opens_diff(Bytes line);

/* If the text is a diff that only adds whole Python files, it becomes their code. */
bool unmarked_take_new_files(Intake *intake, Bytes *text);

/* Whether the text has this part. False once the time for searching is spent. */
bool context_finds(AnswerContext *context, Bytes text, Bytes part);

/* Notes the lines and names of code that is part of the program. */
void statements_learn(AnswerContext *context, Bytes code);

/* Each asks for more than the one before. */
typedef enum {
    LENIENT_NONE,
    LENIENT_OUTPUT, /* which often repeats a call of the program's own */
    LENIENT_MIXED,  /* a line among others that are no Python, as in pseudocode */
} Leniency;

/* Whether it is valid Python that does something, as printed values do not. */
bool statements_act(const AnswerContext *context, Bytes text, Leniency leniency);

/* Whether it is valid Python that only assigns, from names that are known. */
bool statements_assign(const AnswerContext *context, Bytes text);

typedef enum {
    CUES_ANY,  /* a well-known program's name is enough, and so is an option after any word */
    CUES_SURE, /* in output or data: a known program with a sign of the shell */
} Cues;

/* Whether a line of unmarked text begins as a command does. */
bool commands_seem(Bytes line, Cues cues);
bool commands_is_one(Bytes line); /* by any cue */

/* Takes a command off `rest`, with the lines that continue it, and says whether it only starts or
 * installs the program. The Python that it runs or saves goes to `fed`. */
bool commands_take(AnswerContext *context, Bytes *rest, Strings *fed);
