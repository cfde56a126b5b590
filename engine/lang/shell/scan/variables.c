/* The variables that a command sets and then uses to name a file or a program. */
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"
#include "engine/policy/places.h"

#include <ctype.h>
#include <limits.h>

/* Each one costs a search of the whole command. */
enum { MOST_SETTINGS = 50 };

static size_t name_size(const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return (size_t)(at - word);
}

bool shell_is_assignment(const char *word)
{
    size_t size = name_size(word);
    return size && (word[size] == '=' || text_starts(word + size, "+="));
}

static const char *value_of(const Shell *shell, const char *name)
{
    const char *set = map_get(&shell->variables->values, bytes_of(name));
    if (set)
        return set;
    if (text_equal(name, "PWD"))
        return shell->folder;
    if (text_is_among(name, "HOME HOME:"))
        return places_find(shell->arena).home;
    /* The agent's shell has the variables that its hook has. Only paths are taken from them. */
    const char *value = shell->effects->is_script ? NULL : getenv(name);
    return value && *value == '/' && !strchr(value, ':') && !text_equal(name, "_") &&
                   !secrets_is_name(name)
               ? value
               : NULL;
}

const char *shell_with_home(const Shell *shell, const char *path)
{
    return text_starts(path, "~/") ? arena_printf(shell->arena, GAP_HOME "%s", path + 1) : path;
}

const char *shell_fill(const Shell *shell, const char *word)
{
    AUTO_BUF Buf out = {0};
    for (const char *open, *close; out.size < PATH_MAX && (open = strstr(word, GAP_OPEN)) &&
                                   (close = strstr(open, GAP_CLOSE));
         word = close + 1) {
        const char *value =
            value_of(shell, arena_copy(shell->arena, open + 1, (size_t)(close - open - 1)));
        buf_add(&out, word, (size_t)((value ? open : close + 1) - word));
        buf_add_text(&out, text_or_empty(value));
    }
    return arena_printf(shell->arena, "%s%s", buf_text(&out), word);
}

size_t shell_count_assignments(const char *command, const char *name)
{
    size_t count = 0;
    for (const char *at = command; *at; at += name_size(at) + !name_size(at))
        count += name_size(at) == strlen(name) && text_starts(at, name) && shell_is_assignment(at);
    return count;
}

/* Which branch is taken is not worked out, so only a variable's sole value is known. Any other
 * becomes a gap of its own, which still says whether it names Python. */
static void set(const Shell *shell, const char *name, Strings given, bool is_whole)
{
    ShellVariables *variables = shell->variables;
    Strings *choices = ARENA_NEW(shell->arena, Strings);
    const char *value = GAP, *mark = "";
    VEC_EACH (each, &given) {
        const char *choice = shell_fill(shell, *each);
        VEC_PUSH(shell->arena, choices, choice);
        if (shell_may_name_secret(choice) ||
            (!is_whole && strchr(choice, ' ') && shell_lists_secret(shell, choice)))
            mark = MARK_SECRET;
        value = step_is_python_file(value) ? value : choice;
    }
    void **slot = map_put(shell->arena, &variables->values, bytes_of(name));
    bool known = ++variables->settings <= MOST_SETTINGS && is_whole && !*slot &&
                 !strstr(value, GAP) && strlen(value) < PATH_MAX &&
                 shell_count_assignments(variables->command, name) == 1;
    const char *label =
        *slot || *mark ? arena_printf(shell->arena, "%s#%zu%s", name, variables->settings, mark)
                       : name;
    const char *origin = shell_origin(value);
    *map_put(shell->arena, &variables->choices, bytes_of(label)) = choices;
    *slot = known || !(text_equal(origin, GAP) || text_equal(origin, GAP_SECRET))
                ? arena_strdup(shell->arena, value)
                : arena_printf(shell->arena, GAP_OPEN "%s" GAP_CLOSE "%s", label,
                               step_is_python_file(value) ? ".py" : "");
}

const char *step_declare(Step *step)
{
    const Shell *shell = step->shell;
    VEC_EACH (word, &step->words) {
        if (!shell_is_assignment(*word))
            continue;
        const char *value = shell_with_home(shell, strchr(*word, '=') + 1);
        size_t size = name_size(*word);
        set(shell, arena_copy(shell->arena, *word, size), (Strings){&value, 1},
            (*word)[size] == '=');
    }
    return GAP;
}

const char *step_forget(Step *step)
{
    const char *origin = shell_is_found(step->input) || text_starts(step->input, GAP_LISTED)
                             ? step->input
                             : shell_origin(step->input);
    if (text_equal(origin, GAP) && shell_lists_secret(step->shell, step->input))
        origin = GAP_SECRET;
    for (size_t at = 1; at < step->words.len; at++)
        set(step->shell, step->words.items[at], (Strings){&origin, 1}, false);
    return GAP;
}

const char *step_loop(Step *step)
{
    if (step->words.len > 1)
        set(step->shell, step->words.items[1], shell_words_from(step->words, 3), false);
    return GAP;
}
