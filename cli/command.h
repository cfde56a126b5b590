/* A command is a descriptor and one function, in a file of its own, and a row of COMMANDS.
 * Dispatch, parsing and help all follow from the descriptor. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <stdint.h>

typedef enum {
    STATUS_YES = 0, /* also PASSED and CLEAR */
    STATUS_NO = 1,  /* also BLOCKED */
    STATUS_FAILED = 2,
    STATUS_HELD = 3,
} Status;

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    char letter; /* its short form, or 0 */
    bool repeats;
} Option;

// clang-format off
#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})
#define OPTION_JSON {"json", NULL, "print one JSON object a line"}
#define OPTION_POLICY {"policy", "NAME|FILE", "use NAME.ini beside the default policy, or FILE"}
#define OPTION_PYTHON {"python", "PATH", "the interpreter (default: the active venv, or python3)"}
#define OPTION_PROJECT {"project", "DIR", "let it read and import the repository DIR"}
// clang-format on

typedef struct {
    const Option *option;
    const char *value; /* "" where it takes none */
} GivenOption;

typedef struct {
    Arena *arena; /* lasts as long as the command */
    VEC(GivenOption) options;
    Strings operands;
    Strings passed_on; /* what followed --, for a command that passes it on */
} Args;

#define ANY_NUMBER SIZE_MAX

typedef struct {
    const char *name;
    const char *summary;  /* for the list of commands */
    const char *operands; /* for the usage line, or NULL */
    const char *details;  /* for its own help, or NULL */
    size_t least, most;   /* operands */
    bool passes_on;
    /* Its operands are another command, so the first of them ends the options. Those take one dash
     * or two, and cannot be shortened. */
    bool wraps;
    const Option *options; /* or NULL */

    /* If it sets the error, whatever its status, main shows that. */
    Status (*run)(const Args *args, Error *error);
} Command;

/* In the order of the help. */
#define COMMANDS(X)                                                                                \
    X(tui)                                                                                         \
    X(check)                                                                                       \
    X(scan)                                                                                        \
    X(run)                                                                                         \
    X(agent)                                                                                       \
    X(approve)                                                                                     \
    X(reject)                                                                                      \
    X(show)                                                                                        \
    X(log)                                                                                         \
    X(replay)                                                                                      \
    X(release)                                                                                     \
    X(gate)                                                                                        \
    X(hook)                                                                                        \
    X(mcp)                                                                                         \
    X(verify)                                                                                      \
    X(export)                                                                                      \
    X(forget)                                                                                      \
    X(explain)                                                                                     \
    X(doctor)                                                                                      \
    X(policy)                                                                                      \
    X(presets)                                                                                     \
    X(rules)

#define COMMAND_DECLARE(name) extern const Command cmd_##name;
COMMANDS(COMMAND_DECLARE)

/* Ends with NULL. */
extern const Command *const command_table[];

/* If there is none, the error suggests the nearest. */
const Command *command_find(const char *name, Error *error);

/* argv[0] is the command's name. Every command takes --help, and then needs no operands. */
bool command_parse(const Command *command, int argc, char **argv, Args *args, Error *error);

/* The option's value, or NULL if it was not given; whether it was; every value that it was given.
 */
const char *args_value(const Args *args, const char *name);
bool args_has(const Args *args, const char *name);
Strings args_values(const Args *args, const char *name);
