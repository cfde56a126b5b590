/* Numbered items, done in forked workers and handed back in their order. Workers die with the
 * process that started them. The caller must hold no open database: SQLite's locks do not survive
 * a fork. */
#pragma once

#include "engine/base/buf.h"

enum { WORKERS_MOST = 256 };

typedef struct {
    bool done;
    char *failure; /* why the item has no result, or NULL */
    int code;      /* what `work` returned */
    Buf out, err;  /* what it wrote to standard output and standard error */
} WorkResult;

typedef struct {
    size_t items, workers;
    void *context;

    /* In a worker: for each of its items, and after the last, which may be NULL. */
    int (*work)(void *context, size_t item);
    void (*leave)(void *context);

    /* In the caller: for each item in order, until it returns false; and several times a second,
     * which may be NULL. */
    bool (*take)(void *context, size_t item, const WorkResult *result);
    void (*tick)(size_t done);
} Work;

/* For a process that scans many files, and its workers. Else each file's memory goes back to the
 * kernel, and the next file faults it in again. */
void workers_keep_memory(void);

/* A worker that dies fails its one item, and is replaced. Returns whether every item was taken. */
bool workers_run(const Work *work);
