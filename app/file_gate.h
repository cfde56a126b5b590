/* Whether a changed file may enter the repository: it brings no new finding but those that stand
 * approved there, or its bytes stand approved. What is stopped gets a receipt, so that a hold
 * reaches the queue. */
#pragma once

#include "app/finding_approval.h"
#include "app/gate.h"
#include "engine/change/judge.h"
#include "engine/finding/remedies.h"

#define AUTO_FILE_GATE CLEANUP(file_gate_free)

typedef struct {
    bool passes;
    bool is_clear; /* nothing new blocks or holds it, and `gate` was not asked */
    Gate gate;
    Record record; /* of what is new. It was stored if it has a position */
} FileGate;

/* Nothing runs. Bytes that a person rejected are stopped without being queued again. `*db` is
 * opened if it is NULL and is needed. Free the result either way. */
bool file_gate_judge(Db **db, const JudgedFile *file, FileGate *file_gate, Error *error);

/* The same for one of many, whose repository's shared approvals are read once. `findings_only` is
 * as in ApprovalPlace. */
bool file_gate_judge_in(Db **db, Shared *shared, bool findings_only, const JudgedFile *file,
                        FileGate *file_gate, Error *error);

/* The outcome in lines for a model: each new finding with its safe alternative, the receipt, and
 * what to do next. It names no policy line, which is for a person. Secrets are masked, and what a
 * terminal would obey is spelled out. */
const char *file_gate_advice(Arena *arena, const FileGate *file_gate, RemedyTerms terms);

/* The same without its last line. */
const char *file_gate_report(Arena *arena, const FileGate *file_gate, RemedyTerms terms);

/* Just the findings, of any receipt. */
void file_gate_add_findings(Arena *arena, const Receipt *receipt, RemedyTerms terms, Buf *out);

/* All that a hook needs, in a form that can pass between processes. */
typedef struct {
    bool passes;
    bool held;                 /* what was stopped waits for a person */
    const char *report, *next; /* why it was stopped, and what to do next */
} FileGateReply;

bool file_gate_reply(Db **db, Arena *arena, const JudgedFile *file, FileGateReply *reply,
                     Error *error);

void file_gate_free(FileGate *file_gate);
