#include "engine/lang/language.h"

#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <sys/param.h>

/* Where a #! line names two, the earlier counts. */
static const Language *const languages[] = {
    &language_python,
    &language_shell,
    &language_javascript,
};

void parsed_free(Parsed *parsed)
{
    arena_free(&parsed->arena);
    parsed->tree = NULL;
}

const Language *language_of_name(const char *name)
{
    AUTO_ARENA Arena arena = {0};
    const char *dot = strrchr(path_base(name), '.');
    const char *ending = dot ? text_lower(&arena, bytes_of(dot + 1)) : NULL;
    for (size_t at = 0; ending && at < ARRAY_LEN(languages); at++)
        if (text_is_among(ending, languages[at]->endings))
            return languages[at];
    return NULL;
}

const Language *language_of_label(const char *label)
{
    for (size_t at = 0; *label && at < ARRAY_LEN(languages); at++)
        if (text_is_among(label, text_or_empty(languages[at]->labels)))
            return languages[at];
    return NULL;
}

/* A word's folders do not count: /opt/python/bin/bash is a shell. `pdm run bash` is one too. */
static const Language *named_in(Bytes line)
{
    AUTO_ARENA Arena arena = {0};
    Strings words = text_words(&arena, arena_text(&arena, line), " \t\r\"'#!=");
    VEC_EACH (word, &words)
        *word = path_base(text_starts(*word, "-S") ? *word + strlen("-S") : *word);
    const Language *by_runner = NULL;
    const char **run = words.items;
    for (size_t at = 0; at < ARRAY_LEN(languages); at++) {
        bool after_runner = false;
        VEC_EACH (word, &words) {
            if (pattern_finds(languages[at]->interpreters, bytes_of(*word)) &&
                (!by_runner || word > run))
                return languages[at];
            if (after_runner && text_equal(*word, "run")) {
                by_runner = languages[at];
                run = word;
            }
            after_runner |= text_is_among(*word, languages[at]->runners);
        }
    }
    return by_runner;
}

const Language *language_of_script(Bytes bytes)
{
    /* A shell can hand the file on in its second line, and so does nix-shell. */
    static Pattern relay = {"^(?:'''exec'|\"\"\"exec\"|\"exec\"|'exec'|#!)"};
    if (!line_starts(bytes, "#!") && !line_starts(bytes, BYTE_ORDER_MARK "#!"))
        return NULL;
    bytes.size = MIN(bytes.size, LANGUAGE_START);
    Bytes line;
    line_next(&bytes, &line);
    const Language *first = named_in(line);
    if (first == &language_python || !line_next(&bytes, &line) || !pattern_finds(&relay, line))
        return first;
    const Language *second = named_in(line);
    return second ? second : first;
}

void language_scan(const Source *source, const char *file, Findings *findings)
{
    source->language->scan(source, &(Parsed){0}, file, findings);
}
