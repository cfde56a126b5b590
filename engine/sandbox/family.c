#include "engine/sandbox/family.h"

#include "engine/base/file.h"
#include "engine/base/proc.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LIST = 32 * 1024 * 1024, MOST_GENERATIONS = 4096 };

/* A child that is not reaped yet keeps its id, so no stranger is signalled. */
void family_signal_once(int number, Arena *arena, Processes *told)
{
    AUTO_ERROR Error unreadable = {0};
    AUTO_BUF Buf list = {0};
    file_read("/proc/thread-self/children", LONGEST_LIST, &list, &unreadable);
    const Processes before = *told;
    char *end = NULL;
    for (long child = strtol(buf_text(&list), &end, 10); child > 0; child = strtol(end, &end, 10))
        if (!VEC_HAS(&before, (pid_t)child) && kill((pid_t)child, number) == 0)
            VEC_PUSH(arena, told, (pid_t)child);
}

uint64_t family_signal(int number)
{
    AUTO_ARENA Arena arena = {0};
    Processes told = {0};
    family_signal_once(number, &arena, &told);
    return told.len;
}

void family_end(void)
{
    while (family_signal(SIGKILL) && TEMP_FAILURE_RETRY(waitpid(-1, NULL, __WALL)) > 0)
        while (waitpid(-1, NULL, __WALL | WNOHANG) > 0)
            continue;
}

pid_t family_parent(pid_t process)
{
    AUTO_ARENA Arena arena = {0};
    Strings fields = proc_stat(&arena, process, "stat");
    return fields.len > 1 ? (pid_t)strtol(fields.items[1], NULL, 10) : 0;
}

bool family_holds(pid_t process)
{
    for (int generation = 0; process > 1 && generation < MOST_GENERATIONS; generation++)
        if ((process = family_parent(process)) == getpid())
            return true;
    return false;
}
