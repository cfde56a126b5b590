/* Numbered jobs, done in forked workers and handed back in their order. Workers die with the
 * process that started them. The caller must hold no open database: SQLite's locks do not survive
 * a fork. */
#pragma once

#include "engine/base/mem.h"

#include <stdbool.h>

enum { WORKERS_MOST = 256 };

typedef struct {
    const char *failure; /* why the job has no result, or NULL */
    int code;            /* what `work` returned */
    Bytes out, err;      /* what it wrote to standard output and standard error */
} JobResult;

typedef struct {
    size_t jobs, workers;
    void *context;

    /* In a worker: for each of its jobs, and after the last. */
    int (*work)(void *context, size_t job);
    void (*leave)(void *context);

    /* In the caller: for each job in order, until it returns false; and several times a second. */
    bool (*take)(void *context, size_t job, const JobResult *result);
    void (*tick)(void *context, size_t done);
} Work;

/* A worker that dies fails its one job, and is replaced. Returns whether every job was taken. */
bool workers_run(const Work *work);
