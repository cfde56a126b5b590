/* The limits that the kernel cannot keep for an ordinary user without changing verdicts: resident
 * memory, disk, and counts of files, processes and threads. Counts are checked as they grow. Memory
 * and disk are polled, so a run can overshoot for a moment, and are checked again at its end. */
#pragma once

#include "engine/base/proc.h"
#include "engine/check/cage/state.h"

typedef enum {
    METER_TIME,
    METER_MEMORY,
    METER_FILE_SIZE,
    METER_DISK,
    METER_FILES,
    METER_OUTPUT,
    METER_PROCESSES,
    METER_THREADS,
} Meter;

/* Records that this limit was passed, and ends the run. */
void meter_passed(Cage *cage, Meter meter);

/* Libraries reserve far more than they touch. A single request above this is the limit passed. */
uint64_t meter_largest_request(const Limits *limits);

/* Before a call that may make one more. */
void meter_count_task(Cage *cage, bool thread);
void meter_count_file(Cage *cage);

void meter_poll(Cage *cage);
void meter_check_disk(Cage *cage);

Processes meter_processes(Arena *arena, Cage *cage);

/* A thread is let through to start a process, which it has done by the time of its next call. */
void meter_note_fork(Cage *cage, pid_t thread);
void meter_note_call(Call *call);
