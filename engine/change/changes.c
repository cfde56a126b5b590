#include "engine/change/changes.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

Content content_in_memory(Bytes bytes)
{
    return bytes.data ? (Content){CONTENT_IN_MEMORY, S_IFREG | DEFFILEMODE, .bytes = bytes}
                      : (Content){0};
}

static ChangeKind kind_of(const Change *change)
{
    const Content *before = &change->before, *after = &change->after;
    if (before->place == CONTENT_NONE)
        return CHANGE_ADDED;
    if (after->place == CONTENT_NONE)
        return CHANGE_REMOVED;
    if (!text_equal(change->from, change->path))
        return CHANGE_RENAMED;
    bool same = before->place == CONTENT_IN_GIT && after->place == CONTENT_IN_GIT &&
                text_equal(before->blob, after->blob);
    return same && !((before->mode ^ after->mode) & S_IFMT) ? CHANGE_MODE : CHANGE_CHANGED;
}

void change_add_identity(Buf *out, const Change *change)
{
    buf_printf(out, "%s%c%s%c%o %s %o %s\n", change->from, 0, change->path, 0, change->before.mode,
               change->before.blob, change->after.mode, change->after.blob);
}

void changes_add(Changes *changes, Change change)
{
    change.from = change.from ? change.from : change.path;
    change.kind = kind_of(&change);
    VEC_PUSH(changes->arena, &changes->list, change);
}

const char *change_path(Arena *arena, const Change *change)
{
    return text_equal(change->path, ".") ? change->root
                                         : path_join(arena, change->root, change->path);
}

const char *change_old_path(Arena *arena, const Change *change)
{
    return path_normal(arena, path_join(arena, change->root, change->from));
}

bool change_keeps_bytes(const Change *change)
{
    const Content *real = change->before.place ? &change->before : &change->linked;
    return real->place == CONTENT_ON_DISK && change->after.place == CONTENT_ON_DISK &&
           text_equal(real->file, change->after.file);
}
