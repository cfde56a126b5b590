#include "engine/run/grants.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Descriptors grants_inherited(Arena *arena)
{
    Descriptors all = {0};
    AUTO_FOLDER DIR *listing = opendir("/proc/self/fd");
    FOLDER_EACH (entry, listing) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (!(fcntl(fd, F_GETFD) & FD_CLOEXEC))
            VEC_PUSH(arena, &all, fd);
    }
    return all;
}

/* A deleted file, which is how many programs capture output, has only its descriptor for a name. */
static const char *name_of(Arena *arena, int fd)
{
    struct stat info, named;
    const char *link = fd_path(arena, fd);
    if (fstat(fd, &info) != 0)
        return NULL;
    if (!info.st_nlink)
        return link;
    const char *path = file_real_path(arena, link);
    return path && stat(path, &named) == 0 && named.st_dev == info.st_dev &&
                   named.st_ino == info.st_ino
               ? path
               : NULL;
}

Strings grants_streams(Arena *arena, const Strings *hidden)
{
    Strings paths = {0};
    Descriptors inherited = grants_inherited(arena);
    VEC_EACH (fd, &inherited) {
        bool writes = (fcntl(*fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
        const char *path = writes || isatty(*fd) ? name_of(arena, *fd) : NULL;
        if (path && !path_within_any(path, hidden) && !strings_contain(&paths, path))
            VEC_PUSH(arena, &paths, path);
    }
    VEC_PUSH(arena, &paths, "/dev/null");
    VEC_PUSH(arena, &paths, "/dev/tty");
    return paths;
}

/* Of a folder that cannot be listed, such as /home on a shared machine, only the entries on the
 * way to a `known` path can be named. */
static Strings entries_of(Arena *arena, const char *folder, const Strings *known)
{
    Strings paths = {0};
    AUTO_FOLDER DIR *listing = opendir(folder);
    FOLDER_EACH (entry, listing)
        if (entry->d_type != DT_LNK)
            VEC_PUSH(arena, &paths, path_join(arena, folder, entry->d_name));
    if (listing)
        return paths;
    size_t size = strlen(folder);
    VEC_EACH (path, known) {
        if (!path_within(*path, folder) || !(*path)[size])
            continue;
        const char *entry = arena_copy(arena, *path, size + 1 + strcspn(*path + size + 1, "/"));
        if (!strings_contain(&paths, entry))
            VEC_PUSH(arena, &paths, entry);
    }
    return paths;
}

/* Landlock only grants, so each sibling of a folder on the way to a closed path gets its own. */
static bool grant_around(Ruleset *ruleset, const char *folder, const Strings *closed,
                         const Strings *known, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings below = {0};
    VEC_EACH (path, closed)
        if (path_within(*path, folder))
            VEC_PUSH(&arena, &below, *path);
    if (!below.len)
        return landlock_grant_itself(ruleset, folder, GRANT_READ, error);
    if (strings_contain(&below, folder))
        return true;
    Strings entries = entries_of(&arena, folder, known);
    VEC_EACH (entry, &entries)
        if (!grant_around(ruleset, *entry, &below, known, error))
            return false;
    return true;
}

static bool grant_reading(Ruleset *ruleset, const Strings *closed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings known = {0};
    strings_add_all(&arena, &known, closed);
    const char *here = file_real_path(&arena, ".");
    if (here)
        VEC_PUSH(&arena, &known, here);
    return landlock_grant(ruleset, "/", GRANT_LIST, error) &&
           grant_around(ruleset, "/", closed, &known, error);
}

static bool grant_changing(Ruleset *ruleset, const Strings *writable, const Strings *streams,
                           Error *error)
{
    VEC_EACH (path, writable)
        if (!landlock_grant(ruleset, *path, GRANT_CHANGE, error))
            return false;
    /* Landlock takes no rule for a memory file, and does not govern one either. */
    VEC_EACH (path, streams) {
        AUTO_ERROR Error needless = {0};
        landlock_grant(ruleset, *path, GRANT_CHANGE, &needless);
    }
    return true;
}

bool grants_build(Ruleset *ruleset, int abi_cap, const Strings *writable, const Strings *streams,
                  const Strings *closed, Error *error)
{
    return landlock_open_for(ruleset, abi_cap, closed ? CLOSES_FILES : CLOSES_CHANGES, error) &&
           grant_changing(ruleset, writable, streams, error) &&
           (!closed || grant_reading(ruleset, closed, error));
}

static bool holds_any(const char *folder, const Strings *paths)
{
    VEC_EACH (path, paths)
        if (path_within(*path, folder))
            return true;
    return false;
}

/* Of /proc it gets what is about no process, and standins.c gives it its own. */
static bool grant_proc(Ruleset *ruleset, const Strings *closed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings entries = entries_of(&arena, "/proc", closed);
    VEC_EACH (entry, &entries)
        if (!isdigit((unsigned char)*path_base(*entry)) &&
            !grant_around(ruleset, *entry, closed, closed, error))
            return false;
    return true;
}

bool grants_enclose(Ruleset *ruleset, int abi_cap, const Enclosure *enclosure,
                    const Strings *streams, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings closed = {0};
    strings_add_all(&arena, &closed, &enclosure->closed);
    strings_add_all(&arena, &closed, &enclosure->secrets);
    if (!landlock_open(ruleset, abi_cap, error) ||
        !grant_changing(ruleset, &enclosure->writable, streams, error))
        return false;
    VEC_EACH (path, &enclosure->readable) {
        if (path_within_any(*path, &enclosure->secrets))
            continue;
        if ((!holds_any(*path, &enclosure->closed) && holds_any(*path, &enclosure->secrets)) ||
            text_equal(*path, "/proc"))
            if (!landlock_grant(ruleset, *path, GRANT_LIST, error))
                return false;
        if (!(text_equal(*path, "/proc") ? grant_proc(ruleset, &closed, error)
                                         : grant_around(ruleset, *path, &closed, &closed, error)))
            return false;
    }
    return true;
}
