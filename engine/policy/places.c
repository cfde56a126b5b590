#include "engine/policy/places.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <pwd.h>
#include <unistd.h>

/* The XDG specification has a relative value ignored, which also keeps the policy from being taken
 * from the working directory. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *own_folder(Arena *arena, const char *variable, const char *home,
                              const char *usual)
{
    const char *base = absolute_variable(variable);
    base = base ? base : path_join(arena, home, usual);
    return path_normal(arena, path_join(arena, base, "cagecheck"));
}

char *places_absolute(Arena *arena, const char *home, const char *path)
{
    if (path[0] == '~' && (path[1] == '/' || path[1] == '\0'))
        return path_normal(arena, arena_printf(arena, "%s/%s", home, path + 1));
    AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    return path_normal(arena, path_join(arena, here ? here : "/", path));
}

const char *places_in_workspace(const char *path)
{
    enum { NAME_DIGITS = 20 };
    for (const char *at = path; (at = strstr(at, "/agents/")); at++) {
        const char *name = at + strlen("/agents/");
        if (strspn(name, "0123456789abcdef") != NAME_DIGITS)
            continue;
        const char *part = name + NAME_DIGITS;
        if (path_within(part, "/clone") || path_within(part, "/home"))
            return part + 1 + strcspn(part + 1, "/");
    }
    return NULL;
}

Places places_find(Arena *arena)
{
    const char *home = absolute_variable("HOME");
    if (!home) {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : "/nonexistent";
    }
    Places places = {.home = path_normal(arena, home)};
    places.config = own_folder(arena, "XDG_CONFIG_HOME", places.home, ".config");
    places.data = own_folder(arena, "XDG_DATA_HOME", places.home, ".local/share");
    const char *database = getenv("CAGECHECK_DB");
    places.database = database && *database ? places_absolute(arena, places.home, database)
                                            : path_join(arena, places.data, "audit.db");
    return places;
}

Strings places_database_files(Arena *arena, const char *database)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    Strings files = {0};
    for (size_t at = 0; database && at < ARRAY_LEN(endings); at++)
        strings_printf(arena, &files, "%s%s", database, endings[at]);
    return files;
}

const char *places_journal_ending(const char *path)
{
    const char *dash = strrchr(path, '-');
    return dash && text_is_among(dash, "-wal -shm -journal") ? dash : strchr(path, '\0');
}
