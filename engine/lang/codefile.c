#include "engine/lang/codefile.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/lines.h"
#include "engine/lang/intake/notebook.h"
#include "engine/policy/secrets/mask.h"

#include <errno.h>
#include <fcntl.h>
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

bool codefile_is(const char *name, Bytes bytes)
{
    return codefile_language(name, bytes);
}

/* Python's name decides, since it may be imported. A shell script is what its #! line says. */
const Language *codefile_language(const char *name, Bytes bytes)
{
    const Language *named = name ? language_of_name(name) : NULL;
    const Language *told = named == &language_python ? NULL : language_of_script(bytes);
    return is_judged(told) ? told : is_judged(named) ? named : NULL;
}

size_t codefile_limit(const char *name)
{
    return notebook_is_named(name) ? INTAKE_FILE_LIMIT : INTAKE_LIMIT;
}

bool codefile_is_blank(const char *name, Bytes bytes)
{
    bool is_notebook = notebook_is_named(name);
    if (!is_notebook && bytes.size && !strchr(" \t\f\r\n\xef", bytes.data[0]))
        return false;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error undecoded = {0};
    Source source;
    return notebook_decode(&arena, name, bytes, &source, &undecoded) &&
           (lines_are_space(source.text) || (is_notebook && notebook_is_blank(source.text)));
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
    return is_judged(language_of_script((Bytes){start, (size_t)size}));
}

/* No value is learned, since a copy of a password may be the very program that a line starts. */
Bytes codefile_mask(Arena *arena, const char *name, Bytes text)
{
    AUTO_KNOWN SecretsKnown none = {0};
    AUTO_ERROR Error undecoded = {0};
    Source source;
    const Language *language = language_of_name(name);
    language = language ? language : language_of_script(text);
    if (!language || language->texts)
        return language ? mask_script(arena, text, language->texts, &none)
                        : secrets_mask(arena, text);
    bool misleads = intake_decode(arena, text, &source, &undecoded) && source.coding_hides;
    return misleads ? text : language->mask_secrets(arena, text, &none);
}
