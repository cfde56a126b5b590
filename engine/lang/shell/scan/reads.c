/* What a program reads, by its words; and whether it could run the project's code. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"
#include "engine/policy/runs_later.h"

typedef enum {
    OPERANDS_OTHER, /* they are text, or files.c judges them */
    OPERANDS_LISTED,
    OPERANDS_MEASURED, /* read, but not shown */
    OPERANDS_READ,
    OPERANDS_FILTERED, /* a pattern or a script, and then files */
} Operands;

/* None of these runs other code, or writes what files.c does not see. */
static const struct {
    const char *names;
    Operands operands;
    const char *valued;
} readers[] = {
    {": true false echo printf test [ case exit return break continue shift set shopt umask wait "
     "sleep date seq expr basename dirname realpath readlink which type command hash whoami id "
     "uname hostname nproc ps pgrep df free mktemp tr printenv kill pkill killall man clear tee "
     "sponge rm unlink rmdir shred trash trash-put touch mkdir mkfifo truncate chmod chown chgrp "
     "chattr setfacl cp mv ln install rsync scp dd tar bsdtar zip unzip patch curl wget",
     OPERANDS_OTHER},
    {"ls dir stat du tree", OPERANDS_LISTED, "-I --ignore --exclude -c --format -L -P"},
    {"file wc md5sum sha1sum sha256sum sha512sum shasum", OPERANDS_MEASURED, ""},
    {"cat tac nl head tail less more bat od xxd hexdump strings base64 base32 cut sort uniq paste "
     "diff cmp comm column fold rev iconv zcat gzip gunzip bzip2 bunzip2 xz unxz",
     OPERANDS_READ, "-x --exclude --label"},
    {"grep egrep fgrep zgrep rg ag ack", OPERANDS_FILTERED, GREP_OPTIONS},
    {"sed", OPERANDS_FILTERED, "-e --expression -f --file"},
    {"awk gawk mawk jq yq", OPERANDS_FILTERED, "-f --file -v -F -i"},
};

/* A program that takes a file's lines for names, dates or patterns quotes them in its errors. */
void step_reads_lists(const Step *step)
{
    static const struct {
        const char *names, *letters;
    } programs[] = {{"file", "fm"},
                    {"date hexdump grep egrep fgrep zgrep rg sed awk gawk mawk jq", "f"},
                    {"md5sum sha1sum sha256sum sha512sum shasum", "c"},
                    {"tar bsdtar", "T"},
                    {"patch wget", "i"},
                    {"commit tag", "F"},
                    {"xargs", "a"}};
    Arena *arena = step->shell->arena;
    Strings files = step_option_values(
        step, 0,
        "--file --files0-from --files-from --fromfile --from-file --to-file --pathspec-from-file "
        "--arg-file --input-file --magic-file --check");
    for (size_t at = 0; at < ARRAY_LEN(programs); at++)
        if (text_is_among(step->name, programs[at].names))
            for (const char *letter = programs[at].letters; *letter; letter++) {
                Strings more = step_option_values(step, *letter, "");
                strings_add_all(arena, &files, &more);
            }
    VEC_EACH (file, &files)
        if (shell_lists_secret(step->shell,
                               shell_fill(step->shell, shell_with_home(step->shell, *file))))
            shell_use(step->shell, shell_with_home(step->shell, *file), ACCESS_READ);
}

static void judge_filtered(const Step *step, Strings operands)
{
    const Shell *shell = step->shell;
    bool is_given = step_has_word(step, "-f --file") || step_has_option(step, 0, "--regexp") ||
                    (step_has_word(step, "-e --expression") && !text_ends(step->name, "q"));
    const char *script = text_ends(step->name, "awk") && operands.len ? operands.items[0] : "";
    if (strstr(script, "system("))
        step_runs(step);
    if (strchr(script, '>') || strstr(script, "ENVIRON") || strstr(script, "system(")) {
        shell->effects->brings_files = true;
        step_run_foreign(step, script);
    }
    operands = shell_words_from(operands, !is_given);
    bool descends = text_is_among(step->name, "rg ag ack") ||
                    (text_ends(step->name, "grep") && (step_has_option(step, 'r', "--recursive") ||
                                                       step_has_option(step, 'R', "--deref")));
    /* Only the names of files are printed, or only files of one kind are read. */
    descends &=
        !step_has_option(step, 'l', "--files-with") && !step_has_option(step, 0, "--include");
    bool sees_all = text_ends(step->name, "grep") || step_has_word(step, "-uu -uuu") ||
                    (step_has_word(step, "--hidden") && step_has_word(step, "--no-ignore"));
    if (descends && !operands.len && (sees_all || !text_equal(step->name, "rg")))
        operands = text_words(shell->arena, ".", "");
    bool prints = descends && sees_all && !step_has_word(step, "-g --glob -t --type --files") &&
                  !step_has_option(step, 'c', "--count") && !step_has_option(step, 'q', "--quiet");
    VEC_EACH (operand, &operands) {
        if (descends)
            shell_use_tree(shell, *operand);
        else
            shell_use(shell, *operand, ACCESS_READ);
        if (prints)
            step_searches(step, *operand);
    }
}

/* Of any other program's words, one counts that is surely a secret's path, or an output's. */
static void judge_unknown(const Step *step)
{
    const Shell *shell = step->shell;
    bool rewrites = step_has_word(step, "--write --fix --in-place --inplace") ||
                    (text_equal(step->name, "json") && step_has_word(step, "-I")) ||
                    (text_is_among(step->name, "gofmt goimports shfmt") &&
                     step_has_option(step, 'w', "--write")) ||
                    (text_is_among(step->name, "clang-format autopep8 yapf") &&
                     step_has_option(step, 'i', "--in-place")) ||
                    ((text_is_among(step->name, "black isort rustfmt dos2unix sd") ||
                      (text_equal(step->name, "ruff") && step_has_word(step, "format"))) &&
                     !step_has_option(step, 0, "--check") && !step_has_option(step, 0, "--diff"));
    for (size_t at = 1; at < step->words.len && shell_goes_on(shell); at++) {
        const char *word = step->words.items[at], *option = step->words.items[at - 1];
        if (*word == '-' && strchr(word, '=')) {
            option = text_until(shell->arena, word, "=");
            word = strchr(word, '=') + 1;
        }
        word = shell_fill(shell, word + (*word == '@'));
        /* With these a program uses its own credentials, and does not show them. */
        if (*word == '-' || strpbrk(word, " \n") ||
            text_is_among(option, "--env-file --kubeconfig --config --exclude --ignore"))
            continue;
        shell_use_listed(shell, word, false);
        if (rewrites || text_is_among(option, "-o -out -keyout --out --output --output-dir "
                                              "--outdir --out-dir --outDir --target")) {
            if (rewrites && runs_later_matches(path_join(shell->arena, "/", word)))
                step_change(step, FILE_UNKNOWN, (Strings){&word, 1}, ACCESS_WRITE);
            else if (*word == '/' || text_starts(word, "../"))
                shell_use(shell, word, ACCESS_WRITE);
            if (!rewrites && !shell_file_exists(shell, word))
                map_add(shell->arena, &shell->variables->made, bytes_of(word));
        } else if (secrets_is_path(path_normal(shell->arena, word),
                                   &shell->effects->findings->policy->secret_paths) &&
                   !map_get(&shell->variables->made, bytes_of(word)) &&
                   (*word == '/' || shell_file_exists(shell, word))) {
            shell_use(shell, word, ACCESS_READ);
        }
    }
}

void step_reads(const Step *step)
{
    size_t row = 0;
    while (row < ARRAY_LEN(readers) && !text_is_among(step->name, readers[row].names))
        row++;
    const char *program = step->words.items[0];
    bool is_known = row < ARRAY_LEN(readers) && (*program == '/' || program == step->name);
    /* `perl -i` is an editor. */
    if (!is_known && !(text_equal(step->name, "perl") && step_has_option(step, 'i', "--in-place")))
        step_runs(step);
    if (!step->shell->effects->findings)
        return;
    if (text_is_among(step->name, "node nodejs bun deno perl ruby php lua"))
        step_interprets(step);
    if (!is_known) {
        judge_unknown(step);
        step_unknown_deeds(step);
        return;
    }
    if (!text_is_among(step->name, "echo printf"))
        step_reads_lists(step);
    Operands kind = readers[row].operands;
    Strings operands = kind ? step_operands(step, readers[row].valued) : (Strings){0};
    if (kind == OPERANDS_FILTERED) {
        judge_filtered(step, operands);
        return;
    }
    Strings outputs =
        step_option_values(step, 'o', text_is_among(step->name, "sort iconv") ? "--output" : NULL);
    VEC_EACH (output, &outputs)
        shell_write(step->shell, *output, GAP, false);
    const char *top = step->shell->effects->findings->policy->workplace->top;
    VEC_EACH (operand, &operands) {
        const char *path = shell_normal(step->shell->arena, shell_path(step->shell, *operand));
        bool is_outside = *path == '/' && !(top && path_within(path, top));
        if (kind == OPERANDS_READ)
            shell_use_listed(step->shell, shell_fill(step->shell, *operand), true);
        if (!text_equal(*operand, "-"))
            shell_use(step->shell, *operand,
                      kind == OPERANDS_READ || (kind == OPERANDS_MEASURED && is_outside)
                          ? ACCESS_READ
                          : ACCESS_PROBE);
    }
}
