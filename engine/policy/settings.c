#include "engine/policy/settings.h"

#include "engine/base/ini_file.h"
#include "engine/base/text.h"

typedef struct {
    Arena *arena;
    Strings list;
} Settings;

static bool add_setting(void *context, const IniEntry *entry, Error *error)
{
    (void)error;
    Settings *settings = context;
    if (entry->key)
        strings_printf(settings->arena, &settings->list, "[%s] %s = %s", entry->section, entry->key,
                       entry->value);
    return true;
}

Strings policy_settings(Arena *arena, const char *text)
{
    AUTO_ERROR Error reported_by_the_load = {0};
    Settings settings = {arena};
    int line;
    if (*text)
        (void)ini_file_read(text, INI_HASH_COMMENTS, add_setting, &settings, &line,
                            &reported_by_the_load);
    strings_sort(&settings.list);
    return settings.list;
}

const char *policy_settings_diff(Arena *arena, const Strings *old, const Strings *new)
{
    Strings lines = {0};
    VEC_EACH (setting, old)
        if (!strings_contain(new, *setting))
            strings_printf(arena, &lines, "-%s", *setting);
    VEC_EACH (setting, new)
        if (!strings_contain(old, *setting))
            strings_printf(arena, &lines, "+%s", *setting);
    return text_join_all(arena, &lines, "\n");
}
