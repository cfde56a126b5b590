#include "tui/text/complete.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <sys/stat.h>

const char *complete_path(Arena *arena, const char *home, const char *typed, Strings *names)
{
    const char *start = path_base(typed);
    const char *folder = arena_copy(arena, typed, (size_t)(start - typed));
    AUTO_FOLDER DIR *listing = opendir(places_absolute(arena, home, *folder ? folder : "."));
    /* Not FOLDER_EACH: a typed .. is completed like any other folder. */
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (!text_starts(name, start) || (*name == '.' && !*start))
            continue;
        struct stat status;
        bool is_folder = fstatat(dirfd(listing), name, &status, 0) == 0 && S_ISDIR(status.st_mode);
        VEC_PUSH(arena, names, arena_printf(arena, "%s%s", name, is_folder ? "/" : ""));
    }
    strings_sort(names);
    if (!names->len)
        return "";
    const char *first = names->items[0] + strlen(start);
    const char *last = names->items[names->len - 1] + strlen(start);
    size_t size = 0;
    while (first[size] && first[size] == last[size])
        size++;
    while (size && (first[size] & 0xc0) == 0x80)
        size--;
    return arena_copy(arena, first, size);
}
