#include "engine/base/proc.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"

Processes proc_all(Arena *arena)
{
    Processes all = {0};
    AUTO_FOLDER DIR *folder = opendir("/proc");
    FOLDER_EACH (entry, folder) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0)
            VEC_PUSH(arena, &all, process);
    }
    return all;
}

const char *proc_read(Arena *arena, pid_t process, const char *entry)
{
    enum { LONGEST = 1024 * 1024 };
    AUTO_ERROR Error gone = {0};
    AUTO_BUF Buf text = {0};
    const char *path = process == PROC_SELF ? arena_printf(arena, "/proc/self/%s", entry)
                                            : arena_printf(arena, "/proc/%d/%s", process, entry);
    (void)file_read(path, LONGEST, &text, &gone);
    return arena_strdup(arena, buf_text(&text));
}

const char *proc_field(Arena *arena, pid_t process, const char *entry, const char *label)
{
    const char *found = strstr(proc_read(arena, process, entry), label);
    return found ? found + strlen(label) : NULL;
}

Strings proc_stat(Arena *arena, pid_t process, const char *entry)
{
    const char *name_end = strrchr(proc_read(arena, process, entry), ')');
    return text_words(arena, name_end ? name_end + 1 : "", " ");
}

uint64_t proc_sum(const Processes *processes, const char *file, const char *label)
{
    uint64_t sum = 0;
    VEC_EACH (process, processes) {
        AUTO_ARENA Arena arena = {0};
        const char *number = proc_field(&arena, *process, file, label);
        sum += number ? strtoull(number, NULL, 10) : 0;
    }
    return sum;
}
