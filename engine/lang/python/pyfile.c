#include "engine/lang/python/pyfile.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/notebook.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

bool pyfile_is_named(const char *name)
{
    static const char *const endings[] = {".py", ".pyw", ".ipynb"};
    const char *dot = strrchr(path_base(name), '.');
    for (size_t at = 0; dot && at < ARRAY_LEN(endings); at++)
        if (strcasecmp(dot, endings[at]) == 0)
            return true;
    return false;
}

/* A word's folders do not count: /opt/python/bin/bash is a shell. */
static bool names_python(Arena *arena, Bytes line)
{
    Strings words = text_words(arena, arena_bytes(arena, line).data, " \t\r\"'#!");
    bool after_runner = false;
    VEC_EACH (word, &words) {
        const char *name = path_base(*word);
        if (strcasestr(name, "python") || strstr(name, "pypy") ||
            (after_runner && text_equal(name, "run")))
            return true;
        after_runner |= text_is_among(name, "uv pipx -Suv -Spipx");
    }
    return false;
}

static Bytes first_line(Bytes text)
{
    const char *end = memchr(text.data, '\n', text.size);
    return (Bytes){text.data, end ? (size_t)(end - text.data) : text.size};
}

bool pyfile_is_script(Bytes bytes)
{
    /* A shell can hand the file to Python on its second line, and so does nix-shell. */
    static const char *const relays[] = {"'''exec'", "\"\"\"exec\"", "\"exec\"", "'exec'", "#!"};
    if (!bytes.size ||
        !(text_starts(bytes.data, "#!") || text_starts(bytes.data, BYTE_ORDER_MARK "#!")))
        return false;
    AUTO_ARENA Arena arena = {0};
    bytes.size = MIN(bytes.size, PYFILE_START);
    Bytes line = first_line(bytes);
    if (names_python(&arena, line))
        return true;
    if (line.size == bytes.size)
        return false;
    line = first_line((Bytes){bytes.data + line.size + 1, bytes.size - line.size - 1});
    for (size_t at = 0; at < ARRAY_LEN(relays); at++)
        if (text_starts(line.data, relays[at]))
            return names_python(&arena, line);
    return false;
}

bool pyfile_is_python(const char *name, Bytes bytes)
{
    return pyfile_is_named(name) || pyfile_is_script(bytes);
}

size_t pyfile_limit(const char *name)
{
    return notebook_is_named(name) ? INTAKE_FILE_LIMIT : INTAKE_LIMIT;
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
    if (!notebook_decode(&arena, name, bytes, &source, &undecoded))
        return false;
    if (is_space(arena_bytes(&arena, source.text).data, source.text.size))
        return true;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    Bytes slim = is_notebook ? notebook_slim(&arena, source.text) : bytes_of("");
    AUTO_JSON json_t *notebook = json_load_bounded(slim, flags, NULL);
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

/* Text about code, templates and old copies may begin with #! and never run. The rest only saves
 * reading what is common. */
static bool is_another_kind(const char *name)
{
    const char *dot = strrchr(name, '.');
    return text_ends(name, "~") ||
           (dot && dot != name &&
            text_is_among(dot + 1, "txt md rst html in j2 jinja jinja2 tmpl tpl template sample "
                                   "example bak orig rej patch diff log json jsonl yaml yml toml "
                                   "xml csv tsv lock css js jsx ts tsx map c h cc cpp go rs java "
                                   "pyc so o png jpg jpeg gif svg pdf gz zip"));
}

bool pyfile_may_be(const char *path, unsigned mode)
{
    return S_ISREG(mode) && (mode & S_IXUSR || !is_another_kind(path_base(path)));
}

bool pyfile_is_on_disk(const char *path, unsigned mode)
{
    if (!pyfile_may_be(path, mode) || pyfile_is_named(path))
        return S_ISREG(mode) && pyfile_is_named(path);
    char start[PYFILE_START + 1] = {0};
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, start, PYFILE_START);
    if (size < 0)
        return errno != EACCES || mode & S_IXUSR;
    return pyfile_is_script((Bytes){start, (size_t)size});
}
