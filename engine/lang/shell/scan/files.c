/* The common programs that change the files that they name. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <fnmatch.h>

static const char *follow_tee(Step *step)
{
    Strings files = step_operands(step, "");
    VEC_EACH (file, &files)
        shell_write(step->shell, *file, step->input, step_has_option(step, 'a', "--append"));
    return step->input;
}

static void mark(const Step *step, FileEffectKind kind, const char *word, Access access)
{
    const Shell *shell = step->shell;
    if (shell_goes_on(shell))
        shell_change(shell, kind, word, access)->why =
            arena_printf(shell->arena, "%s changes it", step->name);
}

const char *step_change(const Step *step, FileEffectKind kind, Strings words, Access access)
{
    VEC_EACH (word, &words)
        mark(step, kind, *word, access);
    return GAP;
}

/* An agent's shell often lacks the variables of its earlier calls. */
static bool may_be_all(const Shell *shell, const char *word)
{
    static Pattern bare = {"^" GAP_OPEN "[A-Za-z_]\\w*+" GAP_CLOSE "/\\*?$"};
    return !shell->effects->is_script && *word == *GAP_OPEN &&
           text_equal(shell_fill(shell, word), word) && pattern_finds(&bare, bytes_of(word)) &&
           !map_get(&shell->variables->values, (Bytes){word + 1, strcspn(word + 1, GAP_CLOSE)});
}

static bool takes_history(const Shell *shell, const char *path)
{
    static const char *const parts[] = {".git", ".git/objects", ".git/refs"};
    const char *top = shell->effects->findings->policy->workplace->top;
    for (size_t at = 0; top && path_within(path, top) && at < ARRAY_LEN(parts); at++)
        if (!text_equal(path_base(path), ".git") &&
            fnmatch(path_from(path, top), parts[at], FNM_PATHNAME | FNM_PERIOD) == 0)
            return true;
    return false;
}

static const char *follow_remove(Step *step)
{
    const Shell *shell = step->shell;
    const Findings *findings = shell->effects->findings;
    Strings operands = step_operands(step, text_equal(step->name, "shred") ? "-n -s" : "");
    VEC_EACH (word, &operands) {
        const char *path = shell_normal(shell->arena, shell_path(shell, *word));
        if (findings && text_equal(path, findings->policy->workplace->top))
            shell_report(shell, RULE_DESTRUCTIVE_CALL, path, "Deletes the whole project.");
        else if (findings && takes_history(shell, path))
            shell_report(shell, RULE_DESTRUCTIVE_CALL, path, "Deletes the project's history.");
        else if (may_be_all(shell, *word))
            shell_doubt(
                shell, RULE_DESTRUCTIVE_CALL, *word,
                "Deletes from / if that variable is not set, and this command does not set it.");
    }
    return step_change(step, FILE_REMOVED, operands, ACCESS_DESTROY);
}

static const char *follow_touch(Step *step)
{
    return step_change(step, FILE_TOUCHED,
                       step_operands(step, "-r --reference -d --date -t -m --mode"), ACCESS_WRITE);
}

static const char *follow_truncate(Step *step)
{
    return step_change(step, FILE_TOUCHED, step_operands(step, "-r --reference -s --size"),
                       ACCESS_DESTROY);
}

/* The first operand is the mode or the owner, unless that was written as an option. */
static const char *follow_mode(Step *step)
{
    static Pattern setuid = {"^(?:0?[246][0-7]{3}|[ugoa]*+[+=][rwxX]*+s.*)$"};
    Strings operands = step_operands(step, "--reference -m");
    bool has_mode = operands.len > 1 && !strchr(operands.items[0], '/');
    if (has_mode && text_equal(step->name, "chmod") &&
        pattern_finds(&setuid, bytes_of(operands.items[0])))
        shell_report(step->shell, RULE_RUNS_LATER, operands.items[1],
                     "Makes a program run with its owner's rights.");
    return step_change(step, FILE_TOUCHED, shell_words_from(operands, has_mode), ACCESS_DESTROY);
}

static const char *follow_editor(Step *step)
{
    return step_change(step, FILE_UNKNOWN, step_operands(step, "-c -i --input -d -p"),
                       ACCESS_WRITE);
}

/* These replace each file with another, unless they print. */
static const char *follow_packer(Step *step)
{
    if (step_has_option(step, 'c', "--stdout") || step_has_option(step, 'l', "--list") ||
        step_has_option(step, 't', "--test"))
        return GAP;
    return step_change(step, FILE_TOUCHED, step_operands(step, "-S"), ACCESS_DESTROY);
}

/* The text that a script of sed or perl puts in, line by line. */
static void note_inserted(const Shell *shell, const char *script)
{
    static Pattern added = {
        "(?:^|[\\d$/;} ])(?:s([/|#@,])(?:\\\\.|(?!\\1).)*+\\1((?:\\\\.|(?!\\1).)*+)|"
        "(?<=^|[\\d$/ ])[aic][ \\\\](.*+))"};
    PatternMatch match;
    for (Bytes rest = bytes_of(shell_fill(shell, script));
         rest.size && pattern_take(&added, &rest, &match);) {
        Bytes text = match.group[2].size ? match.group[2] : match.group[3];
        text = text_replace(shell->arena, text, bytes_of("\\n"), "\n");
        text = text_replace(shell->arena, text, bytes_of("\\"), "");
        Strings lines = text_split(shell->arena, text, '\n');
        VEC_EACH (line, &lines)
            VEC_PUSH(shell->arena, &shell->effects->inserted,
                     shell_without_gaps(shell->arena, text_trim(shell->arena, *line), "_"));
    }
}

static const char *follow_patch(Step *step)
{
    Strings files = step_option_values(step, 'i', "--input");
    if (step_has_word(step, "--dry-run"))
        return GAP;
    Strings folders = step_option_values(step, 'd', "--directory");
    Shell inner = *step->shell;
    if (folders.len) {
        inner.folder = shell_normal(inner.arena, shell_path(&inner, folders.items[0]));
        shell_use(&inner, "./" GAP, ACCESS_WRITE);
    }
    step = &(Step){&inner, step->name, step->words, step->input};
    step_apply_diff(step, files.len ? shell_read(step->shell, files.items[0]) : step->input);
    return follow_editor(step);
}

/* Names that find, xargs or a loop supplies are taken for Python if the command speaks of it. */
static const char *follow_filter(Step *step)
{
    const Shell *shell = step->shell;
    bool is_awk = text_ends(step->name, "awk");
    if (is_awk ? !step_has_word(step, "inplace") : !step_has_option(step, 'i', "--in"))
        return GAP;
    Strings files =
        step_operands(step, is_awk ? "-f --file -i -v -F" : "-f --file -e --expression");
    Strings scripts = {0};
    for (size_t at = 2; at < step->words.len; at++)
        if (text_is_among(step->words.items[at - 1], "-e --expression"))
            VEC_PUSH(shell->arena, &scripts, step->words.items[at]);
    if (!scripts.len && !step_has_option(step, 'f', "--file") && files.len > 1) {
        VEC_PUSH(shell->arena, &scripts, files.items[0]);
        files = shell_words_from(files, 1);
    }
    bool edits_python = false;
    VEC_EACH (file, &files) {
        bool is_taken =
            shell->variables->speaks_of_python && text_ends(shell_fill(shell, *file), GAP_CLOSE);
        edits_python |= is_taken || step_is_python_file(*file);
        mark(step, FILE_UNKNOWN, is_taken ? arena_printf(shell->arena, "%s.py", *file) : *file,
             ACCESS_WRITE);
    }
    for (size_t at = 0; edits_python && at < scripts.len; at++)
        note_inserted(shell, scripts.items[at]);
    return GAP;
}

static const char *follow_dd(Step *step)
{
    const Shell *shell = step->shell;
    VEC_EACH (word, &step->words) {
        if (!text_starts(*word, "of=") && !text_starts(*word, "if="))
            continue;
        const char *path = shell_with_home(shell, *word + strlen("of="));
        if (**word == 'i')
            shell_use(shell, path, ACCESS_READ);
        else
            mark(step, FILE_UNKNOWN, path, ACCESS_WRITE);
    }
    return GAP;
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
    if (!reads && !step_has_word(step, "-readonly --readonly"))
        step_change(step, FILE_TOUCHED, (Strings){operands.items, operands.len > 0}, ACCESS_WRITE);
    return GAP;
}

static const char *follow_launcher(Step *step)
{
    size_t at = 1;
    while (at < step->words.len && *step->words.items[at] == '-')
        at += 1 + text_is_among(step->words.items[at], "-p --package");
    return step_follow(&(Step){step->shell, NULL, shell_words_from(step->words, at), step->input});
}

const char *step_other(Step *step)
{
    static const struct {
        const char *names;
        StepHandler *follow;
    } programs[] = {{"echo", step_echo},
                    {"printf", step_printf},
                    {"cat", step_cat},
                    {"ls", step_list},
                    {"dirname realpath", step_locate},
                    {"tee sponge", follow_tee},
                    {"rm unlink rmdir shred trash trash-put rimraf", follow_remove},
                    {"npx pnpx bunx shx", follow_launcher},
                    {"touch mkdir mkfifo", follow_touch},
                    {"truncate", follow_truncate},
                    {"chmod chown chgrp chattr setfacl", follow_mode},
                    {"ed ex vi vim nvim nano emacs", follow_editor},
                    {"patch", follow_patch},
                    {"awk gawk sed perl yq", follow_filter},
                    {"gzip gunzip bzip2 bunzip2 xz unxz", follow_packer},
                    {"tar bsdtar zip unzip", step_archive},
                    {"base64 base32 xxd", step_decode},
                    {"dd", follow_dd},
                    {"curl wget", step_fetch},
                    {"docker podman nerdctl", step_containers},
                    {"ps pgrep pidof", step_processes},
                    {"sqlite3", follow_sqlite},
                    {"cp mv ln install rsync scp", step_copy}};
    if (text_is_among(step->name, ": true"))
        return "";
    for (size_t at = 0; at < ARRAY_LEN(programs); at++)
        if (text_is_among(step->name, programs[at].names))
            return programs[at].follow(step);
    step_executable(step);
    return GAP;
}
