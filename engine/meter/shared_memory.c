#include "engine/meter/shared_memory.h"

#include "engine/base/text.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_REMEMBERED = 100000 };

/* A line of `maps`: START-END MODES OFFSET DEVICE INODE NAME. What is seen for the first time is
 * taken for the newest request, of which most may be unmapped by now. */
static uint64_t size_of(Arena *arena, SharedMemory *shared, const Strings *fields, Bytes key)
{
    char *rest = NULL;
    uint64_t start = strtoull(fields->items[0], &rest, 16), end = strtoull(rest + 1, NULL, 16);
    uint64_t extent = strtoull(fields->items[2], NULL, 16) + end - start;
    uint64_t *known = map_get(&shared->sizes, key);
    if (!known && shared->sizes.len < MOST_REMEMBERED) {
        known = ARENA_NEW(arena, uint64_t);
        *known = shared->asked;
        *map_put(arena, &shared->sizes, arena_bytes(arena, key)) = known;
    }
    return known ? *known = MAX(*known, extent) : MAX(shared->asked, extent);
}

uint64_t shared_memory_size(Arena *arena, SharedMemory *shared, const Processes *processes)
{
    AUTO_ARENA Arena lines = {0};
    Map counted = {0};
    uint64_t total = 0;
    for (size_t at = 0; shared->asked && at < processes->len; at++) {
        char *rest = (char *)proc_read(&lines, processes->items[at], "maps");
        for (const char *line; (line = strsep(&rest, "\n"));) {
            Strings fields =
                text_ends(line, " (deleted)") ? text_words(&lines, line, " ") : (Strings){0};
            if (fields.len < 5 || !text_ends(fields.items[1], "s"))
                continue;
            Bytes key = bytes_of(arena_printf(&lines, "%s %s", fields.items[3], fields.items[4]));
            uint64_t size = size_of(arena, shared, &fields, key);
            total += map_add(&lines, &counted, key) ? size : 0;
        }
    }
    return total;
}

void shared_memory_expect(Arena *arena, SharedMemory *shared, pid_t process, uint64_t size)
{
    shared_memory_size(arena, shared, &(Processes){&process, 1, 1});
    shared->asked = MAX(size, 1);
}
