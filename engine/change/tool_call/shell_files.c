/* The common commands that print given text or change the files that they name. */
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/shell_step.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"

#include <string.h>

Strings step_operands(const Step *step, const char *valued)
{
    Strings operands = {0};
    bool ended = false;
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        if (ended || word[0] != '-' || !word[1])
            VEC_PUSH(step->shell->arena, &operands, word);
        else
            at += text_is_among(word, valued);
        ended |= text_equal(word, "--");
    }
    return operands;
}

/* Alone or among other letters. What follows Perl's -M is a module's name. */
static bool has_option(const Step *step, char letter, const char *name)
{
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        if (text_starts(word, "--") ? text_starts(word, name)
                                    : *word == '-' && word[1] != 'M' && strchr(word, letter))
            return true;
    }
    return false;
}

Strings step_option_values(const Step *step, char letter, const char *names)
{
    Arena *arena = step->shell->arena;
    Strings values = {0};
    for (size_t at = 1; names && at < step->words.len; at++) {
        const char *word = step->words.items[at], *joined = NULL;
        if (text_equal(word, "--"))
            break;
        if (text_starts(word, "--") && strstr(names, arena_copy(arena, word, strcspn(word, "="))))
            joined = strchrnul(word, '=');
        else if (letter && *word == '-' && word[1] != '-')
            joined = strchr(word, letter);
        if (joined && *joined && joined[1])
            VEC_PUSH(arena, &values, joined + 1);
        else if (joined && ++at < step->words.len)
            VEC_PUSH(arena, &values, step->words.items[at]);
    }
    return values;
}

/* echo and printf differ from $'...' over quotes and numbers. */
static const char *add_escape(Buf *out, const char *text)
{
    if (text[1] && !strchr("'\"01234567", text[1]))
        return shell_unescape(out, text);
    buf_add_text(out, GAP);
    return text + 1;
}

static const char *follow_echo(Step *step)
{
    AUTO_BUF Buf out = {0};
    bool ends_line = true, escapes = false;
    size_t at = 1;
    for (; at < step->words.len && text_is_among(step->words.items[at], "-n -e -ne -en"); at++) {
        ends_line &= !strchr(step->words.items[at], 'n');
        escapes |= strchr(step->words.items[at], 'e') != NULL;
    }
    for (; at < step->words.len; at++) {
        for (const char *text = step->words.items[at]; *text;) {
            /* Without -e, a backslash means one thing in bash and another in dash and zsh. */
            if (*text == '\\' && !escapes)
                return GAP;
            if (*text == '\\')
                text = add_escape(&out, text);
            else
                buf_add_char(&out, *text++);
        }
        buf_add_text(&out, at + 1 < step->words.len ? " " : "");
    }
    return arena_printf(step->shell->arena, "%s%s", buf_text(&out), ends_line ? "\n" : "");
}

static const char *follow_printf(Step *step)
{
    if (step->words.len < 2 || *step->words.items[1] == '-')
        return GAP;
    AUTO_BUF Buf out = {0};
    size_t next = 2;
    do {
        for (const char *text = step->words.items[1]; *text;) {
            if (*text == '\\') {
                text = add_escape(&out, text);
            } else if (text_starts(text, "%s")) {
                buf_add_text(&out, next < step->words.len ? step->words.items[next++] : "");
                text += 2;
            } else if (*text == '%' && *++text != '%') {
                return GAP;
            } else {
                buf_add_char(&out, *text++);
            }
        }
    } while (next > 2 && next < step->words.len && out.size <= INTAKE_LIMIT);
    return out.size > INTAKE_LIMIT ? GAP : arena_strdup(step->shell->arena, buf_text(&out));
}

static const char *follow_cat(Step *step)
{
    Strings files = step_operands(step, "");
    if (!step->output_matters || files.len + 1 != step->words.len)
        return GAP;
    AUTO_BUF Buf out = {0};
    VEC_EACH (file, &files) {
        const char *text = text_equal(*file, "-") ? step->input : shell_read(step->shell, *file);
        if (shell_has_gap(text) || out.size > INTAKE_LIMIT)
            return GAP;
        buf_add_text(&out, text);
    }
    return files.len ? arena_strdup(step->shell->arena, buf_text(&out)) : step->input;
}

static const char *follow_tee(Step *step)
{
    Strings files = step_operands(step, "");
    VEC_EACH (file, &files)
        shell_write(step->shell, *file, step->input, has_option(step, 'a', "--append"));
    return step->input;
}

static void mark(const Step *step, FileEffectKind kind, const char *word)
{
    const Shell *shell = step->shell;
    if (shell_goes_on(shell))
        effects_add(shell->effects, kind, shell_path(shell, word))->why =
            arena_printf(shell->arena, "%s changes it", step->name);
}

static const char *mark_all(const Step *step, FileEffectKind kind, Strings words)
{
    VEC_EACH (word, &words)
        mark(step, kind, *word);
    return GAP;
}

static const char *follow_remove(Step *step)
{
    return mark_all(step, FILE_REMOVED, step_operands(step, ""));
}

static const char *follow_touch(Step *step)
{
    return mark_all(step, FILE_TOUCHED, step_operands(step, "-r --reference"));
}

static const char *follow_editor(Step *step)
{
    return mark_all(step, FILE_UNKNOWN, step_operands(step, "-c -i --input"));
}

static const char *follow_patch(Step *step)
{
    Strings files = step_option_values(step, 'i', "--input");
    if (strings_contain(&step->words, "--dry-run"))
        return GAP;
    step_apply_diff(step, files.len ? shell_read(step->shell, files.items[0]) : step->input);
    return follow_editor(step);
}

/* Names that find, xargs or a loop supplies are taken for Python if the command speaks of it. */
static const char *follow_filter(Step *step)
{
    const Shell *shell = step->shell;
    bool is_awk = text_ends(step->name, "awk");
    if (is_awk ? !strings_contain(&step->words, "inplace") : !has_option(step, 'i', "--in-place"))
        return GAP;
    Strings operands = step_operands(step, is_awk ? "-f --file -i -v -F" : "-f --file");
    Strings files =
        shell_words_from(operands, !has_option(step, 'f', "--file") && operands.len > 1);
    VEC_EACH (file, &files) {
        const char *name = shell_fill(shell, *file);
        mark(step, FILE_UNKNOWN,
             shell->variables->speaks_of_python && text_ends(name, GAP_CLOSE)
                 ? arena_printf(shell->arena, "%s.py", *file)
                 : *file);
    }
    return GAP;
}

static const char *follow_dd(Step *step)
{
    VEC_EACH (word, &step->words)
        if (text_starts(*word, "of=~/"))
            mark(step, FILE_UNKNOWN,
                 arena_printf(step->shell->arena, GAP_OPEN "HOME" GAP_CLOSE "%s",
                              *word + strlen("of=~")));
        else if (text_starts(*word, "of="))
            mark(step, FILE_UNKNOWN, *word + strlen("of="));
    return GAP;
}

static const char *follow_download(Step *step)
{
    return mark_all(step, FILE_UNKNOWN,
                    step_option_values(step, text_equal(step->name, "curl") ? 'o' : 'O',
                                       "--output-dir --output-document --output-file"));
}

static bool only_asks(const char *sql)
{
    for (; *(sql += strspn(sql, " \t\n;")); sql += strcspn(sql, *sql == '.' ? "\n" : ";"))
        if (strncasecmp(sql, "select", strlen("select")) != 0 && !text_starts(sql, ".tables") &&
            !text_starts(sql, ".schema") && !text_starts(sql, ".dump"))
            return false;
    return true;
}

static const char *follow_sqlite(Step *step)
{
    Strings operands = step_operands(step, "-separator -nullvalue");
    bool reads = operands.len > 1 || only_asks(step->input);
    for (size_t at = 1; at < operands.len; at++)
        reads &= only_asks(operands.items[at]);
    if (!reads && !strings_contain(&step->words, "-readonly") &&
        !strings_contain(&step->words, "--readonly"))
        mark_all(step, FILE_TOUCHED, operands);
    return GAP;
}

static bool is_folder(const char *path)
{
    return text_ends(path, "/") || folder_exists(path);
}

static void copy_file(const Step *step, const char *from, const char *to)
{
    Effects *effects = step->shell->effects;
    const char *why;
    if (is_folder(from)) {
        effects_add(effects, FILE_TOUCHED, to);
        return;
    }
    Bytes bytes = effects_read(effects, from, codefile_is_named(to) ? INTAKE_LIMIT : 1 << 20, &why);
    if (codefile_is(from, bytes))
        effects_add(effects, FILE_COPIED, to)->after = bytes;
    else if (bytes.data)
        effects_write(effects, to, bytes);
    else
        effects_add(effects, FILE_UNKNOWN, to)->why =
            "it is a copy of a file that cannot be read yet";
}

static const char *follow_copy(Step *step)
{
    const Shell *shell = step->shell;
    Strings sources = step_operands(step, "-t --target-directory -m --mode -S --suffix --exclude");
    Strings named = step_option_values(step, 't', "--target-directory");
    const char *folder = named.len && !text_equal(step->name, "rsync") ? named.items[0] : NULL;
    if (!folder && sources.len < 2)
        return GAP;
    const char *target = shell_path(shell, folder ? folder : sources.items[--sources.len]);
    bool into = folder || sources.len > 1 || is_folder(target);
    VEC_EACH (source, &sources) {
        if (!shell_goes_on(shell))
            break;
        const char *from = shell_path(shell, *source);
        const char *name = path_base(path_normal(shell->arena, from));
        copy_file(step, from, into ? path_join(shell->arena, target, name) : target);
        /* A link is a second way to write to the file. */
        if (text_is_among(step->name, "mv ln"))
            mark(step, text_equal(step->name, "mv") ? FILE_REMOVED : FILE_TOUCHED, *source);
    }
    return GAP;
}

const char *step_other(Step *step)
{
    static const struct {
        const char *names;
        StepHandler *follow;
    } programs[] = {{"echo", follow_echo},
                    {"printf", follow_printf},
                    {"cat", follow_cat},
                    {"tee sponge", follow_tee},
                    {"rm unlink rmdir shred trash", follow_remove},
                    {"touch truncate chmod chown chgrp chattr setfacl", follow_touch},
                    {"ed ex vi vim nvim nano emacs", follow_editor},
                    {"patch", follow_patch},
                    {"awk gawk sed perl", follow_filter},
                    {"dd", follow_dd},
                    {"curl wget", follow_download},
                    {"sqlite3", follow_sqlite},
                    {"cp mv ln install rsync", follow_copy}};
    if (text_is_among(step->name, ": true"))
        return "";
    for (size_t at = 0; at < ARRAY_LEN(programs); at++)
        if (text_is_among(step->name, programs[at].names))
            return programs[at].follow(step);
    step_executable(step);
    return GAP;
}
