/* find, whose files are known only as a gap that stands for its search. */
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <string.h>

enum { MOST_WORDS = 1000, MOST_SEARCHES = 200 };

bool shell_is_found(const char *text)
{
    const char *gap = strstr(text, GAP_FOUND);
    return gap && text_equal(strchr(gap, *GAP_CLOSE), GAP_CLOSE);
}

static void add_start(const Shell *shell, FileSearch *search, const char *word)
{
    const char *path = shell_normal(shell->arena, shell_path(shell, word));
    const char *const forms[] = {
        path, shell->effects->is_script ? path : link_resolve(shell->arena, path)};
    for (size_t at = 0; at < ARRAY_LEN(forms); at++) {
        if (at && text_equal(forms[at], path))
            continue;
        shell_use(shell, word, ACCESS_PROBE);
        VEC_PUSH(shell->arena, &search->starts, forms[at]);
        VEC_PUSH(shell->arena, &search->spelled, shell_fill(shell, word));
    }
}

static FileSearch read_search(const Step *step)
{
    FileSearch search = {0};
    const char *const *words = step->words.items;
    size_t at = 1;
    while (at < step->words.len &&
           (text_is_among(words[at], "-H -L -P -D --") || text_starts(words[at], "-O")))
        at += 1 + text_equal(words[at], "-D");
    for (; at < step->words.len && *words[at] != '-' && !text_is_among(words[at], "( !"); at++)
        add_start(step->shell, &search, words[at]);
    if (!search.starts.len)
        add_start(step->shell, &search, ".");
    search.expression = shell_words_from(step->words, at);
    VEC_EACH (word, &search.expression)
        *word = shell_has_gap(*word) ? shell_fill(step->shell, *word) : *word;
    return search;
}

/* Returns what stands for its files. */
static const char *add_search(const Shell *shell, FileSearch search, size_t action)
{
    Effects *effects = shell->effects;
    if (effects->searches.len >= MOST_SEARCHES && effects->is_script)
        return GAP;
    if (effects->searches.len >= MOST_SEARCHES)
        error_set(shell->error, "the command has too many uses of find; split it");
    search.action = action;
    bool has_secret = false;
    VEC_EACH (start, &search.starts)
        has_secret |= shell_lists_secret_in(shell, *start, true, &search);
    shell->variables->seeks_secret |= has_secret && search.expression.len &&
                                      text_is_among(search.expression.items[0], "-name -iname") &&
                                      !strings_contain(&search.expression, "-prune");
    search.found = path_join(shell->arena, search.starts.items[0],
                             arena_printf(shell->arena, GAP_FOUND "%zu%s" GAP_CLOSE,
                                          effects->searches.len, has_secret ? MARK_SECRET : ""));
    search.found = path_normal(shell->arena, search.found);
    VEC_PUSH(shell->arena, &effects->searches, search);
    return search.found;
}

/* Returns where its command ends. */
static size_t follow_exec(const Step *step, const FileSearch *search, size_t at)
{
    Shell inner = *step->shell;
    const Strings *words = &search->expression;
    const char *found = add_search(&inner, *search, at);
    Strings command = {0};
    while (++at < words->len && !text_is_among(words->items[at], "; +"))
        VEC_PUSH(inner.arena, &command,
                 text_replace(inner.arena, bytes_of(words->items[at]), bytes_of("{}"), found).data);
    step_follow(&(Step){&inner, NULL, command, step->input});
    return at;
}

const char *step_find(Step *step)
{
    const Shell *shell = step->shell;
    if (step->words.len > MOST_WORDS) {
        error_set(shell->error, "the shell command cannot be read: find has too many words");
        return GAP;
    }
    FileSearch search = read_search(step);
    const Strings *words = &search.expression;
    size_t printing = words->len, prints = 0;
    for (size_t at = 0; at < words->len && shell_goes_on(shell); at++) {
        const char *word = words->items[at];
        if (text_is_among(word, FIND_RUNS))
            at = follow_exec(step, &search, at);
        else if (text_equal(word, "-delete"))
            shell_change(shell, FILE_TOUCHED, add_search(shell, search, at), ACCESS_DESTROY);
        else if (text_is_among(word, "-fprint -fprint0 -fprintf -fls") && at + 1 < words->len)
            shell_write(shell, words->items[at + 1], GAP, false);
        else if (text_equal(word, "-files0-from") && at + 1 < words->len)
            shell_use(shell, words->items[at + 1], ACCESS_READ);
        else if (text_is_among(word, "-print -print0 -printf"))
            printing = prints++ ? words->len : at;
    }
    return step->output_matters ? add_search(shell, search, printing) : GAP;
}
