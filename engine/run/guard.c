#include "engine/run/guard.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Goes on past what does not exist, since that could be made. */
static const char *walk(Arena *arena, Guard *guard, const char *from, const char *path, int *links)
{
    const char *here = path[0] == '/' ? "/" : from;
    char *rest = arena_strdup(arena, path);
    for (const char *part; (part = strsep(&rest, "/"));) {
        const char *next = path_normal(arena, path_join(arena, here, part));
        const char *link = file_read_link(arena, AT_FDCWD, next);
        VEC_PUSH(arena, &guard->ways, next);
        here = link && ++*links <= MOST_LINKS ? walk(arena, guard, here, link, links) : next;
    }
    return here;
}

static const char *add(Arena *arena, Guard *guard, const char *path)
{
    int links = 0;
    const char *real = walk(arena, guard, "/", path, &links);
    VEC_PUSH(arena, &guard->own, real);
    return real;
}

Guard guard_make(Arena *arena, const Policy *policy)
{
    const Places *places = &policy->places;
    Guard guard = {0};
    add(arena, &guard, places->config);
    add(arena, &guard, places->data);
    Strings database = places_database_files(arena, add(arena, &guard, places->database));
    strings_add_all(arena, &guard.own, &database);
    if (policy->path)
        add(arena, &guard, policy->path);
    /* A named policy may be a link into a folder of dotfiles. */
    AUTO_FOLDER DIR *folder = opendir(places->config);
    FOLDER_EACH (entry, folder)
        if (text_ends(entry->d_name, ".ini"))
            add(arena, &guard, path_join(arena, places->config, entry->d_name));
    return guard;
}

bool guard_holds(const Guard *guard, const char *path)
{
    return path_within_any(path, &guard->own);
}

bool guard_forbids_allowing(const Guard *guard, const char *path)
{
    VEC_EACH (way, &guard->ways)
        if (path_within(*way, path))
            return true;
    return guard_holds(guard, path);
}
