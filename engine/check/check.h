/* The whole way of a snippet: intake, scan, cage, verdict. Front ends reach check_run only through
 * app/check.h, which records the receipt before anyone sees it. */
#pragma once

#include "engine/receipt/receipt.h"

typedef struct {
    const char *name;   /* a file's path as given, a preset's name, or "stdin" */
    const char *origin; /* "cli", "console" */
    Bytes input;        /* as pasted or saved */
    const Policy *policy;
    const char *project; /* the folder that the code belongs to, with links resolved; or NULL */
    const char *project_file; /* where it stands in that; NULL to go by `name` */
    bool pytest;              /* run its tests, in place of its top level */
    bool keep;                /* hold on to the files that it makes, for keep.h */
    const char *python;       /* --python, or NULL for the user's usual one */
    bool observe;             /* run it even if the scan blocks it */
    bool as_saved;            /* take the input by intake_read_saved */
    bool is_in_no_file;       /* as a receipt has it */
    Inputs inputs;
    const char *pick; /* the blocks of an answer to take, as "2" or "1,a.py"; or NULL */
    const struct ChatAnswer *answer; /* that the input was taken from before; or NULL */
    const char *path;                /* of the file that `input` was read from, or NULL */
    const char *folder;  /* where code that is in no file would find modules of its own; or NULL */
    const char *follows; /* as a receipt has it */

    /* For check_run, from new_findings.h: these findings are only noted, and nothing runs. */
    const FindingList *existing;
} CheckRequest;

/* On failure there is no verdict, and nothing to free. While it runs, check_run reaps the calling
 * process's orphans; if that process dies, so does everything in the cage. */
bool check_run(const CheckRequest *request, Receipt *receipt, Error *error);

/* Intake and scan alone: CLEAR, HELD or BLOCKED. */
bool check_scan(const CheckRequest *request, Receipt *receipt, Error *error);
