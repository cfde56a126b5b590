#include "engine/check/cage/functions.h"

#include "engine/base/text.h"
#include "engine/sandbox/notice.h"

#include <string.h>

enum { MOST_FUNCTIONS = 100000, MOST_FINISHED = 4096, LONGEST_NAME = 200 };

void functions_add(Arena *arena, Functions *functions, pid_t process, RunFunction function,
                   uint64_t counter)
{
    if (functions->list.len == MOST_FUNCTIONS)
        return;
    function.name = arena_copy(arena, function.name, strnlen(function.name, LONGEST_NAME));
    WatchedFunction watched = {function};
    if (counter && memory_read(process, counter, &watched.at_rest, sizeof watched.at_rest))
        watched.counter = counter;
    VEC_PUSH(arena, &functions->list, watched);
}

void functions_sample(Functions *functions, pid_t process)
{
    if (VEC_HAS(&functions->finished, process))
        return;
    VEC_EACH (watched, &functions->list) {
        uint16_t now;
        if (watched->counter && !watched->entered &&
            memory_read(process, watched->counter, &now, sizeof now))
            watched->entered = now != watched->at_rest;
    }
}

void functions_sample_last(Arena *arena, Functions *functions, pid_t process)
{
    functions_sample(functions, process);
    if (functions->finished.len < MOST_FINISHED)
        VEC_PUSH(arena, &functions->finished, process);
}

static int compare_lines(const void *left, const void *right)
{
    const RunFunction *a = left, *b = right;
    return a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);
}

bool functions_tests_unrun(const Functions *functions)
{
    bool any = false;
    VEC_EACH (watched, &functions->list) {
        const char *name = watched->function.name;
        if (!text_starts(name, "test_") && !strstr(name, ".test_"))
            continue;
        if (watched->entered)
            return false;
        any = true;
    }
    return any;
}

/* Returns whether it was not marked before. */
static bool mark(Arena *arena, Map *marks, const RunFunction *function)
{
    return map_add(arena, marks,
                   bytes_of(arena_printf(arena, "%d %s", function->line, function->name)));
}

void functions_list_unentered(Arena *arena, const Functions *functions, Run *run)
{
    AUTO_ARENA Arena keys = {0};
    Map settled = {0};
    VEC_EACH (watched, &functions->list)
        if (watched->entered)
            mark(&keys, &settled, &watched->function);
    VEC_EACH (watched, &functions->list)
        if (mark(&keys, &settled, &watched->function))
            VEC_PUSH(
                arena, &run->never_called,
                (RunFunction){arena_strdup(arena, watched->function.name), watched->function.line});
    VEC_SORT(&run->never_called, compare_lines);
}
