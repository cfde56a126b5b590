/* The children of a process that reaps orphans, and so in turn all that descends from it. */
#pragma once

#include "engine/base/proc.h"
#include "engine/base/vec.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Signals each child, and counts them. */
uint64_t family_signal(int number);

/* Signals each child that is not in `told` yet, and adds it. */
void family_signal_once(int number, Arena *arena, Processes *told);

/* Kills and reaps until none is left. */
void family_end(void);

/* 0 if the process is gone. */
pid_t family_parent(pid_t process);

/* Whether this process descends from the caller. */
bool family_holds(pid_t process);
