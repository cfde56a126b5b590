/* What a check is given besides the code. An option is a value of RunOption and a row in options.c:
 * the dialog, the summary and the request are made from the rows. */
#pragma once

#include "app/open_file.h"
#include "engine/check/check.h"
#include "tui/widgets/prompt.h"

#define AUTO_SETUP CLEANUP(setup_free)

/* In the order in which they are shown and applied. */
typedef enum {
    RUN_FILES,
    RUN_STDIN_TEXT,
    RUN_STDIN_FILE,
    RUN_ARGUMENTS,
    RUN_PROJECT,
    RUN_PYTEST,
    RUN_KEEP,
    RUN_PYTHON,
    RUN_POLICY,
    RUN_OBSERVE,
    RUN_TIME,
    RUN_MEMORY,
    RUN_OUTPUT,
    RUN_FILE_SIZE,
    RUN_DISK,
    RUN_FILE_COUNT,
    RUN_PROCESSES,
    RUN_THREADS,
    RUN_PICK,
    RUN_REHEARSE,
    RUN_FOLDER,
    RUN_OTHER_FOLDERS,
    RUN_INTO,
    RUN_OPTION_COUNT
} RunOption;

/* `RunOptions options = {0}` sets nothing. */
typedef struct {
    Arena arena;
    const char *values[RUN_OPTION_COUNT]; /* as typed; NULL where the usual holds */
    Inputs stored;                        /* those of a receipt that was reopened */
    const char *stored_place;             /* and where it stood in its project */
    bool has_language;                    /* as a rehearsal that was reopened has */
    RehearsedLanguage language;
    OpenFile file;       /* that the snippet came from, or was last saved to */
    uint64_t file_step;  /* of the editor's history, which brought that in */
    const char *follows; /* the hash of what the text was when it last got a verdict */
} RunOptions;

/* A request with all but its name, origin and input. It must not move, and borrows the options. */
typedef struct {
    Arena arena;
    const RunOptions *options;
    Policy policy;
    CheckRequest request;
    const char *keep; /* the folder for the files that it makes, or NULL */
    Strings folders;  /* to rehearse in */
} CheckSetup;

typedef struct {
    const char *label, *help;
    const char *usual; /* shown while it is not set; a limit shows the policy's instead */
    bool (*apply)(CheckSetup *setup, const char *value, Error *error);
    PromptKind typed_as;
    const char *brief; /* its name in a sentence; a limit goes by its key */
    Remedy remedy;     /* that it supplies */
    bool is_switch;    /* its value is "on" or NULL */
    bool lasting;      /* it stays for the next snippet */
    const char *limit; /* its key in the policy's [limits], */
    RuleId rule;       /* and the rule that passing it breaks */
} OptionRow;

extern const OptionRow option_rows[RUN_OPTION_COUNT];

/* NULL or "" unsets it. */
void options_set(RunOptions *options, RunOption option, const char *value);

/* Sets them all, and that the code is rehearsed there. */
void options_set_folders(RunOptions *options, const Strings *folders);

/* What holds while the option is not set. */
const char *options_usual(Arena *arena, const RunOptions *options, RunOption option,
                          const Policy *policy);

/* Takes over the receipt's inputs, its project, its place there, and whether its tests were run. */
void options_take(RunOptions *options, const Receipt *receipt);

/* The option that may supply what this finding lacked. */
bool options_asked_by(const Finding *finding, const Receipt *receipt, RunOption *option);

/* Whether a check could use this value. */
bool options_try(const RunOptions *options, RunOption option, const char *value, Error *error);

/* Reads the policy and the input files as they are now. Free the setup either way. */
bool options_setup(const RunOptions *options, CheckSetup *setup, Error *error);
void setup_free(CheckSetup *setup);

void options_free(RunOptions *options);

/* The path with ~ expanded. Refuses a pipe or a device, since reading one could block for good. */
const char *options_ordinary_file(Arena *arena, const char *typed, Error *error);

/* The path as typed, with a leading ~ expanded. */
const char *options_expanded(Arena *arena, const char *typed);
