/* Which of the snippet's functions ran. From Python 3.12 the boot script reports each first entry.
 * Before that there is no such hook that leaves a hot loop at full speed, so it gives the address
 * of a counter that the interpreter moves on entry, and the witness looks there before a process
 * ends. */
#pragma once

#include "engine/receipt/receipt.h"

#include <sys/types.h>

typedef struct {
    RunFunction function;
    uint64_t counter; /* its address, or 0 */
    uint16_t at_rest;
    bool entered;
} WatchedFunction;

typedef struct {
    VEC(WatchedFunction) list;
    VEC(pid_t) finished; /* processes whose interpreter has begun to free its code */
} Functions;

void functions_add(Arena *arena, Functions *functions, pid_t process, RunFunction function,
                   uint64_t counter);
void functions_sample(Functions *functions, pid_t process);

/* Samples the process, and never again. */
void functions_sample_last(Arena *arena, Functions *functions, pid_t process);

/* Whether some are named as tests are, and none of those ran. */
bool functions_tests_unrun(const Functions *functions);

/* One that was compiled twice ran if either copy did. */
void functions_list_unentered(Arena *arena, const Functions *functions, Run *run);
