/* Shared pages stay in use for as long as any part of their mapping does, also where no process has
 * them resident: after madvise, a partial munmap or a worker's exit. So such a mapping counts by
 * its whole size. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/proc.h"

#include <stdint.h>

/* `SharedMemory shared = {0}` is ready. */
typedef struct {
    uint64_t asked; /* the size of the newest request; 0 before the first */
    Map sizes;      /* of each mapping that was seen, by its device and inode */
} SharedMemory;

/* Before a process's request for one. */
void shared_memory_expect(Arena *arena, SharedMemory *shared, pid_t process, uint64_t size);
/* In bytes, of those that these processes still map. */
uint64_t shared_memory_size(Arena *arena, SharedMemory *shared, const Processes *processes);
