/* The Python that a commit of an agent's branch changes, and which of its findings are old. */
#pragma once

#include "engine/agent/workspace.h"
#include "engine/check.h"
#include "engine/git/git.h"
#include "engine/novelty.h"

typedef struct {
    const char *path;
    Bytes bytes;
    const char *fault; /* why it was not read; or NULL */
} PythonFile;

/* Set `novelty.policy`. Its arena owns the rest. */
typedef struct {
    Novelty novelty;
    VEC(PythonFile) files;
} BranchPython;

/* What `before` had is old, and so is what the default branch had where `after` parts from it.
 * `before` may be NULL. */
bool branch_python_read(const GitCall *call, const Workspace *workspace, const char *before,
                        const char *after, BranchPython *python, Error *error);

CheckRequest branch_python_request(BranchPython *python, const Workspace *workspace,
                                   const PythonFile *file);
