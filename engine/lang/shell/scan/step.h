/* What the files that follow a shell command share. */
#pragma once

#include "engine/lang/shell/scan/effects.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/workplace.h"

/* Unknown text of which the origin matters. What a program makes of it has the same. */
#define GAP_FETCHED GAP_OPEN "fetched#" GAP_CLOSE
#define GAP_DECODED GAP_OPEN "decoded#" GAP_CLOSE
#define GAP_HOME GAP_OPEN "HOME" GAP_CLOSE
#define GAP_EVERY GAP_OPEN "every#" GAP_CLOSE /* all of the machine's containers or the like */
#define GAP_TYPED GAP_OPEN "typed#" GAP_CLOSE /* the input of a call that is typed into */
#define GAP_LISTED GAP_OPEN "listed#"         /* then a number, and the close; it has choices */
#define GAP_FOUND GAP_OPEN "found#"           /* then the number of the search, and the close */

/* A gap whose label ends so stands for names, of which one may be a secret's. */
#define MARK_SECRET "secret#"
#define GAP_SECRET GAP_OPEN MARK_SECRET GAP_CLOSE

#define GREP_OPTIONS                                                                               \
    "-e --regexp -f --file -A -B -C -m -g --glob -t --type --include --exclude --exclude-dir"

typedef struct {
    const char *command; /* all of it, as it was written */
    bool speaks_of_python;
    Map values;
    Map choices; /* by a gap's label: the Strings that it may stand for */
    Map given;   /* by a secret's name: "yes" if the command never sets it, else "" */
    size_t settings;
    Strings remotes; /* of git, which the command itself adds or changes */
    Strings listed;  /* the secrets whose names a program has printed */
    Map made;        /* the new files that options name as outputs */
    size_t files_read;
    bool seeks_secret; /* one of `listed` was asked for by its name */
    bool holds_data;   /* a substitution has read a file */
    bool unpacked_download;
} ShellVariables;

typedef struct {
    Effects *effects;
    Arena *arena;
    Error *error; /* once it is set, nothing more is followed */
    const char *folder, *last_folder;
    ShellVariables *variables;
    Map *looked_at; /* the programs and scripts in which cagecheck was sought already */
    int depth;
    int line;
    bool keeps_line;      /* it follows a text that has no lines in the source */
    bool substitutes;     /* the command has a substitution in a word */
    bool is_root;         /* under sudo */
    const char *pipe;     /* the next command's words as one line, or NULL */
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

const char *step_follow(Step *step);                        /* programs.c */
const char *step_follow_text(Step *step, const char *text); /* follow.c */
StepHandler step_other;                                     /* files.c; for any other program */
StepHandler step_python;                                    /* python.c */
StepHandler step_find;                                      /* find.c */
StepHandler step_git;                                       /* git.c */
StepHandler step_declare, step_forget, step_loop;           /* variables.c */
StepHandler step_echo, step_printf, step_cat, step_list, step_locate, step_decode; /* output.c */
StepHandler step_copy, step_archive;                                               /* copies.c */
StepHandler step_containers, step_processes;                                       /* deeds.c */
StepHandler step_fetch; /* network.c; for curl and wget */

/* These judge what any program does by its words. */
void step_reads(const Step *step);    /* reads.c */
void step_sends(const Step *step);    /* network.c */
void step_deeds(const Step *step);    /* deeds.c */
void step_installs(const Step *step); /* installs.c */

void step_reads_lists(const Step *step);   /* reads.c; the files that its options name */
void step_unknown_deeds(const Step *step); /* deeds.c; of a program that reads.c does not know */

/* unnamed.c. Whoever is told that a list has a secret in it puts MARK_SECRET on its gap. */
bool shell_lists_secret(const Shell *shell, const char *text);
bool shell_lists_secret_in(const Shell *shell, const char *folder, bool hidden,
                           const FileSearch *search);
bool step_prints_secret_name(const Step *step);
bool shell_may_name_secret(const char *text);

/* For a word that is read. Unless all of each file is shown, a secret that was not sought is met
 * only in passing. */
void shell_use_listed(const Shell *shell, const char *word, bool shows_all);

/* grep prints the lines that it finds in this folder. */
void step_searches(const Step *step, const char *folder);

/* foreign.c */
void step_interprets(const Step *step);
void step_run_foreign(const Step *step, const char *code);

/* The commands in one line of a Makefile, a package.json or code that is not scanned; or none. */
Bytes shell_within_line(Arena *arena, const char *name, Bytes line);

/* judge.c. A target may hold gaps. What is only likely to be a fault is doubted, and no more than
 * held. */
void shell_report(const Shell *shell, RuleId rule, const char *target, const char *message);
void shell_doubt(const Shell *shell, RuleId rule, const char *target, const char *message);
void shell_use(const Shell *shell, const char *word, Access access);
void shell_use_tree(const Shell *shell, const char *word); /* reads all that is under it */
bool shell_is_secret(const Shell *shell, const char *path);
void shell_judge_variables(const Shell *shell, const char *text);

/* Judges the path, and adds the effect. */
FileEffect *shell_change(const Shell *shell, FileEffectKind kind, const char *word, Access access);

/* The same for a program's operands, whose effect says that it changes them. Gives GAP. */
const char *step_change(const Step *step, FileEffectKind kind, Strings words, Access access);

/* GAP_FETCHED, GAP_DECODED, GAP_EVERY, GAP_SECRET or GAP, by what the text holds. */
const char *shell_origin(const char *text);

/* Reports code that is about to run, if it is a download or was decoded. */
bool shell_judge_code(const Shell *shell, const char *text);

/* The text with FINDING_UNKNOWN for each gap, or with any other replacement. */
const char *shell_without_gaps(Arena *arena, const char *text, const char *replacement);

/* HOST or HOST:PORT of a URL, or of [USER@]HOST:PATH. */
const char *shell_host(Arena *arena, const char *address);

/* As path_normal, but no `..` climbs out of a gap. */
const char *shell_normal(Arena *arena, const char *path);

/* The step could run the project's code, or change files unseen. */
void step_runs(const Step *step);

/* own.c. These add calls of cagecheck: this step, those in a shell script on disk, and those
 * that any other program may make. */
bool step_is_own(const Step *step);
StepHandler step_own;
void step_own_in_script(const Step *step, const char *word);
void step_own_within(const Step *step);

/* What the files that a unified diff names will hold is not worked out. */
void step_apply_diff(const Step *step, const char *diff);

/* With GAP_HOME for a ~/ that the shell leaves to the program, or expands after an =. */
const char *shell_with_home(const Shell *shell, const char *path);

bool shell_is_assignment(const char *word);
size_t shell_count_assignments(const char *command, const char *name);

/* With ~, the variables that name the user's own folders and those the command set filled in. */
const char *shell_fill(const Shell *shell, const char *word);

/* Whether the text stands for each file that a `find` comes upon. */
bool shell_is_found(const char *text);

bool step_names_python(const char *word);
bool step_is_python_file(const char *name);
bool shell_file_exists(const Shell *shell, const char *word);

/* These add Python that runs. A module's words are its name and then its arguments. */
void step_run_text(const Step *step, const char *name, const char *text, const char *why_unknown);
void step_run_input(const Step *step);
void step_run_script(const Step *step, const char *word);
void step_run_examples(const Step *step, const char *word);
void step_run_module(const Step *step, Strings words);

/* False unless the step's name is that of a module or tool which runs its arguments. */
bool step_runner(const Step *step);

/* Takes a program that is named by its path for a script, if it is one. */
void step_executable(Step *step);
const char *step_run_shell_script(Step *step, const char *word);

/* False once there is an error, which passing a bound sets. */
bool shell_goes_on(const Shell *shell);

/* Goes one level down, for the caller to come back up. Past the bound it fails instead. */
bool shell_enter(Shell *shell);

/* Filled in, and from the folder, which is absolute but in a script. */
const char *shell_path(const Shell *shell, const char *word);

/* The file's text as the command has left it so far, or GAP. */
const char *shell_read(const Shell *shell, const char *word);
void shell_write(const Shell *shell, const char *word, const char *text, bool appends);

/* The arguments that are neither options nor the values of the `valued` ones. */
Strings step_operands(const Step *step, const char *valued);

/* Whether it has one of these words, just so. */
bool step_has_word(const Step *step, const char *words);

/* Its words after the program. */
Strings step_arguments(const Step *step);

/* Alone or among other letters; or by the start of its long name. */
bool step_has_option(const Step *step, char letter, const char *name);

/* Each value of an option, by its letter (or 0) or any start of its long names. */
Strings step_option_values(const Step *step, char letter, const char *names);

Strings shell_words_from(Strings words, size_t start);
