#include "tui/themes/load.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"
#include "tui/themes/parse.h"

#include <sys/stat.h>

enum { FILE_LIMIT = 64 * 1024 };

#define SUFFIX ".ini"

static const struct {
    const char *name, *text;
} built_in[] = {
#include "themes.inc"
};

static const char *built_in_text(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        if (text_equal(name, built_in[i].name))
            return built_in[i].text;
    return NULL;
}

static const char *config_path(Arena *arena, const char *name)
{
    return path_join(arena, places_find(arena).config, name);
}

static const char *theme_path(Arena *arena, const char *name)
{
    if (strchr(name, '/') || text_ends(name, SUFFIX))
        return places_absolute(arena, places_find(arena).home, name);
    return arena_printf(arena, "%s/%s" SUFFIX, config_path(arena, "themes"), name);
}

/* A link to nothing counts, so that it is reported and not passed over. */
static bool is_present(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool read_text(const char *path, Buf *text, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "%s is not a plain file", path);
    if (!file_read(path, FILE_LIMIT, text, error))
        return false;
    return strlen(buf_text(text)) == text->size ||
           error_set(error, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
}

Strings themes_names(Arena *arena)
{
    Strings names = {0}, users = {0};
    AUTO_FOLDER DIR *folder = opendir(config_path(arena, "themes"));
    FOLDER_EACH (entry, folder)
        if (entry->d_name[0] != '.' && text_ends(entry->d_name, SUFFIX))
            VEC_PUSH(arena, &users,
                     arena_copy(arena, entry->d_name, strlen(entry->d_name) - strlen(SUFFIX)));
    strings_sort(&users);
    VEC_PUSH(arena, &names, THEME_DEFAULT);
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        strings_add_once(arena, &names, built_in[i].name);
    VEC_EACH (name, &users)
        strings_add_once(arena, &names, *name);
    return names;
}

bool themes_exists(const char *name, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = theme_path(&arena, name);
    if (built_in_text(name) || is_present(path))
        return true;
    Strings names = themes_names(&arena);
    return error_set(error, "there is no theme \"%s\": choose from %s, or write %s", name,
                     text_join_all(&arena, &names, ", "), path);
}

Theme themes_built_in(const char *name)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    ThemeFile file;
    /* The tests load each one, so this fails in no release. */
    if (!theme_file_parse(&arena, built_in_text(name), &file, &error))
        abort();
    Theme theme;
    if (text_equal(name, THEME_DEFAULT))
        for (Role role = 0; role < ROLE_COUNT; role++)
            theme.full[role] = theme.basic[role] = STYLE_PLAIN;
    else
        theme = themes_built_in(file.inherit ? file.inherit : THEME_DEFAULT);
    theme_file_apply(&file, &theme);
    return theme;
}

bool themes_load(Arena *arena, const char *name, Theme *theme, const char **warning, Error *error)
{
    *warning = NULL;
    if (!themes_exists(name, error))
        return false;
    const char *path = theme_path(arena, name);
    if (!is_present(path) && built_in_text(name)) {
        *theme = themes_built_in(name);
        return true;
    }
    AUTO_BUF Buf text = {0};
    ThemeFile file;
    if (!read_text(path, &text, error))
        return false;
    if (!theme_file_parse(arena, buf_text(&text), &file, error))
        return error_set(error, "%s, %s", path, error->message);
    const char *base = text_lower(arena, bytes_of(file.inherit ? file.inherit : name));
    if (file.inherit && !built_in_text(base))
        return error_set(error,
                         "%s, line %d: \"%s\" is not a built-in theme; inherit one such as "
                         "dark or light",
                         path, file.inherit_line, file.inherit);
    *theme = themes_built_in(built_in_text(base) ? base : THEME_DEFAULT);
    theme_file_apply(&file, theme);
    if (file.skipped)
        *warning = arena_printf(arena, "%s, %s", path, file.skipped);
    return true;
}

const char *themes_kept(Arena *arena, Error *error)
{
    const char *path = config_path(arena, "theme");
    AUTO_BUF Buf text = {0};
    if (is_present(path) && !read_text(path, &text, error))
        return NULL;
    const char *name = buf_text(&text);
    name += text_starts(name, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    name += strspn(name, " \t\r\n");
    return *name ? text_trim(arena, arena_copy(arena, name, strcspn(name, "\r\n"))) : THEME_DEFAULT;
}

bool themes_keep(const char *name, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = config_path(&arena, "theme");
    /* Through a link, which a rename would otherwise replace: dotfile managers make them. */
    const char *real = file_real_path(&arena, path);
    return folder_make(path_folder(&arena, path), error) &&
           file_save(real ? real : path, bytes_of(arena_printf(&arena, "%s\n", name)), 0644, true,
                     error);
}
