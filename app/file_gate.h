/* Whether a changed file may enter the repository: it brings no new finding, or its bytes stand
 * approved. What is stopped gets a receipt, so that a hold reaches the queue. */
#pragma once

#include "db/gate.h"
#include "engine/change/changes.h"

#define AUTO_FILE_GATE CLEANUP(file_gate_free)

typedef struct {
    bool passes;
    bool is_clear; /* nothing new blocks or holds it, and `gate` was not asked */
    Gate gate;
    Record record; /* of what is new. It was stored if it has a position */
} FileGate;

/* Nothing runs. Bytes that a person rejected are stopped without being queued again. `*db` is
 * opened if it is NULL and is needed. Free the result either way. */
bool file_gate_of_change(Db **db, Changes *changes, const ChangedPython *file, const char *origin,
                         FileGate *file_gate, Error *error);

/* A NUL follows each version's bytes. */
typedef struct {
    const Policy *policy;
    const char *origin;  /* "hook", "mcp" */
    const char *path;    /* as the receipt names it */
    const char *project; /* the folder that it belongs to, for the Queue; or NULL */
    Bytes before;        /* its data is NULL for a new file */
    Bytes after;
    bool is_python; /* whatever its name and first line say */

    /* In place of `before`, from a caller that compared several files; or NULL. */
    const FindingList *existing;
} FileWrite;

/* The same judgement for a file that is about to be written, by the findings that `before` lacks.
 * What is blank or is not Python is clear. Python that cannot be decoded is an error. */
bool file_gate_of_write(Db **db, const FileWrite *write, FileGate *file_gate, Error *error);

/* Whether what was stopped waits for a person. */
bool file_gate_is_held(const FileGate *file_gate);

/* The outcome in lines for a model: each new finding with its safe alternative, the receipt, and
 * what to do next. It names no policy line, which is for a person. Secrets are masked, and what a
 * terminal would obey is spelled out. */
const char *file_gate_advice(Arena *arena, const FileGate *file_gate);

/* Its two halves: all but the last line, and for what was stopped, what to do next. */
const char *file_gate_report(Arena *arena, const FileGate *file_gate);
const char *file_gate_next_step(const FileGate *file_gate);

void file_gate_free(FileGate *file_gate);
