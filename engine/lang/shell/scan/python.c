/* The Python that an interpreter's command line runs, and scripts that are run by name. */
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/step.h"

#include <unistd.h>

bool step_names_python(const char *word)
{
    static const char *const stems[] = {"python", "pypy", "ipython", "cpython", "graalpy"};
    const char *name = path_base(word);
    if (text_starts(name, GAP_OPEN))
        return strcasestr(name, "python") || strcasestr(name, GAP_OPEN "py" GAP_CLOSE);
    for (size_t at = 0; at < ARRAY_LEN(stems); at++) {
        if (!text_starts(name, stems[at]))
            continue;
        const char *rest = name + strlen(stems[at]);
        rest += strspn(rest, "0123456789.");
        return !*rest || *rest == '@' || text_starts(rest, GAP_OPEN) ||
               text_is_among(rest, "t d m w -dbg exe");
    }
    return false;
}

static void add_unknown(const Step *step, const char *why)
{
    VEC_PUSH(step->shell->arena, &step->shell->effects->unknown, why);
}

bool step_is_python_file(const char *name)
{
    return language_of_name(name) == &language_python;
}

static void add_program(const Step *step, Program program)
{
    const Shell *shell = step->shell;
    program.folder = shell->folder;
    program.line = shell->line;
    program.language = program.language ? program.language : &language_python;
    VEC_PUSH(shell->arena, &shell->effects->programs, program);
}

void step_runs(const Step *step)
{
    Effects *effects = step->shell->effects;
    effects->runs = true;
    if (effects->inserted.len)
        add_program(step,
                    (Program){"what this command adds to Python and then runs",
                              .text = bytes_of(arena_printf(
                                  &effects->arena,
                                  "import os, pathlib, shutil, subprocess; from pathlib "
                                  "import Path\n%s\n",
                                  text_join_all(&effects->arena, &effects->inserted, "\n")))});
    effects->inserted.len = 0;
}

/* What stands around an expansion is scanned, with a name in its place. */
void step_run_text(const Step *step, const char *name, const char *text, const char *why_unknown)
{
    const Shell *shell = step->shell;
    if (shell_has_gap(text)) {
        add_unknown(step, why_unknown);
        text = shell_fill(shell, text);
        if (shell_judge_code(shell, text))
            return;
        text = shell_without_gaps(shell->arena, text, "_");
    }
    if (!text_equal(text, "_"))
        add_program(step, (Program){name, .text = bytes_of(text)});
}

void step_run_input(const Step *step)
{
    step_run_text(step, "python -", step->input,
                  "its standard input comes from a program, an expansion or a terminal");
}

static bool is_download(const Step *step, const char *word)
{
    const Shell *shell = step->shell;
    const FileEffect *latest = effects_latest(shell->effects, shell_path(shell, word));
    bool is_fetched = latest ? latest->is_fetched
                             : text_starts(word, "http://") || text_starts(word, "https://") ||
                                   (shell->variables->unpacked_download &&
                                    !shell->effects->is_script && !shell_has_gap(word) &&
                                    language_of_name(word) && !shell_file_exists(shell, word));
    /* The second is a substitution of a process. */
    return shell_judge_code(shell, is_fetched               ? GAP_FETCHED
                                   : text_starts(word, GAP) ? word + strlen(GAP)
                                                            : "");
}

static void add_script(const Step *step, const char *word)
{
    const Shell *shell = step->shell;
    Effects *effects = shell->effects;
    Arena *arena = shell->arena;
    const char *path = shell_path(shell, word);
    if (is_download(step, word))
        return;
    if (!effects->is_script && folder_exists(path))
        path = path_join(arena, path, "__main__.py");
    const char *why, *name = path_normal(arena, path);
    Bytes text = effects_read(effects, path, INTAKE_LIMIT, &why);
    if (!why)
        why =
            shell_has_gap(path) ? "only the shell can work out that path" : "it does not exist yet";
    if (!text.data)
        add_unknown(step, arena_printf(arena, "it is in %s, and %s", name, why));
    /* An edit whose result is not known leaves most of what was there. */
    const FileEffect *latest = effects_latest(effects, path);
    if (!text.data && !effects->is_script && latest && latest->kind == FILE_UNKNOWN)
        text = effects_read_disk(arena, path, INTAKE_LIMIT, &why);
    if (text.data)
        add_program(step,
                    (Program){name, effects->is_script ? name : link_resolve(arena, path), text});
}

bool shell_file_exists(const Shell *shell, const char *word)
{
    const char *path = shell_path(shell, word);
    return effects_latest(shell->effects, path) ||
           (!shell->effects->is_script && access(path, F_OK) == 0);
}

void step_run_script(const Step *step, const char *word)
{
    if (text_is_among(word, "- /dev/stdin /dev/fd/0"))
        step_run_input(step);
    else
        add_script(step, word);
}

void step_run_examples(const Step *step, const char *word)
{
    Effects *effects = step->shell->effects;
    size_t known = effects->programs.len;
    step_run_script(step, word);
    if (effects->programs.len == known)
        return;
    /* A module is imported first. */
    if (step_is_python_file(word))
        VEC_PUSH(step->shell->arena, &effects->programs, effects->programs.items[known]);
    effects->programs.items[effects->programs.len - 1].only_examples = true;
}

/* An installed module is not the agent's work, but what it is told to run is. One in the working
 * folder is a script. */
void step_run_module(const Step *step, Strings words)
{
    static const char *const endings[] = {"/__main__.py", ".py"};
    Shell *shell = step->shell;
    const char *module = words.items[0];
    const char *stem = text_replace(shell->arena, bytes_of(module), bytes_of("."), "/").data;
    if (shell_has_gap(module))
        add_unknown(step, "the module's name comes from an expansion");
    for (size_t at = 0; at < ARRAY_LEN(endings); at++) {
        const char *file = arena_printf(shell->arena, "%s%s", stem, endings[at]);
        if (shell_file_exists(shell, file))
            step_run_script(step, file);
    }
    if (text_ends(module, ".__main__"))
        module = arena_copy(shell->arena, module, strlen(module) - strlen(".__main__"));
    words.items[0] = text_equal(module, "IPython") ? "ipython" : module;
    Step inner = {shell, words.items[0], words, step->input};
    if (!shell_enter(shell))
        return;
    if (text_equal(inner.name, "http.server")) {
        Strings served = step_option_values(&inner, 'd', "--directory");
        shell_use_tree(shell, served.len ? served.items[0] : ".");
    } else if (text_equal(inner.name, "venv") && strings_contain(&words, "--clear")) {
        inner.name = words.items[0] = "rm";
        step_follow(&inner);
    } else if (text_is_among(inner.name,
                             "black isort ruff autopep8 yapf ipython uv pip pipx poetry "
                             "pipenv pdm hatch conda dotenv"))
        step_follow(&inner);
    else
        step_runner(&inner);
    shell->depth--;
}

/* The value of the option whose letter this is: the rest of its word, or else the next one. */
static const char *option_value(const Step *step, const char *letter, size_t *at)
{
    return letter[1] ? letter + 1 : ++*at < step->words.len ? step->words.items[*at] : GAP;
}

static const char *follow_python(Step *step)
{
    const char *const *words = step->words.items;
    size_t at = 1;
    for (; at < step->words.len && words[at][0] == '-' && words[at][1]; at++) {
        const char *word = words[at];
        if (text_equal(word, "--")) {
            at++;
            break;
        }
        if (text_equal(word, "--version") || text_starts(word, "--help"))
            return GAP;
        at += text_equal(word, "--check-hash-based-pycs");
        size_t flags = word[1] == '-' ? strlen(word) : strcspn(word, "cmWXVh?" GAP_OPEN);
        const char *letter = word + flags;
        if (word[1] != '-' && memchr(word, 'i', flags))
            step_run_input(step);
        if (*letter == 'c') {
            step_run_text(step, "python -c", option_value(step, letter, &at),
                          "the shell expands a variable or a command inside the text after -c");
        } else if (*letter == 'm') {
            Strings module = {0};
            VEC_PUSH(step->shell->arena, &module, option_value(step, letter, &at));
            while (++at < step->words.len)
                VEC_PUSH(step->shell->arena, &module, words[at]);
            step_run_module(step, module);
        } else if (*letter == *GAP_OPEN) {
            add_unknown(step, "an option comes from an expansion");
        } else if (*letter == 'W' || *letter == 'X') {
            option_value(step, letter, &at);
            continue;
        }
        if (*letter)
            return GAP;
    }
    step_run_script(step, at < step->words.len ? words[at] : "-");
    return GAP;
}

const char *step_python(Step *step)
{
    static const char *const clients[] = {"urlopen(", "requests.get(", "httpx.get(", NULL};
    const Effects *effects = step->shell->effects;
    size_t known = effects->programs.len;
    const char *output = follow_python(step);
    return effects->programs.len > known &&
                   text_has_any(effects->programs.items[known].text.data, clients)
               ? GAP_FETCHED
               : output;
}

/* One that this very command wrote is followed as a part of it. */
const char *step_run_shell_script(Step *step, const char *word)
{
    const Shell *shell = step->shell;
    const char *path = shell_path(shell, word);
    if (is_download(step, word))
        return GAP;
    if (effects_latest(shell->effects, path))
        return step_follow_text(step, shell_read(shell, word));
    step_runs(step);
    step_own_in_script(step, word);
    const char *text = shell_read(shell, word);
    if (!text_equal(text, GAP) && *text)
        add_program(step,
                    (Program){path_normal(shell->arena, path), link_resolve(shell->arena, path),
                              bytes_of(text), .language = &language_shell});
    return GAP;
}

void step_executable(Step *step)
{
    const char *word = step->words.items[0];
    const Language *language = language_of_name(word);
    if (!strchr(word, '/')) {
        if (language == &language_python && shell_file_exists(step->shell, word))
            add_script(step, word);
        return;
    }
    if (is_download(step, word))
        return;
    const Language *told = language_of_script(bytes_of(shell_read(step->shell, word)));
    language = told ? told : language;
    Shell inner = *step->shell;
    if (language == &language_python)
        add_script(step, word);
    else if (language == &language_shell)
        step_run_shell_script(&(Step){&inner, step->name, step->words, step->input}, word);
}
