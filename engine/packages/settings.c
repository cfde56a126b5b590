#include "engine/packages/settings.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <unistd.h>

enum { LARGEST_FILE = 1 << 20, LONGEST_ANSWER = 16 << 20, PATIENCE_S = 30 };

static const char reader[] =
#include "settings.inc"
    ;

/* Those that say where packages come from, or which. */
static const char telling[] = "PIP_*INDEX* PIP_FIND_LINKS=* PIP_*BINARY=* PIP_PRE=* PIP_UPLOADED_* "
                              "UV_INDEX=* UV_*INDEX_URL=* "
                              "UV_*_INDEX=* UV_INDEX_STRATEGY=* UV_FIND_LINKS=* UV_NO_BUILD=* "
                              "UV_RESOLUTION=* UV_PRERELEASE=* "
                              "UV_EXCLUDE_NEWER=*";

static Strings system_folders(Arena *arena)
{
    const char *given = text_or_null(getenv("XDG_CONFIG_DIRS"));
    return text_words(arena, given ? given : "/etc/xdg", ":");
}

static const char *user_file(Arena *arena, const char *name)
{
    return path_join(arena, path_folder(arena, places_find(arena).config), name);
}

/* The last counts most. */
static Strings pip_files(Arena *arena, const char *home)
{
    const char *named = text_or_null(getenv("PIP_CONFIG_FILE"));
    Strings files = {0}, folders = system_folders(arena);
    if (text_equal(named, "/dev/null"))
        return files;
    VEC_EACH (folder, &folders)
        strings_printf(arena, &files, "%s/pip/pip.conf", *folder);
    VEC_PUSH(arena, &files, "/etc/pip.conf");
    if (named && access(named, F_OK) == 0) {
        VEC_PUSH(arena, &files, places_absolute(arena, home, named));
    } else {
        VEC_PUSH(arena, &files, path_join(arena, home, ".pip/pip.conf"));
        VEC_PUSH(arena, &files, user_file(arena, "pip/pip.conf"));
    }
    return files;
}

/* The first counts most. */
static Strings uv_files(Arena *arena, const char *home)
{
    const char *named = text_or_null(getenv("UV_CONFIG_FILE"));
    Strings files = {0}, folders = system_folders(arena);
    if (named)
        VEC_PUSH(arena, &files, places_absolute(arena, home, named));
    if (named || text_is_among(text_or_empty(getenv("UV_NO_CONFIG")), "1 true"))
        return files;
    VEC_PUSH(arena, &files, user_file(arena, "uv/uv.toml"));
    VEC_EACH (folder, &folders)
        strings_printf(arena, &files, "%s/uv/uv.toml", *folder);
    VEC_PUSH(arena, &files, "/etc/uv/uv.toml");
    return files;
}

/* A token that is renewed changes nothing, and a relative folder is another one elsewhere. */
static void describe(Arena *arena, const char *text, Buf *out)
{
    Strings words = text_words(arena, text, " \t\r\n=,\"'");
    VEC_EACH (word, &words) {
        const char *host = strrchr(*word, '@');
        const char *real = **word == '/' || host ? NULL : file_real_path(arena, *word);
        buf_printf(out, "%s ", host ? host : real ? real : *word);
    }
}

void settings_describe(Arena *arena, const char *home, Buf *out)
{
    Strings variables = {0}, files = pip_files(arena, home), more = uv_files(arena, home);
    for (char **entry = environ; *entry; entry++)
        if (path_matches_any(*entry, telling))
            VEC_PUSH(arena, &variables, *entry);
    strings_sort(&variables);
    describe(arena, text_join_all(arena, &variables, " "), out);
    strings_add_all(arena, &files, &more);
    VEC_EACH (path, &files)
        describe(arena, text_or_empty(file_content(arena, *path, LARGEST_FILE).data), out);
}

static void add_real(Arena *arena, Strings *real, Strings paths)
{
    VEC_EACH (path, &paths) {
        const char *found = file_real_path(arena, *path);
        if (found)
            VEC_PUSH(arena, real, found);
    }
}

static void take(Arena *arena, const json_t *answer, IndexSettings *settings)
{
    *settings =
        (IndexSettings){arena_strdup(arena, json_text_at(answer, "tool")),
                        json_to_strings(arena, json_object_get(answer, "argv")),
                        .authority = arena_strdup(arena, json_text_at(answer, "authority"))};
    Strings hosts = json_to_strings(arena, json_object_get(answer, "hosts"));
    VEC_EACH (host, &hosts)
        grant_add(arena, &settings->hosts, (Grant){GRANT_NET, *host});
    const json_t *tokens = json_object_get(answer, "tokens");
    for (size_t at = 0; at < json_array_size(tokens); at++) {
        Strings parts = json_to_strings(arena, json_array_get(tokens, at));
        if (parts.len == 3)
            VEC_PUSH(
                arena, &settings->placeholders.list,
                (Placeholder){"INDEX_PASSWORD", parts.items[0], parts.items[1], parts.items[2]});
    }
    add_real(arena, &settings->readable,
             json_to_strings(arena, json_object_get(answer, "readable")));
    add_real(arena, &settings->hidden, json_to_strings(arena, json_object_get(answer, "hidden")));
}

bool settings_read(Arena *arena, const char *home, const char *python, IndexSettings *settings,
                   Error *error)
{
    Strings pip = pip_files(arena, home), uv = uv_files(arena, home);
    AUTO_JSON json_t *question =
        json_pack("{so so ss}", "pip", json_from_strings(&pip), "uv", json_from_strings(&uv),
                  "placeholder", placeholders_make(arena));
    AUTO_FREE char *input = json_compact(question);
    AUTO_BUF Buf out = {0};
    AUTO_BUF Buf said = {0};
    ProcessTalk talk = {bytes_of(input), LONGEST_ANSWER, PATIENCE_S, &out, &said};
    const char *argv[] = {python, "-I", "-B", "-Wignore", "-c", reader, NULL};
    if (!process_ask((Launch){argv}, &talk, error))
        return false;
    AUTO_JSON json_t *answer = talk.status ? NULL : json_loadb(buf_text(&out), out.size, 0, NULL);
    if (!json_text_at(answer, "tool"))
        return error_set(error, "%s",
                         said.size ? text_trim(arena, said.data)
                                   : "the settings of uv or pip cannot be used; check them");
    take(arena, answer, settings);
    add_real(arena, &settings->hidden, pip);
    add_real(arena, &settings->hidden, uv);
    return true;
}
