#include "engine/lang/codefile.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/notebook.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_judged(const Language *language)
{
    return language && language->judged;
}

bool codefile_is_named(const char *name)
{
    return is_judged(language_of_name(name));
}

bool codefile_is_script(Bytes bytes)
{
    return is_judged(language_of_script(bytes));
}

bool codefile_is(const char *name, Bytes bytes)
{
    return codefile_is_named(name) || codefile_is_script(bytes);
}

size_t codefile_limit(const char *name)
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

bool codefile_is_blank(const char *name, Bytes bytes)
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

const char *codefile_why_left_out(Arena *arena, const char *name, Bytes bytes)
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

bool codefile_may_be(const char *path, unsigned mode)
{
    return S_ISREG(mode) && (mode & S_IXUSR || !is_another_kind(path_base(path)));
}

bool codefile_is_on_disk(const char *name, const char *file, unsigned mode)
{
    if (!codefile_may_be(name, mode) || codefile_is_named(name))
        return S_ISREG(mode) && codefile_is_named(name);
    char start[LANGUAGE_START + 1] = {0};
    AUTO_CLOSE int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, start, LANGUAGE_START);
    if (size < 0)
        return errno != EACCES || mode & S_IXUSR;
    return codefile_is_script((Bytes){start, (size_t)size});
}

/* No value is learned, since a copy of a password may be the very program that a line starts. */
Bytes codefile_mask(Arena *arena, const char *name, Bytes text)
{
    AUTO_KNOWN SecretsKnown none = {0};
    AUTO_ERROR Error undecoded = {0};
    Source source;
    const Language *language = language_of_name(name);
    language = language ? language : language_of_script(text);
    if (!is_judged(language))
        return secrets_mask(arena, text);
    bool misleads = intake_decode(arena, text, &source, &undecoded) && source.coding_hides;
    return misleads ? text : language->mask_secrets(arena, text, &none);
}
