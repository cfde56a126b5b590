/* How long a run would have taken on an idle machine: its work and its sleep, and not its waits for
 * a core. Otherwise load would end a run before it came to what blocks it. */
#pragma once

#include "engine/base/proc.h"

#include <stdint.h>

typedef struct {
    int64_t started_ms, read_ms; /* by clock_ms */
    int64_t cage_ms, witness_ms; /* of processor time, at the last reading */
    int64_t counted_ms;
    size_t cores; /* 0 until it is needed */
} Stopwatch;

Stopwatch stopwatch_start(void);
/* From zero, for processes that have worked before. */
void stopwatch_restart(Stopwatch *stopwatch, const Processes *processes);
/* Takes a sample of the cage's processes, so it is to be called often. `listener` is where their
 * calls wait for the witness. */
int64_t stopwatch_read(Stopwatch *stopwatch, const Processes *processes, int listener);
