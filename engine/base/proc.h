/* What /proc says of processes. */
#pragma once

#include "engine/base/vec.h"

#include <stdint.h>
#include <sys/types.h>

typedef VEC(pid_t) Processes;

enum { PROC_SELF = -1 };

/* Every process that this one can see; none if /proc cannot be read. */
Processes proc_all(Arena *arena);

/* The text of an entry such as "status", up to about 1 MB; "" if the process is gone. */
const char *proc_read(Arena *arena, pid_t process, const char *entry);

/* The fields of such an entry as "stat" from the third on, which is the state. */
Strings proc_stat(Arena *arena, pid_t process, const char *entry);
/* What follows `label` in that text, or NULL. */
const char *proc_field(Arena *arena, pid_t process, const char *entry, const char *label);

/* The sum of a line such as "Threads: 3" over an entry of each process. */
uint64_t proc_sum(const Processes *processes, const char *file, const char *label);
