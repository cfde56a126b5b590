#include "cli/hook/paths.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/json.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* As JavaScript's decodeURIComponent, where one fault leaves all of it as it was. */
static const char *decoded(Arena *arena, const char *path)
{
    AUTO_BUF Buf out = {0};
    for (const char *at = path; *at; at++) {
        if (*at != '%') {
            buf_add_char(&out, *at);
            continue;
        }
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
            return path;
        buf_add_char(&out, (char)strtol((char[]){at[1], at[2], 0}, NULL, 16));
        at += 2;
    }
    return text_valid_size(buf_bytes(&out)) == out.size ? path_normal(arena, buf_text(&out)) : path;
}

static bool exists(Arena *arena, const char *folder, const char *name)
{
    return access(path_normal(arena, path_join(arena, folder, name)), F_OK) == 0;
}

/* A leading @ is a mention, unless something has that very name. */
static const char *without_mention(Arena *arena, const char *folder, const char *given)
{
    if (*given != '@' || exists(arena, folder, given))
        return given;
    const char *rest = given + 1 + strspn(given + 1, "/\\");
    const char *first = arena_printf(arena, "%.*s", (int)strcspn(given, "/\\"), given);
    return !*rest || (rest == given + 1 && exists(arena, folder, first)) ? given : rest;
}

/* Nearest first, and much further than Gemini CLI's 50 folders. */
static Strings find_by_end(Arena *arena, const char *top, const char *end)
{
    enum { MOST_FOLDERS = 500 };
    Strings folders = {0}, found = {0};
    VEC_PUSH(arena, &folders, top);
    for (size_t at = 0; at < folders.len && found.len < 2; at++) {
        AUTO_FOLDER DIR *folder = opendir(folders.items[at]);
        FOLDER_EACH (entry, folder) {
            bool enters = entry->d_type == DT_DIR && folders.len < MOST_FOLDERS &&
                          !text_is_among(entry->d_name, ".git node_modules");
            if (!enters && !text_equal(entry->d_name, path_base(end)))
                continue;
            const char *path = path_join(arena, folders.items[at], entry->d_name);
            if (enters)
                VEC_PUSH(arena, &folders, path);
            else if (text_ends(path, end))
                VEC_PUSH(arena, &found, path);
        }
    }
    return found;
}

const char *hook_gemini_path(Arena *arena, const char *folder, const char *given, bool searches,
                             Error *error)
{
    const char *name = without_mention(arena, folder, given);
    const char *path = decoded(arena, path_normal(arena, path_join(arena, folder, name)));
    if (!searches || *given == '/')
        return path;
    /* What an edit finds is decoded once more. */
    if (access(path, F_OK) == 0) {
        const char *real = link_resolve(arena, path), *again = decoded(arena, real);
        return text_equal(real, again) ? path : again;
    }
    Strings found =
        find_by_end(arena, folder, text_replace(arena, bytes_of(name), bytes_of("\\"), "/").data);
    if (found.len == 1)
        return decoded(arena, found.items[0]);
    error_set(error,
              "there is no %s, and the tool would search for another file of that name; "
              "give the file's full path",
              path);
    return NULL;
}

const char *hook_codex_folder(Arena *arena, const char *cwd, const char *transcript)
{
    static const char key[] = "\"cwd\":";
    if (!transcript || git_nearest_root(arena, cwd))
        return cwd;
    char start[8192] = {0};
    AUTO_CLOSE int fd = open(transcript, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const char *member =
        fd >= 0 && read(fd, start, sizeof start - 1) > 0 ? strstr(start, key) : NULL;
    AUTO_JSON json_t *value =
        member ? json_loads(member + strlen(key), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL)
               : NULL;
    const char *folder = text_or_empty(json_string_value(value));
    return *folder == '/' ? path_normal(arena, folder) : cwd;
}
