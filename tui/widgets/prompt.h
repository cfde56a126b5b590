/* Asks for one line of text. */
#pragma once

#include "tui/console.h"

/* On failure the prompt stays open, with its text and the error. */
typedef bool PromptAnswered(Console *console, void *context, const char *text, Error *error);

/* `label` stands before the line, and `verb` says what Enter does. Both are static. */
Dialog *prompt_open(Console *console, const char *title, const char *label, const char *verb,
                    PromptAnswered *answered, void *context);

typedef enum {
    PROMPT_TEXT,
    PROMPT_PATH,  /* Tab completes it */
    PROMPT_FILE,  /* the same, and it may not be empty */
    PROMPT_PATHS, /* as words_split reads them; Tab completes the last */
    PROMPT_LINES, /* a paste keeps its lines, as words_escape_lines writes them */
} PromptKind;

/* Tab goes through these answers, unless another was typed. They must outlive it. */
void prompt_suggest(Dialog *dialog, const char *hint, Strings answers);

/* Says what a new prompt asks for, and the text that it starts with. */
void prompt_prepare(Dialog *dialog, PromptKind kind, const char *text);
