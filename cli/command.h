/* A command is a descriptor and one function, in a file of its own, and a row of command_table.
 * Dispatch, parsing, help and completion all follow from the descriptor. */
#pragma once

#include "app/record.h"

typedef enum {
    STATUS_YES = 0, /* also PASSED and CLEAR */
    STATUS_NO = 1,  /* also BLOCKED */
    STATUS_FAILED = 2,
    STATUS_HELD = 3,
} Status;

/* Sets the error, and gives STATUS_FAILED. */
Status status_fail(Error *error, const char *format, ...) PRINTF_LIKE(2);

Status status_of_verdict(Verdict verdict);
Status status_of_decision(DecideResult result);

/* What is opened for a command before it runs. The record is the one that its operand names. */
enum { NEEDS_POLICY = 1, NEEDS_TO_READ = 2, NEEDS_TO_WRITE = 4, NEEDS_RECORD = 8 };

/* What a value or an operand is, and so what a shell offers for it. See cli/cmd_complete.c. */
typedef enum {
    ARG_PLAIN, /* nothing is offered, or passed on */
    ARG_FILE,
    ARG_FOLDER,
    ARG_COMMAND, /* with its arguments */
    ARG_POLICY,
    ARG_THEME,
    ARG_SNIPPET,
    ARG_RUN_PRESET,
    ARG_RULE,
    ARG_FILTER, /* of app/query.h, by the option's name */
    ARG_RECEIPT,
    ARG_AGENT,
    ARG_BRANCH,
} ArgKind;

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    char letter; /* its short form, or 0 */
    bool repeats;
    ArgKind kind;
} Option;

// clang-format off
#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})
#define OPTION_JSON {"json", NULL, "print one JSON object a line"}
#define OPTION_POLICY {"policy", "NAME|FILE", "use NAME.ini beside the default policy, or FILE", \
                       .kind = ARG_POLICY}
#define OPTION_PYTHON {"python", "PATH", "the interpreter (default: the active venv, or python3)", \
                       .kind = ARG_FILE}
#define OPTION_PROJECT {"project", "DIR", "let it read and import the repository DIR", \
                        .kind = ARG_FOLDER}
#define OPTION_YES {"yes", NULL, "do not ask; needed where there is no terminal", 'y'}
#define OPTION_SARIF {"sarif", NULL, "print one SARIF 2.1.0 log, for code scanning"}
#define OPTION_JOBS {"jobs", "N", "work on N files at once (default: one a core)", .letter = 'j'}
// clang-format on

typedef struct {
    const Option *option;
    const char *value; /* "" where it takes none */
} GivenOption;

typedef struct Command Command;

typedef struct {
    Arena *arena;           /* lasts as long as the command */
    const Command *command; /* the subcommand, if the words name one */
    VEC(GivenOption) options;
    Strings operands;
    Strings passed_on; /* what followed --, for a command that passes it on */

    /* As far as the command `needs` them. */
    const Policy *policy;
    Db *db;
    Record *record;
} Args;

struct Command {
    const char *name;    /* a subcommand's is both words, as in "agent start" */
    const char *summary; /* for the list of commands */
    const char *details; /* for its own help, or NULL */

    /* As the usage line has them, which also says how many there are; NULL for none. There is one,
     * or with "..." more. It may be left out if it starts with "[", or "| --" offers an option. */
    const char *operands;
    bool takes_two; /* no more and no fewer; only the first is of the next kind */
    ArgKind kind;
    ArgKind passes_on; /* what follows --, if that is passed on */
    /* Its operands are another command, so the first of them ends the options. Those take one dash
     * or two, and cannot be shortened. */
    bool wraps;
    const Option *options; /* or NULL */

    /* The first operand chooses one, and options may stand on either side of it. Ends with a row
     * that has no name; or NULL. */
    const Command *subcommands;

    unsigned needs;

    /* If it sets the error, whatever its status, main shows that. NULL if it needs a subcommand. */
    Status (*run)(const Args *args, Error *error);
};

extern const Command cmd_tui, cmd_check, cmd_try, cmd_diff, cmd_scan, cmd_run, cmd_agent,
    cmd_approve, cmd_reject, cmd_dismiss, cmd_reopen, cmd_apply, cmd_undo, cmd_show, cmd_log,
    cmd_approvals, cmd_report, cmd_replay, cmd_release, cmd_gate, cmd_share, cmd_hook, cmd_mcp,
    cmd_verify, cmd_export, cmd_forget, cmd_explain, cmd_doctor, cmd_policy, cmd_grants,
    cmd_presets, cmd_rules, cmd_complete;

/* In the order of the help. Ends with NULL. */
extern const Command *const command_table[];

/* If there is none, the error suggests the nearest. */
const Command *command_find(const char *name, Error *error);

/* The last word of its name. */
const char *command_word(const Command *command);

/* How many operands it takes at most. */
size_t command_most(const Command *command);

typedef VEC(const Option *) Options;

/* Its own, those of its subcommands, and --help. */
Options command_options(Arena *arena, const Command *command);

/* The line is as main has it. If it names no command, it is the console's. Every command takes
 * --help, and then needs no operands. */
bool command_parse(int argc, char **argv, Args *args, Error *error);

/* The first half of that, for a line that may be unfinished. Nothing is counted, and all that
 * follows the end of the options is in `passed_on`. */
bool command_read(int argc, char **argv, Args *args, Error *error);

Status command_run(Args args, Error *error);

/* The option's value, or NULL; whether it was given; every value that it was given. */
const char *args_value(const Args *args, const char *name);
bool args_has(const Args *args, const char *name);
Strings args_values(const Args *args, const char *name);

/* The first operand, or NULL. */
const char *args_operand(const Args *args);

/* Fails if both of these options were given. */
bool args_either(const Args *args, const char *one, const char *other, Error *error);

/* Leaves `number` as it is if the option was not given. One too large becomes the largest. */
bool args_number(const Args *args, const char *name, size_t least, size_t *number, Error *error);
