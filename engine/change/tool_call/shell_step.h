/* What the files that follow a shell command share. */
#pragma once

#include "engine/change/tool_call/effects.h"
#include "engine/lang/shell/syntax.h"

typedef struct {
    const char *command; /* all of it, as it was written */
    bool speaks_of_python;
    Map values;
    size_t settings;
} ShellVariables;

typedef struct {
    Effects *effects;
    Arena *arena;
    Error *error; /* once it is set, nothing more is followed */
    const char *folder, *last_folder;
    ShellVariables *variables;
    Map *looked_at; /* the programs and scripts in which cagecheck was sought already */
    int depth;
    bool may_lack_braces; /* it is sh, which is bash on some systems and dash on others */
} Shell;

/* One simple command. Any of its texts may hold gaps. */
typedef struct {
    Shell *shell;
    const char *name; /* of the program, without its folder */
    Strings words;    /* the program as it was written, then its arguments */
    const char *input;
    bool output_matters;
} Step;

/* Each of these gives what the command prints, and GAP where that is not known. */
typedef const char *StepHandler(Step *step);

const char *step_follow(Step *step);                        /* shell_programs.c */
const char *step_follow_text(Step *step, const char *text); /* shell.c */
StepHandler step_other;                           /* shell_files.c; for any other program */
StepHandler step_python;                          /* shell_python.c */
StepHandler step_find;                            /* shell_find.c */
StepHandler step_git;                             /* shell_git.c */
StepHandler step_declare, step_forget, step_loop; /* shell_variables.c */

/* shell_own.c. These add calls of cagecheck: this step, those in a shell script on disk, and those
 * that any other program may make. */
bool step_is_own(const Step *step);
StepHandler step_own;
void step_own_in_script(const Step *step, const char *word);
void step_own_within(const Step *step);

/* What the files that a unified diff names will hold is not worked out. */
void step_apply_diff(const Step *step, const char *diff);

bool shell_is_assignment(const char *word);
size_t shell_count_assignments(const char *command, const char *name);

/* With ~, the variables that name the user's own folders and those the command set filled in. */
const char *shell_fill(const Shell *shell, const char *word);

/* Whether the text stands for each file that a `find` comes upon. */
bool shell_is_found(const char *text);

bool step_names_python(const char *word);
bool shell_file_exists(const Shell *shell, const char *word);

/* These add Python that runs. A module's words are its name and then its arguments. */
void step_run_text(const Step *step, const char *name, const char *text, const char *why_unknown);
void step_run_input(const Step *step);
void step_run_script(const Step *step, const char *word);
void step_run_examples(const Step *step, const char *word);
void step_run_module(const Step *step, Strings words);

/* False unless the step's name is that of a module or tool which runs its arguments. */
bool step_runner(const Step *step);

/* Takes a program that is named by its path for a script, if it is Python. */
void step_executable(Step *step);

/* False once there is an error, which passing a bound sets. */
bool shell_goes_on(const Shell *shell);

/* Goes one level down, for the caller to come back up. Past the bound it fails instead. */
bool shell_enter(Shell *shell);

/* Filled in, and absolute. */
const char *shell_path(const Shell *shell, const char *word);

/* The file's text as the command has left it so far, or GAP. */
const char *shell_read(const Shell *shell, const char *word);
void shell_write(const Shell *shell, const char *word, const char *text, bool appends);

/* The arguments that are neither options nor the values of the `valued` ones. */
Strings step_operands(const Step *step, const char *valued);

/* Each value of an option, by its letter (or 0) or any start of its long names. */
Strings step_option_values(const Step *step, char letter, const char *names);

Strings shell_words_from(Strings words, size_t start);
