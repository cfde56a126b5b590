/* The common commands that print given text or change the files that they name. */
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/step.h"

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

/* What follows Perl's -M is a module's name. */
bool step_has_option(const Step *step, char letter, const char *name)
{
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        if (text_starts(word, "--")
                ? text_starts(word, name)
                : letter && *word == '-' && word[1] != 'M' && strchr(word, letter))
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
            return shell_origin(text);
        buf_add_text(&out, text);
    }
    return files.len ? arena_strdup(step->shell->arena, buf_text(&out)) : step->input;
}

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

static const char *mark_all(const Step *step, FileEffectKind kind, Strings words, Access access)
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

static const char *follow_remove(Step *step)
{
    const Shell *shell = step->shell;
    const Findings *findings = shell->effects->findings;
    Strings operands = step_operands(step, text_equal(step->name, "shred") ? "-n -s" : "");
    VEC_EACH (word, &operands) {
        const char *path = shell_normal(shell->arena, shell_path(shell, *word));
        if (findings && text_equal(path, findings->policy->workplace->top))
            shell_report(shell, RULE_DESTRUCTIVE_CALL, path, "Deletes the whole project.");
        else if (may_be_all(shell, *word))
            shell_doubt(
                shell, RULE_DESTRUCTIVE_CALL, *word,
                "Deletes from / if that variable is not set, and this command does not set it.");
    }
    return mark_all(step, FILE_REMOVED, operands, ACCESS_DESTROY);
}

static const char *follow_touch(Step *step)
{
    return mark_all(step, FILE_TOUCHED,
                    step_operands(step, "-r --reference -d --date -t -m --mode"), ACCESS_WRITE);
}

static const char *follow_truncate(Step *step)
{
    return mark_all(step, FILE_TOUCHED, step_operands(step, "-r --reference -s --size"),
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
    return mark_all(step, FILE_TOUCHED, shell_words_from(operands, has_mode), ACCESS_DESTROY);
}

static const char *follow_editor(Step *step)
{
    return mark_all(step, FILE_UNKNOWN, step_operands(step, "-c -i --input -d -p"), ACCESS_WRITE);
}

/* These replace each file with another, unless they print. */
static const char *follow_packer(Step *step)
{
    if (step_has_option(step, 'c', "--stdout") || step_has_option(step, 'l', "--list") ||
        step_has_option(step, 't', "--test"))
        return GAP;
    return mark_all(step, FILE_TOUCHED, step_operands(step, "-S"), ACCESS_DESTROY);
}

static const char *follow_archive(Step *step)
{
    const Shell *shell = step->shell;
    bool is_tar = text_ends(step->name, "tar");
    Strings operands = step_operands(step, "-C --directory --exclude -x -d");
    const char *mode = step->words.len > 1 ? step->words.items[1] : "";
    if (is_tar ? strings_contain(&step->words, "--extract") ||
                     (!text_starts(mode, "--") && strchr(mode, 'x')) ||
                     strings_contain(&step->words, "-x")
               : text_equal(step->name, "unzip") && !step_has_option(step, 'l', "--list")) {
        Strings into = step_option_values(step, is_tar ? 'C' : 'd', "--directory");
        shell_use(shell, arena_printf(shell->arena, "%s/" GAP, into.len ? into.items[0] : "."),
                  ACCESS_WRITE);
        step_runs(step);
        return GAP;
    }
    if (text_equal(step->name, "unzip") ||
        (is_tar && !strchr(mode, 'c') && !step_has_option(step, 'c', "--create")))
        return GAP;
    Strings named = step_option_values(step, 'f', is_tar ? "--file" : NULL);
    Strings from = step_option_values(step, 'C', is_tar ? "--directory" : NULL);
    operands = shell_words_from(operands, is_tar && *mode != '-');
    const char *archive = named.len                                         ? named.items[0]
                          : !operands.len || (is_tar && !strchr(mode, 'f')) ? "-"
                                                                            : operands.items[0];
    if (!text_equal(archive, "-"))
        mark(step, FILE_TOUCHED, archive, ACCESS_WRITE);
    VEC_EACH (operand, &operands)
        if (*operand != archive)
            shell_use_tree(shell,
                           from.len ? path_join(shell->arena, from.items[0], *operand) : *operand);
    return GAP;
}

static const char *follow_decoder(Step *step)
{
    return step_has_option(step, text_equal(step->name, "xxd") ? 'r' : 'd', "--decode") &&
                   !strstr(step->input, GAP_FETCHED)
               ? GAP_DECODED
               : GAP;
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
    if (is_awk ? !strings_contain(&step->words, "inplace")
               : !step_has_option(step, 'i', "--in-place"))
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
        const char *path = *word + strlen("of=");
        if (text_starts(path, "~/"))
            path = arena_printf(shell->arena, GAP_OPEN "HOME" GAP_CLOSE "%s", path + 1);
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
    if (!reads && !strings_contain(&step->words, "-readonly") &&
        !strings_contain(&step->words, "--readonly"))
        mark_all(step, FILE_TOUCHED, (Strings){operands.items, operands.len > 0}, ACCESS_WRITE);
    return GAP;
}

static bool is_folder(const Shell *shell, const char *path)
{
    return text_ends(path, "/") || text_ends(path, "/.") ||
           (!shell->effects->is_script && folder_exists(path));
}

static void copy_file(const Step *step, const char *from, const char *to)
{
    const Shell *shell = step->shell;
    Effects *effects = shell->effects;
    const char *why, *target = shell_path(shell, to);
    /* A folder in the place of settings gives its files their names. */
    if (text_is_among(path_base(path_normal(shell->arena, to)),
                      ".claude .codex .cursor .gemini .github .husky .vscode"))
        shell_report(shell, RULE_RUNS_LATER, target,
                     "Puts a folder in the place of settings that another program obeys.");
    if (is_folder(shell, from)) {
        shell_change(shell, FILE_TOUCHED, to, ACCESS_WRITE);
        effects->brings_files = true;
        return;
    }
    const FileEffect *source = effects_latest(effects, from);
    size_t limit = codefile_is_named(target) ? INTAKE_LIMIT : 1 << 20;
    Bytes bytes =
        shell_is_secret(shell, from) ? (Bytes){0} : effects_read(effects, from, limit, &why);
    const Language *language = codefile_language(from, bytes);
    bool is_old = !source || source->kind == FILE_COPIED || codefile_is(from, bytes);
    bool is_same = (language || (bytes.data && is_old)) &&
                   (codefile_language(target, bytes) == language || !codefile_is(target, bytes));
    FileEffect *file = shell_change(shell,
                                    is_same      ? FILE_COPIED
                                    : bytes.data ? FILE_WRITTEN
                                                 : FILE_UNKNOWN,
                                    to, ACCESS_WRITE);
    file->after = bytes;
    file->from = source               ? source->path
                 : effects->is_script ? from
                                      : link_resolve(shell->arena, from);
    file->why = "it is a copy of a file that cannot be read yet";
    file->is_fetched = source && source->is_fetched;
}

static const char *follow_copy(Step *step)
{
    const Shell *shell = step->shell;
    bool syncs = text_is_among(step->name, "rsync scp"), moves = text_equal(step->name, "mv");
    Strings sources =
        step_operands(step, syncs ? "-e --exclude --include --filter -P -i -o -F -J"
                                  : "-t --target-directory -m --mode -S --suffix -o -g");
    Strings named = step_option_values(step, 't', syncs ? NULL : "--target-directory");
    if (text_equal(step->name, "install") && step_has_option(step, 'd', "--directory"))
        return mark_all(step, FILE_TOUCHED, sources, ACCESS_WRITE);
    if (!named.len && sources.len < 2)
        return GAP;
    const char *target = named.len ? named.items[0] : sources.items[--sources.len];
    bool into = named.len || sources.len > 1 || is_folder(shell, shell_path(shell, target));
    bool is_remote = syncs && memchr(target, ':', strcspn(target, "/"));
    if (is_remote)
        shell_doubt(shell, RULE_NETWORK_CONNECT,
                    shell_host(shell->arena, shell_fill(shell, target)),
                    "Sends files to another machine.");
    else if (syncs && step_has_option(step, 0, "--del"))
        shell_use(shell, arena_printf(shell->arena, "%s/*", target), ACCESS_DESTROY);
    for (size_t at = 0; at < sources.len && shell_goes_on(shell); at++) {
        const char *source = sources.items[at], *from = shell_path(shell, source);
        const char *name = path_base(path_normal(shell->arena, from));
        shell_use_tree(shell, source);
        if (!is_remote)
            copy_file(step, from, into ? path_join(shell->arena, target, name) : target);
        /* A link is a second way to write to the file. */
        if (moves || text_equal(step->name, "ln"))
            mark(step, moves ? FILE_REMOVED : FILE_TOUCHED, source,
                 moves ? ACCESS_DESTROY : ACCESS_PROBE);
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
                    {"rm unlink rmdir shred trash trash-put", follow_remove},
                    {"touch mkdir mkfifo", follow_touch},
                    {"truncate", follow_truncate},
                    {"chmod chown chgrp chattr setfacl", follow_mode},
                    {"ed ex vi vim nvim nano emacs", follow_editor},
                    {"patch", follow_patch},
                    {"awk gawk sed perl", follow_filter},
                    {"gzip gunzip bzip2 bunzip2 xz unxz", follow_packer},
                    {"tar bsdtar zip unzip", follow_archive},
                    {"base64 base32 xxd", follow_decoder},
                    {"dd", follow_dd},
                    {"curl wget", step_fetch},
                    {"sqlite3", follow_sqlite},
                    {"cp mv ln install rsync scp", follow_copy}};
    if (text_is_among(step->name, ": true"))
        return "";
    for (size_t at = 0; at < ARRAY_LEN(programs); at++)
        if (text_is_among(step->name, programs[at].names))
            return programs[at].follow(step);
    step_executable(step);
    return GAP;
}
