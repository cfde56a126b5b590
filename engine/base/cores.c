#include "engine/base/cores.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"

#include <sched.h>
#include <sys/param.h>

/* cpu.max holds "max PERIOD" or "QUOTA PERIOD". */
static size_t quota_in(Arena *arena, const char *group)
{
    enum { LONGEST = 256 };
    Bytes text =
        file_content(arena, arena_printf(arena, "/sys/fs/cgroup%s/cpu.max", group), LONGEST);
    char *rest;
    size_t quota = strtoul(text_or_empty(text.data), &rest, 10), period = strtoul(rest, NULL, 10);
    return quota && period ? quota / period : SIZE_MAX;
}

size_t cores_usable(void)
{
    cpu_set_t allowed;
    size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    AUTO_ARENA Arena arena = {0};
    const char *line = strstr(proc_read(&arena, PROC_SELF, "cgroup"), "0::/");
    for (const char *group = line ? text_until(&arena, line + strlen("0::"), "\n") : "/";;
         group = path_folder(&arena, group)) {
        size_t quota = quota_in(&arena, group);
        cores = MIN(cores, quota);
        if (text_equal(group, "/"))
            return MAX(cores, 1);
    }
}
