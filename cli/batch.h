/* What `check` and `scan` share: finding the inputs, judging them side by side, printing the
 * results in order, and exiting by the worst. */
#pragma once

#include "app/keep.h"
#include "app/record.h"
#include "cli/command.h"
#include "engine/check/check.h"

typedef struct Batch Batch;

struct Batch {
    const Args *args;
    CheckRequest request; /* the same for every input, but for its name and bytes */
    void *state;          /* the command's own */
    bool runs_code;
    bool all_as_saved; /* even a file that is named is not unwrapped */

    /* Optional. Runs once, when the policy is loaded and the inputs are counted. */
    bool (*prepare)(Batch *batch, Error *error);
    /* Judges batch->request, and gives the result to batch_show_scan or batch_show_record. With
     * several inputs it runs in a worker, so only what it prints outlasts it. */
    bool (*judge)(Batch *batch, Error *error);

    size_t count; /* of inputs, with folders opened */
    size_t workers;
    Db *db; /* with `runs_code`, outside an agent's cage: each process that judges opens its own */
    struct Runner *runner;
};

/* An input that fails is reported, and does not stop the rest. */
Status batch_run(Batch *batch, Error *error);

/* For `prepare`: one more input, which `judge` knows by its name alone. */
void batch_add_unread(Batch *batch, const char *path);

/* They take the verdict, and print the result in the form that was asked for. As text, a clean
 * result from a folder is only counted. */
void batch_show_scan(Batch *batch, const Receipt *receipt);
void batch_show_record(Batch *batch, const Record *record, const Kept *kept); /* or NULL */

/* Reads a file, or standard input for "-", up to the limit of intake. */
bool batch_read(const char *path, Buf *bytes, Error *error);

/* With --json, the line for an input that could not be judged. */
void batch_json_error(const Args *args, const char *word, const Error *error);
