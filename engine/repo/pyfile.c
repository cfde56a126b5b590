#include "engine/repo/pyfile.h"

#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/intake/intake.h"
#include "engine/intake/notebook.h"

#include <string.h>
#include <sys/stat.h>

bool pyfile_is_named(const char *name)
{
    static const char *const endings[] = {".py", ".pyw", ".ipynb"};
    const char *dot = strrchr(path_base(name), '.');
    for (size_t at = 0; dot && at < ARRAY_LEN(endings); at++)
        if (strcasecmp(dot, endings[at]) == 0)
            return true;
    return false;
}

bool pyfile_is_script(Bytes bytes)
{
    static const char *const runners[] = {"python", "pypy", "uv run", "pipx run"};
    if (!bytes.size || !text_starts(bytes.data, "#!"))
        return false;
    for (size_t at = 0; at < ARRAY_LEN(runners); at++)
        if (memmem(bytes.data, strcspn(bytes.data, "\n"), runners[at], strlen(runners[at])))
            return true;
    return false;
}

static bool is_space(const char *text, size_t size)
{
    return text && strspn(text, " \t\f\r\n") == size;
}

static bool cell_is_blank(const json_t *cell)
{
    const char *type = json_text_at(cell, "cell_type");
    const json_t *source = json_object_get(cell, "source");
    if (text_equal(type, "markdown") || text_equal(type, "raw"))
        return true;
    for (size_t at = 0; at < (json_is_array(source) ? json_array_size(source) : 1); at++) {
        const json_t *piece = json_is_array(source) ? json_array_get(source, at) : source;
        if (!is_space(json_string_value(piece), json_string_length(piece)))
            return false;
    }
    return true;
}

bool pyfile_is_blank(const char *name, Bytes bytes)
{
    bool is_notebook = notebook_is_named(name);
    if (!is_notebook && bytes.size && !strchr(" \t\f\r\n\xef", bytes.data[0]))
        return false;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error undecoded = {0};
    Source source;
    if (!intake_decode(&arena, bytes, &source, &undecoded))
        return false;
    if (is_space(arena_bytes(&arena, source.text).data, source.text.size))
        return true;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    AUTO_JSON json_t *notebook =
        is_notebook ? json_loadb(source.text.data, source.text.size, flags, NULL) : NULL;
    const json_t *cells = json_object_get(notebook, "cells");
    for (size_t at = 0; at < json_array_size(cells); at++)
        if (!cell_is_blank(json_array_get(cells, at)))
            return false;
    return json_is_array(cells);
}

const char *pyfile_why_left_out(Arena *arena, const char *name, Bytes bytes)
{
    const char *language = notebook_other_language(arena, name, bytes);
    return language ? arena_printf(arena, "%s is left out: it is a notebook in %s, not Python",
                                   name, language)
                    : NULL;
}

bool pyfile_may_be(const char *path, unsigned mode)
{
    return S_ISREG(mode) &&
           (pyfile_is_named(path) || !strchr(path_base(path), '.') || mode & S_IXUSR);
}
