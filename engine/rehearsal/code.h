/* From the code that a person gave to what a rehearsal runs, and what the scan says of it. */
#pragma once

#include "engine/lang/language.h"
#include "engine/rehearsal/rehearsal.h"

typedef struct {
    const char *name; /* a file's path as given, or "stdin" */
    Bytes bytes;      /* as pasted or saved */
    const char *path; /* of the file that they were read from; or NULL */
    bool is_command;  /* they are bash, and run as by `bash -c` */
    bool has_language;
    RehearsedLanguage language; /* else by the name, the #! line or the content */
    const char *python;         /* the interpreter, or NULL for the user's usual one */
    Inputs inputs;              /* its files lie beside the program */
    const char *pick;           /* the blocks of an answer to take, as "2" or "1,a.py"; or NULL */
    const char *into; /* the file or folder that an answer's code is to be written to; or NULL */
    bool is_tests;    /* pytest is to run it */
} GivenCode;

typedef struct {
    const char *path;
    struct stat info; /* before it was read */
} ScannedFile;

typedef struct {
    RehearsedLanguage language;
    Source source;
    Inputs inputs; /* with the files of its answer, and its neighbours from outside the folders */
    const char *python;
    bool is_tests;
    bool is_pasted;            /* no file holds just these bytes */
    VEC(ScannedFile) in_place; /* those that run where they lie, in the folders */
} Code;

/* The request has its policy and folders, and gets all else but its store. It all lives in the
 * findings' arena. */
bool code_prepare(const GivenCode *given, Code *code, RehearsalRequest *request, Findings *findings,
                  Error *error);

/* Only its first step, which gives the language and the source. */
bool code_read(Arena *arena, const GivenCode *given, RehearsalRequest *request, Code *code,
               Error *error);

/* After the run: names the lines that did not run, and holds it if a scanned file was rewritten. */
void code_conclude(const Code *code, const RehearsalResult *result, Findings *findings);
