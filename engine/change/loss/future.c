#include "engine/change/loss/future.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/loss/loaded.h"

#include <fcntl.h>

typedef VEC(const Change *) Arrivals;

static Bytes folder_of(Bytes path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    return (Bytes){path.data, slash ? (size_t)(slash - path.data) : 0};
}

static Arrivals *add_folder(Future *future, Bytes folder)
{
    Arrivals *arrivals = map_get(&future->folders, folder);
    if (!arrivals) {
        *map_put(future->arena, &future->folders, folder) = arrivals =
            ARENA_NEW(future->arena, Arrivals);
        add_folder(future, folder_of(folder));
    }
    return arrivals;
}

Future future_of(Arena *arena, const Changes *changes)
{
    Future future = {arena};
    VEC_EACH (change, &changes->list) {
        Bytes old = bytes_of(change_old_path(arena, change));
        Bytes new = bytes_of(change_path(arena, change));
        if (change->before.place) {
            *map_put(arena, &future.left, old) = change;
            add_folder(&future, folder_of(old));
        }
        if (change->after.place) {
            *map_put(arena, &future.placed, new) = change;
            Arrivals *arrivals = add_folder(&future, folder_of(new));
            VEC_PUSH(arena, arrivals, change);
        }
    }
    return future;
}

/* The change of this path or of the nearest folder above, and the rest of the path from there. */
static const Change *nearest(const Map *changes, const char *path, const char **rest)
{
    Bytes part = bytes_of(path);
    while (part.size && !map_get(changes, part))
        part = folder_of(part);
    *rest = path + part.size;
    return map_get(changes, part);
}

static Content left_by(const Change *change)
{
    Content content = change->after;
    if (S_ISDIR(content.mode))
        content.file = change->before.place == CONTENT_ON_DISK ? change->before.file : NULL;
    return content;
}

static Content real_content(Arena *arena, const char *path, unsigned mode)
{
    struct stat info;
    if (!mode && lstat(path, &info) < 0)
        return (Content){0};
    mode = mode ? mode : info.st_mode;
    return (Content){CONTENT_ON_DISK, mode, .file = path,
                     .link = S_ISLNK(mode) ? file_read_link(arena, AT_FDCWD, path) : NULL};
}

const char *future_place(const Future *future, const char *path)
{
    const char *rest;
    const Change *change = nearest(&future->left, path, &rest);
    if (!change || !change->after.place)
        return change ? NULL : path;
    return arena_printf(future->arena, "%s%s", change_path(future->arena, change), rest);
}

Content future_at(const Future *future, const char *path)
{
    const char *rest;
    const Change *change = nearest(&future->placed, path, &rest);
    Content above = change ? left_by(change) : (Content){.mode = S_IFDIR, .file = ""};
    if (!*rest)
        return above;
    if (!S_ISDIR(above.mode) || !above.file)
        return (Content){0};
    const char *real = arena_printf(future->arena, "%s%s", above.file, rest);
    return text_equal(future_place(future, real), path) ? real_content(future->arena, real, 0)
                                                        : (Content){0};
}

Content future_was(const Future *future, const char *path)
{
    const Change *change = map_get(&future->left, bytes_of(path));
    return change ? change->before : real_content(future->arena, path, 0);
}

bool future_alters(const Future *future, const char *folder)
{
    return map_get(&future->folders, bytes_of(folder));
}

typedef struct {
    const Future *future;
    FutureVisit *visit;
    void *context;
} Walk;

/* The kernel's bound on a path bounds the depth. A folder's own files come first. */
static void walk_folder(const Walk *walk, const char *folder, const char *real)
{
    typedef struct {
        const char *path, *real;
    } Inner;
    const Future *future = walk->future;
    AUTO_ARENA Arena arena = {0};
    VEC(Inner) inner = {0};
    const Arrivals *arrivals = map_get(&future->folders, bytes_of(folder));
    for (size_t at = 0; arrivals && at < arrivals->len; at++) {
        const char *path = change_path(&arena, arrivals->items[at]);
        Content content = left_by(arrivals->items[at]);
        if (walk->visit(walk->context, path, content, arrivals->items[at]) && S_ISDIR(content.mode))
            VEC_PUSH(&arena, &inner, (Inner){path, content.file});
    }
    DIR *listing = real ? opendir(real) : NULL;
    FOLDER_EACH (entry, listing) {
        const char *path = path_join(&arena, folder, entry->d_name);
        const char *file = path_join(&arena, real, entry->d_name);
        if (map_get(&future->left, bytes_of(file)) || map_get(&future->placed, bytes_of(path)))
            continue;
        Content content = real_content(&arena, file, DTTOIF(entry->d_type));
        if (content.place && walk->visit(walk->context, path, content, NULL) &&
            S_ISDIR(content.mode))
            VEC_PUSH(&arena, &inner, (Inner){path, file});
    }
    folder_close(&listing);
    VEC_EACH (each, &inner)
        walk_folder(walk, each->path, each->real);
}

void future_walk(const Future *future, const char *folder, FutureVisit *visit, void *context)
{
    Content content = future_at(future, folder);
    if (S_ISDIR(content.mode))
        walk_folder(&(Walk){future, visit, context}, folder, content.file);
}

const char *future_text(const Future *future, const char *folder, const char *name)
{
    enum { LONGEST = 1 << 20 };
    AUTO_LOADED Loaded file = loaded_of(future_at(future, path_join(future->arena, folder, name)));
    return file.bytes.size > LONGEST
               ? ""
               : text_trim(future->arena, arena_text(future->arena, file.bytes));
}
