/* Counts a check's disk, files, processes and threads against their limits. Counts are checked as
 * they grow. The disk is polled, and checked again at the run's end. */
#pragma once

#include "engine/base/proc.h"
#include "engine/check/cage/state.h"

/* Libraries reserve far more than they touch. A single request above this is the limit passed. */
uint64_t usage_largest_request(const Limits *limits);

/* Before a call that may make one more. */
void usage_count_task(Cage *cage, bool thread);
void usage_count_file(Cage *cage);

void usage_poll(Cage *cage);
void usage_check_disk(Cage *cage);

Processes usage_processes(Arena *arena, Cage *cage);

/* A thread is let through to start a process, which it has done by the time of its next call. */
void usage_note_fork(Cage *cage, pid_t thread);
