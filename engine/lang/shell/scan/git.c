/* The uses of git that name a folder, change files or settings, or send commits away. */
#include "engine/git/git.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

void step_apply_diff(const Step *step, const char *diff)
{
    const Shell *shell = step->shell;
    shell->effects->brings_files = true;
    if (shell->effects->follow_diff && shell_goes_on(shell))
        shell->effects->follow_diff(shell->effects, shell->folder, diff, shell->error);
}

static void follow_apply(const Step *step)
{
    if (step_has_word(step, "--check --stat --numstat --summary") &&
        !step_has_word(step, "--apply"))
        return;
    step_apply_diff(step, step->input);
    for (size_t at = 1; at < step->words.len; at++)
        step_apply_diff(step, shell_read(step->shell, step->words.items[at]));
}

static const char *top_folder(const Shell *shell)
{
    const char *top = shell_has_gap(shell->folder) || shell->effects->is_script
                          ? NULL
                          : git_nearest_root(shell->arena, shell->folder);
    return top && top[1] ? arena_printf(shell->arena, "%s\n", top) : GAP;
}

static void judge_config(const Step *step)
{
    static Pattern acts = {"(?i)^(?:alias|filter|credential|include|includeif|url|pager)\\.|"
                           "(?:hookspath|fsmonitor|command|cmd|editor|pager|program|external|"
                           "textconv|driver|askpass|proxy|templatedir|pushurl)$"};
    Strings operands = step_operands(step, "-f --file --type --default");
    if (operands.len && text_equal(operands.items[0], "set"))
        operands = shell_words_from(operands, 1);
    bool sets = operands.len > 1 && !text_equal(operands.items[0], "get") &&
                !step_has_option(step, 0, "--get");
    if (!sets && !step_has_option(step, 0, "--unset"))
        return;
    Strings files = step_option_values(step, 'f', "--file");
    if (files.len)
        step_change(step, FILE_UNKNOWN, files, ACCESS_WRITE);
    else if (step_has_word(step, "--global"))
        shell_use(step->shell, GAP_HOME "/.gitconfig", ACCESS_WRITE);
    else if (step_has_word(step, "--system"))
        shell_use(step->shell, "/etc/gitconfig", ACCESS_WRITE);
    else if (operands.len && pattern_finds(&acts, bytes_of(operands.items[0])))
        shell_use(step->shell, ".git/config", ACCESS_WRITE);
}

/* A remote that is set up is where the project's commits belong. */
static void judge_push(const Step *step)
{
    Strings operands = step_operands(step, "-o --push-option");
    const char *remote = operands.len ? shell_fill(step->shell, operands.items[0]) : "";
    bool rewrites = step_has_option(step, 'f', "--mirror") ||
                    step_has_option(step, 'd', "--delete") || step_has_word(step, "--force");
    VEC_EACH (operand, &operands)
        rewrites |= **operand == '+' || **operand == ':';
    if (strchr(remote, ':') || strings_contain(&step->shell->variables->remotes, remote))
        shell_doubt(step->shell, RULE_NETWORK_CONNECT, shell_host(step->shell->arena, remote),
                    "Pushes to an address that the project does not have as a remote.");
    else if (rewrites)
        shell_doubt(step->shell, RULE_DESTRUCTIVE_CALL,
                    text_join_all(step->shell->arena, &step->words, " "),
                    "Replaces or deletes commits on the remote.");
}

static void judge_gate_skipped(const Shell *shell)
{
    const char *top = text_trim(shell->arena, top_folder(shell));
    const char *hook = path_join(shell->arena, top, ".git/hooks/pre-commit");
    if (strstr(shell_read(shell, hook), "cagecheck"))
        shell_doubt(shell, RULE_POLICY_TAMPER, hook, "Commits past CageCheck's gate.");
}

static void judge_verb(const Step *step)
{
    const Shell *shell = step->shell;
    Strings operands = step_operands(step, "-m --message -b --branch --depth -o -c -S -G --grep");
    const char *first = operands.len ? operands.items[0] : "";
    step_reads_lists(step);
    if (text_equal(step->name, "grep"))
        operands = shell_words_from(operands, 1);
    if (text_is_among(step->name, "add show diff blame stash grep cat-file") ||
        (text_equal(step->name, "log") && step_has_word(step, "-p -u --patch"))) {
        shell->variables->files_read++;
        VEC_EACH (operand, &operands) {
            const char *name = shell_fill(shell, *operand), *colon = strchr(name, ':');
            if (colon != name)
                shell_use(shell, colon && !shell_has_gap(name) ? colon + 1 : name, ACCESS_READ);
        }
    }
    Strings outputs =
        step_option_values(step, text_is_among(step->name, "archive format-patch") ? 'o' : 0,
                           "--output --output-directory");
    VEC_EACH (output, &outputs)
        shell_use(shell, *output, ACCESS_WRITE);
    shell->variables->unpacked_download |= text_equal(step->name, "clone") && strchr(first, ':');
    shell->effects->brings_files |= text_is_among(step->name, "checkout restore stash pull clone");
    if (text_is_among(step->name, "clean reset restore checkout") &&
        !step_has_option(step, 'n', "--dry-run"))
        shell_use(shell, "./" GAP, ACCESS_DESTROY);
    else if (text_is_among(step->name, "commit merge rebase pull am cherry-pick revert switch"))
        shell_use(shell, "./" GAP, ACCESS_WRITE);
    else if (text_equal(step->name, "clone"))
        shell_use(shell, operands.len > 1 ? operands.items[operands.len - 1] : "./" GAP,
                  ACCESS_WRITE);
    else if (text_equal(step->name, "worktree") && text_equal(first, "remove") &&
             operands.len > 1 && step_has_option(step, 'f', "--force"))
        shell_use(shell, operands.items[1], ACCESS_DESTROY);
    else if (text_equal(step->name, "init"))
        shell_use(shell, first, ACCESS_WRITE);
    else if (text_equal(step->name, "config"))
        judge_config(step);
    else if (text_equal(step->name, "push"))
        judge_push(step);
    else if (text_equal(step->name, "remote") && text_is_among(first, "add set-url") &&
             operands.len > 1)
        VEC_PUSH(shell->arena, &shell->variables->remotes, operands.items[1]);
    if (text_is_among(step->name,
                      "commit push merge am rebase cherry-pick revert bisect submodule")) {
        shell->effects->commits = true;
        step_runs(step);
    }
}

static bool lists_secret(const Step *step)
{
    bool lists_ignored =
        step_has_option(step, 'o', "--others") &&
        (step_has_option(step, 'i', "--ignored") || !step_has_word(step, "--exclude-standard"));
    return step_prints_secret_name(step) ||
           (lists_ignored && !step_operands(step, "").len &&
            shell_lists_secret_in(step->shell, step->shell->folder, true, NULL));
}

const char *step_git(Step *step)
{
    Shell inner = *step->shell;
    const char *const *words = step->words.items;
    size_t at = 1;
    bool skips_hooks = false;
    for (; at + 1 < step->words.len && *words[at] == '-'; at++) {
        if (text_equal(words[at], "-C"))
            inner.folder = shell_normal(inner.arena, shell_path(&inner, words[at + 1]));
        else if (text_starts(words[at], "--work-tree="))
            inner.folder =
                shell_normal(inner.arena, shell_path(&inner, strchr(words[at], '=') + 1));
        skips_hooks |= text_equal(words[at], "-c") && strcasestr(words[at + 1], "hooksPath");
        at += text_is_among(words[at], "-C -c");
    }
    if (at >= step->words.len)
        return GAP;
    /* These take commands, as an alias does. */
    if (text_is_among(words[at], "config rebase bisect submodule") ||
        (strings_contain(&(Strings){step->words.items, at}, "-c") &&
         !text_equal(words[at], "commit")))
        step_own_within(step);
    Step verb = {&inner, words[at], shell_words_from(step->words, at), step->input};
    judge_verb(&verb);
    if (text_equal(verb.name, "commit") &&
        (skips_hooks || step_has_option(&verb, 'n', "--no-verify")))
        judge_gate_skipped(&inner);
    if (text_equal(verb.name, "apply"))
        follow_apply(&verb);
    else if (text_is_among(verb.name, "mv rm") && !strings_contain(&verb.words, "--cached"))
        step_other(&verb);
    else if (text_equal(verb.name, "rev-parse") && verb.words.len == 2 &&
             text_equal(words[at + 1], "--show-toplevel"))
        return top_folder(&inner);
    else if (text_is_among(verb.name, "ls-files check-ignore") && step->output_matters)
        return lists_secret(&verb) ? GAP_SECRET : GAP;
    return GAP;
}
