#include "tui/themes/parse.h"

#include "engine/base/ini_file.h"
#include "engine/base/text.h"

typedef struct {
    Arena *arena;
    ThemeFile *file;
} Parse;

/* An unknown name is no fault, since the file may be written for a later release. It is reported
 * all the same, since it may be a slip. */
static bool skip(Parse *parse, const IniEntry *entry, const char *kind, const char *name)
{
    if (!parse->file->skipped)
        parse->file->skipped =
            arena_printf(parse->arena, "line %d: there is no %s \"%s\", so it is ignored",
                         entry->line, kind, name);
    return true;
}

static bool take_role(ThemeFile *file, Role role, const IniEntry *entry, Error *error)
{
    bool basic = text_equal(entry->section, "basic");
    Style *style = basic ? &file->theme.basic[role] : &file->theme.full[role];
    (basic ? file->has_basic : file->has_full)[role] = true;
    if (!style_parse(entry->value, style, error))
        return false;
    return !basic || style_is_basic(*style) ||
           error_set(error, "[basic] takes only black, red, green, yellow, blue, magenta, cyan "
                            "and white; move this line to [roles]");
}

static bool take_entry(void *context, const IniEntry *entry, Error *error)
{
    Parse *parse = context;
    const char *section = entry->section;
    if (*section && !text_equal(section, "roles") && !text_equal(section, "basic"))
        return skip(parse, entry, "section", section);
    if (!entry->key)
        return true;
    if (text_equal(entry->key, "inherit")) {
        parse->file->inherit = arena_strdup(parse->arena, entry->value);
        parse->file->inherit_line = entry->line;
        return true;
    }
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (text_equal(entry->key, theme_role_name(role)))
            return take_role(parse->file, role, entry, error);
    return skip(parse, entry, "role", entry->key);
}

bool theme_file_parse(Arena *arena, const char *text, ThemeFile *file, Error *error)
{
    *file = (ThemeFile){0};
    int line = 0;
    return ini_file_read(text, INI_HASH_COLOURS, take_entry, &(Parse){arena, file}, &line, error) ||
           error_set(error, "line %d: %s", line, error->message);
}

void theme_file_apply(const ThemeFile *file, Theme *theme)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Style full = file->theme.full[role];
        if (file->has_full[role])
            theme->full[role] = full;
        if (file->has_basic[role])
            theme->basic[role] = file->theme.basic[role];
        else if (file->has_full[role] && style_is_basic(full))
            theme->basic[role] = full;
    }
}
