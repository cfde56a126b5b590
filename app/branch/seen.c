#include "app/branch/seen.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/map.h"
#include "engine/change/stage.h"

#include <unistd.h>

#define SEEN "seen"

static const char *mark_of(Arena *arena, const Change *change)
{
    AUTO_BUF Buf identity = {0};
    change_add_identity(&identity, change);
    return digest_sha256(arena, buf_bytes(&identity));
}

bool *branch_seen_load(const char *id, const Changes *changes)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error has_none = {0};
    AUTO_BUF Buf text = {0};
    Map marks = {0};
    bool *seen = arena_alloc(changes->arena, changes->list.len + 1);
    (void)file_read(stage_path(&arena, id, SEEN), UINT32_MAX, &text, &has_none);
    for (Bytes rest = buf_bytes(&text), line; line_next(&rest, &line);)
        map_add(&arena, &marks, line);
    for (size_t at = 0; marks.len && at < changes->list.len; at++)
        seen[at] = map_get(&marks, bytes_of(mark_of(&arena, &changes->list.items[at])));
    return seen;
}

bool branch_seen_save(const char *id, const Changes *changes, const bool *seen, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    for (size_t at = 0; at < changes->list.len; at++)
        if (seen[at])
            buf_printf(&text, "%s\n", mark_of(&arena, &changes->list.items[at]));
    return file_save(stage_path(&arena, id, SEEN), buf_bytes(&text), S_IRUSR | S_IWUSR, true,
                     error);
}

/* Saving replaces the file, so the two can share it. */
void branch_seen_carry(const char *from, const char *to)
{
    AUTO_ARENA Arena arena = {0};
    (void)!link(stage_path(&arena, from, SEEN), stage_path(&arena, to, SEEN));
}
