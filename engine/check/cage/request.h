/* What a check's cage is asked to run, and what it gives back. */
#pragma once

#include "engine/check/cage/interpreter.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/receipt.h"

typedef struct {
    const Source *source;
    const Inputs *inputs;
    const Interpreter *python;
    const Policy *policy;
    bool leave_files_to_landlock; /* the witness reports and does not refuse, to probe that wall */
    const Project *project;       /* surveyed; or NULL */
    const char *name;             /* the file that the source may have come from, or NULL */
    const char *folder;           /* as a CheckRequest has it */
    bool pytest, keep;
} CageRequest;

/* The run's texts are raw here: not masked, and not always UTF-8. */
typedef struct {
    Run run;
    Bytes out, err;
    bool compiled; /* the interpreter accepted the source */
} CageResult;
