#include "engine/lang/shell/scan/follow.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <string.h>

/* Most files that are piped are not Python, and reading them must stay quick. */
enum { PIPED_LIMIT = 1024 * 1024, LONGEST_COMMAND = 8 * 1024 * 1024 };

bool shell_goes_on(const Shell *shell)
{
    return !shell->error->message && effects_in_bounds(shell->effects, shell->error);
}

bool shell_enter(Shell *shell)
{
    if (shell->depth > SHELL_MOST_DEPTH)
        return error_set(shell->error, "the shell command cannot be read: it is nested too deeply");
    shell->depth++;
    return true;
}

Strings shell_words_from(Strings words, size_t start)
{
    size_t left = start < words.len ? words.len - start : 0;
    return (Strings){left ? words.items + start : NULL, left, left};
}

const char *shell_path(const Shell *shell, const char *word)
{
    /* What find gives is from the folder already. */
    word = shell_fill(shell, word);
    return path_join(shell->arena, shell_is_found(word) ? "." : shell->folder, word);
}

const char *shell_read(const Shell *shell, const char *word)
{
    const char *why;
    if (text_equal(word, "/dev/null") || !shell_goes_on(shell))
        return "";
    const char *path = shell_path(shell, word);
    const FileEffect *latest = effects_latest(shell->effects, path);
    if (latest && latest->is_fetched)
        return GAP_FETCHED;
    if (latest && latest->lists_secret)
        return GAP_SECRET;
    /* It could be stored in a receipt. */
    if (shell_is_secret(shell, path))
        return GAP;
    Bytes text = effects_read(shell->effects, path, PIPED_LIMIT, &why);
    return text.data && strlen(text.data) == text.size ? text.data : GAP;
}

void shell_write(const Shell *shell, const char *word, const char *text, bool appends)
{
    if (text_is_among(word, "/dev/null /dev/stdout /dev/stderr /dev/tty") || !shell_goes_on(shell))
        return;
    if (text_starts(word, "/dev/tcp/") || text_starts(word, "/dev/udp/")) {
        shell_use(shell, word, ACCESS_WRITE);
        return;
    }
    Effects *effects = shell->effects;
    const char *path = shell_path(shell, word), *why = NULL;
    if (shell_has_gap(text))
        why = "its text comes from a program's output or from an expansion";
    Bytes old = appends && !why ? effects_read(effects, path, PIPED_LIMIT, &why) : (Bytes){0};
    if (why) {
        FileEffect *file = shell_change(shell, FILE_UNKNOWN, word, ACCESS_WRITE);
        file->why = why;
        file->is_fetched = strstr(text, GAP_FETCHED);
        file->lists_secret = shell_may_name_secret(text);
        return;
    }
    AUTO_BUF Buf all = {0};
    if (old.size)
        buf_add(&all, old.data, old.size);
    buf_add_text(&all, text);
    /* A file that is built line by line is judged when it is whole. */
    FileEffect *latest = appends ? effects_latest(effects, path) : NULL;
    if (!latest || latest->kind != FILE_WRITTEN)
        latest = shell_change(shell, FILE_WRITTEN, word, ACCESS_WRITE);
    latest->after = arena_bytes(shell->arena, buf_bytes(&all));
}

static const char *follow_script(Shell *shell, const ShellScript *script, const char *input,
                                 bool output_matters);

/* A subshell's `cd` ends with it. */
static const char *follow_apart(const Shell *shell, const ShellScript *script, const char *input,
                                bool output_matters)
{
    Shell inner = *shell;
    return follow_script(&inner, script, input, output_matters);
}

/* What stands for a command's unknown output: `$(which python3)` still names its program. */
static const char *located(const Shell *shell, const char *command, const char *output)
{
    if (!text_equal(shell_origin(output), GAP))
        return shell_origin(output);
    if (shell_lists_secret(shell, output))
        return GAP_SECRET;
    if (!strstr(command, "which ") && !text_starts(command, "command -v ") &&
        !text_starts(command, "uv python find"))
        return GAP;
    return strstr(command, "python")      ? GAP_OPEN "python" GAP_CLOSE
           : strstr(command, "cagecheck") ? GAP "/cagecheck"
                                          : GAP;
}

static const char *value_of(Shell *shell, const ShellWord *word)
{
    if (word->len == 1)
        return word->items->text;
    AUTO_BUF Buf value = {0};
    VEC_EACH (part, word) {
        if (!part->script) {
            buf_add_text(&value, part->text);
            continue;
        }
        size_t files_read = shell->variables->files_read;
        const char *output = follow_apart(shell, part->script, GAP, true);
        shell->variables->holds_data |= shell->variables->files_read > files_read;
        shell->substitutes = true;
        size_t size = strlen(output);
        while (size && output[size - 1] == '\n')
            size--;
        /* Unquoted, it would be split into words. */
        if (!shell_is_found(output) && !text_starts(output, GAP_LISTED) &&
            (shell_has_gap(output) || (!part->quoted && strcspn(output, " \t\n") < size)))
            buf_add_text(&value, located(shell, part->text, output));
        else
            buf_add(&value, output, size);
    }
    return arena_strdup(shell->arena, buf_text(&value));
}

static bool writes(const ShellRedirect *redirect)
{
    return redirect->kind == REDIRECT_WRITE || redirect->kind == REDIRECT_APPEND;
}

static const char *follow_command(Shell *shell, const ShellCommand *command, const char *input,
                                  bool output_matters)
{
    Step step = {shell, .input = input, .output_matters = output_matters};
    Strings targets = {0};
    shell->line = shell->keeps_line ? shell->line : command->line;
    shell->substitutes = false;
    shell->variables->holds_data &= !shell->effects->is_script;
    for (size_t at = command->keywords; at < command->words.len; at++)
        VEC_PUSH(shell->arena, &step.words, value_of(shell, &command->words.items[at]));
    if (command->is_data)
        step.words.len = 0;
    VEC_EACH (word, &step.words)
        if (!text_is_among(step.words.items[0], "[ test : case"))
            shell_judge_variables(shell, *word);
    VEC_EACH (each, &command->redirects) {
        const ShellRedirect *redirect = *each;
        const char *value = value_of(shell, &redirect->word);
        VEC_PUSH(shell->arena, &targets, value);
        shell_judge_variables(shell, value);
        step.output_matters |= writes(redirect);
        if (redirect->kind == REDIRECT_READ)
            shell_use(shell, value, ACCESS_READ);
        if (redirect->fd == 0)
            step.input = redirect->kind == REDIRECT_TEXT   ? value
                         : redirect->kind != REDIRECT_READ ? GAP
                         : text_starts(value, GAP)         ? shell_origin(value)
                                                           : shell_read(shell, value);
    }
    const Shell before = *shell;
    if (command->has_braces && shell->may_lack_braces) {
        Shell inner = *shell;
        Step plain = {&inner, .input = step.input};
        for (size_t at = command->keywords; at < command->unexpanded.len; at++)
            VEC_PUSH(shell->arena, &plain.words, value_of(shell, &command->unexpanded.items[at]));
        step_follow(&plain);
    }
    const char *output = step_follow(&step);
    output = command->has_braces && shell->may_lack_braces ? GAP : output;
    if (command->group) {
        const char *inner = follow_apart(shell, command->group, step.input, step.output_matters);
        output = command->words.len || command->is_data ? GAP : inner;
    } else if (command->keywords && !step.words.len) {
        output = shell_origin(input); /* of all that the keyword closes */
    }
    bool redirected = false;
    for (size_t at = 0; at < targets.len; at++) {
        const ShellRedirect *redirect = command->redirects.items[at];
        if (writes(redirect))
            shell_write(&before, targets.items[at], redirect->fd == 1 ? output : GAP,
                        redirect->kind == REDIRECT_APPEND);
        redirected |= redirect->fd == 1;
    }
    return redirected ? GAP : output;
}

static const char *as_line(Arena *arena, const ShellCommand *command)
{
    Strings words = {0};
    VEC_EACH (word, &command->words)
        VEC_PUSH(arena, &words, word->len == 1 ? word->items->text : GAP);
    return text_join_all(arena, &words, " ");
}

static const char *follow_script(Shell *shell, const ShellScript *script, const char *input,
                                 bool output_matters)
{
    const char *piped = NULL, *all = "", *last = "";
    VEC_EACH (command, &script->commands) {
        if (!shell_goes_on(shell))
            return GAP;
        bool has_next = command + 1 < script->commands.items + script->commands.len;
        bool closes = command->keywords == command->words.len && !command->group;
        shell->pipe = command->pipes && has_next ? as_line(shell->arena, command + 1) : NULL;
        const char *output = follow_command(shell, command,
                                            piped    ? piped
                                            : closes ? last
                                                     : input,
                                            output_matters || command->pipes);
        last = output;
        piped = command->pipes ? output : NULL;
        /* Which of several commands run, and how often, is not worked out. */
        if (!command->pipes && *output)
            all = !*all ? output : shell_origin(text_equal(shell_origin(all), GAP) ? output : all);
    }
    return all;
}

const char *step_follow_text(Step *step, const char *text)
{
    Shell *shell = step->shell;
    if (text_starts(text, GAP_TYPED))
        shell_judge_code(shell, text);
    bool kept_line = shell->keeps_line;
    shell->keeps_line = shell->line;
    const ShellScript *script = shell_parse(shell->arena, text, shell->error);
    const char *output =
        script ? follow_script(shell, script, step->input, step->output_matters) : GAP;
    shell->keeps_line = kept_line;
    return output;
}

bool shell_follow(Effects *effects, Error *error)
{
    const char *command = effects->command;
    if (strlen(command) > LONGEST_COMMAND)
        return error_set(error, "the command is longer than the limit of %s; use your file tool",
                         text_size(&effects->arena, LONGEST_COMMAND));
    ShellVariables variables = {command, strstr(command, ".py")};
    Shell shell = {effects, &effects->arena, error, effects->start, "/" GAP, &variables, &(Map){0}};
    step_follow_text(&(Step){&shell, .input = effects->is_typed_into ? GAP_TYPED : GAP}, command);
    return shell_goes_on(&shell);
}
