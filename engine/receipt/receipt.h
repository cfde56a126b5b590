/* The result of one check, scan, rehearsal or command. Its arena owns all that it points to. Every
 * string in it is valid UTF-8 with secrets masked, and is still untrusted: it may hold escapes and
 * any other character. */
#pragma once

#include "engine/finding/finding.h"
#include "engine/policy/inputs.h"
#include "engine/receipt/claim.h"
#include "engine/receipt/command_run.h"
#include "engine/receipt/rehearsed.h"

typedef struct {
    const char *name; /* relative to the working folder */
    uint64_t size;
} RunFile;

typedef struct {
    const char *name; /* qualified, as Class.method */
    int line;
} RunFunction;

/* A file for keep.h, just as the run left it: neither its name nor its content is masked. */
typedef struct {
    const char *name;
    Bytes content;
    const char *fault; /* why it has no content, or NULL */
} MadeFile;

typedef struct {
    const char *name;   /* from the project's top */
    const char *sha256; /* NULL if it was not read */
    bool scanned;       /* since it was not as committed */
    bool given;         /* as an input file, and not found in the project */
    const char *from;   /* such a file's, masked */
} ProjectModule;

/* What the code can import from its project, by any line and at any depth. */
typedef struct {
    VEC(ProjectModule) files;
    VEC(ProjectModule) written; /* those that the code itself wrote */
    Strings sought; /* paths with no suffix, at which a new module would be imported too */
} ProjectModules;

typedef struct {
    uint64_t passed, failed, skipped;
} RunTests;

typedef struct {
    int exit; /* the exit status, or minus the signal that ended it */
    bool ended_by_cage;
    const char *out, *err;
    int64_t ms;
    uint64_t peak_memory;
    VEC(RunFile) files;            /* made or changed in the working folder, by name */
    VEC(RunFunction) never_called; /* by line */
    Strings project_modules;       /* imported from the project in this run */
    RunTests *tests;    /* pytest's counts. Without pytest, zeros if it has tests and none ran */
    VEC(MadeFile) made; /* only where the request asked; never stored */

    const char *python, *python_version; /* empty for another language */
    Strings layers;                      /* "landlock", "seccomp", "namespaces" */
    int landlock_abi;
    Strings self_test; /* the probes that were refused before the snippet entered */
} Run;

typedef enum {
    RECEIPT_CHECK,     /* of a snippet: its findings, and its `run` if it was dispatched */
    RECEIPT_SCAN,      /* findings alone. It is never stored, and has no id, time or hash */
    RECEIPT_COMMAND,   /* `command`, whose line is the source */
    RECEIPT_REHEARSAL, /* as a check, with `rehearsal` */
    RECEIPT_ERASED,    /* of any kind: only id, at, origin, name, sha256 and verdict are left */
} ReceiptKind;

typedef struct {
    Arena arena;
    ReceiptKind kind;
    const char *id;      /* 16 hexadecimal digits */
    const char *at;      /* as clock_now_text gives it */
    const char *version; /* of CageCheck */
    const char *origin;  /* "cli", "console" */
    const char *name;
    const char *project;      /* the folder or repository that the code belongs to, or NULL */
    const char *project_file; /* where it stood in that, or NULL */
    bool is_in_no_file;       /* though it has a place, as a hook gives a command. Not stored */
    ProjectModules modules;

    /* Any of these may be NULL. */
    Claim claim;
    const char *path;                /* of the file that held the code, absolute */
    const char *repository, *commit; /* the top of its working tree, and what was checked out */
    const char *title, *prose;       /* of the answer that the code was taken from */
    const char *follows;             /* the sha256 of the version that this one was made from */

    const char *sha256;        /* of the bytes after intake, before masking */
    Bytes source;              /* those bytes, masked; intake_decode makes them text */
    bool source_masked;        /* masking changed them */
    Strings intake;            /* what intake did */
    struct ChatAnswer *answer; /* that it was taken from, or NULL */
    Strings packages;          /* as intake_packages gives them */

    Inputs inputs; /* masked */
    bool inputs_masked;
    bool observe, pytest;
    bool change_only; /* it judges only what a change brought in, and by the scan alone */

    const char *policy_name, *policy_path, *policy_text; /* the path may be NULL */
    bool approve_held;
    Limits limits;

    Verdict verdict;
    FindingList findings; /* in findings_sort's order */
    size_t findings_omitted;
    Run *run;             /* NULL if nothing ran */
    CommandRun *command;  /* with RECEIPT_COMMAND */
    Rehearsed *rehearsal; /* with RECEIPT_REHEARSAL */
} Receipt;

#define RECEIPT_TOO_MANY "It has too many findings to tell which of them are new."

/* Makes notes of the findings that a change did not bring in, or drops them, and judges the receipt
 * by the rest. */
void receipt_excuse(Receipt *receipt, const FindingList *existing, bool drop);

/* NULL unless it is the review of a branch. */
const ReviewedBranch *receipt_branch(const Receipt *receipt);

void receipt_free(Receipt *receipt);
