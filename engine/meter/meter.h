/* Attends a check or a rehearsal while it runs: serves its calls, reads its output, and keeps the
 * limits that the kernel cannot keep for an ordinary user. Time and memory are polled, so a run can
 * overshoot for a moment. */
#pragma once

#include "engine/meter/shared_memory.h"
#include "engine/meter/stopwatch.h"
#include "engine/receipt/receipt.h"
#include "engine/sandbox/sandbox.h"

typedef enum {
    LIMIT_TIME,
    LIMIT_MEMORY,
    LIMIT_FILE_SIZE,
    LIMIT_DISK,
    LIMIT_FILES,
    LIMIT_OUTPUT,
    LIMIT_PROCESSES,
    LIMIT_THREADS,
    LIMIT_ROOM, /* on the disk, for the user's other programs */
} Limit;

/* Set the first five. */
typedef struct {
    Sandbox *sandbox;
    const Limits *limits;
    Findings *findings;
    Action least;                                 /* for a limit's finding */
    void (*on_output)(void *, int stream, Bytes); /* gets the sandbox's context. 0 is stdout */

    int output[2]; /* to read it from; -1 after its end */
    ino_t input;   /* the memory file that is standard input */
    Stopwatch stopwatch;
    SharedMemory shared;
    uint64_t peak_memory;
} Meter;

/* Gives the sandbox's plan its standard streams, and starts it. Whatever it returns, call
 * meter_finish once the sandbox has ended. */
bool meter_start(Meter *meter, Bytes input, Plan *plan, Error *error);
/* Gives the process that waits at this call another standard input. Sets errno on failure. */
bool meter_replace_input(Meter *meter, const Notice *notice, Bytes input);
/* Reads the rest of the output. */
void meter_finish(Meter *meter);

typedef struct {
    bool called, traced;
    bool ended; /* a check's first process has exited */
} MeterNews;

/* Waits for the next thing, and deals with it. A wait for `only_calls` is cheaper. */
MeterNews meter_attend(Meter *meter, bool only_calls, int64_t wait_ms);

/* Measures the time and memory of these, which are all that it has. It is to be called often. */
void meter_poll(Meter *meter, Arena *arena, const Processes *processes);

/* Records that this limit was passed, and ends the run. */
void meter_pass(Meter *meter, Limit limit);

/* Writes the walls that stood, and how it ended, from a status as wait gives it. */
void meter_describe(const Meter *meter, int status, Run *run);
