#include "engine/agent/registries.h"

bool registries_add(Arena *arena, const char *list, Hosts *hosts, Error *error)
{
    (void)arena;
    (void)hosts;
    return error_set(error, "cannot tell which registry %s stands for; allow its host by name",
                     list);
}
