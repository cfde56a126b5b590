/* Runs a snippet behind the walls, under the witness, and says what it did. */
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
    bool pytest, keep;
} CageRequest;

/* The run's texts are raw here: not masked, and not always UTF-8. */
typedef struct {
    Run run;
    Bytes out, err;
    bool compiled; /* the interpreter accepted the source */
} CageResult;

/* The result lives in the findings' arena. Fails, with nothing run, if a wall cannot be built or
 * the interpreter does not start. Nothing that it started outlives it. */
bool cage_run(const CageRequest *request, Findings *findings, CageResult *result, Error *error);
