/* Which program a simple command starts, past assignments and programs that start
 * another. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#define UV_OPTIONS                                                                                 \
    "-p --python -w --with --with-editable --with-requirements --project --package --extra "       \
    "--no-extra --group --no-group --only-group --env-file --index --default-index -i "            \
    "--index-url --extra-index-url -f --find-links --index-strategy --keyring-provider -P "        \
    "--upgrade-package --resolution --prerelease --exclude-newer --reinstall-package --link-mode " \
    "-C --config-setting --cache-dir --refresh-package --color --config-file --from "              \
    "--python-platform --python-preference --allow-insecure-host"

typedef struct {
    const char *names;
    const char *verb;    /* the words of which one must come first, or NULL */
    const char *valued;  /* options whose value is the next word */
    const char *chdir;   /* those whose value is the folder to start in */
    size_t own_operands; /* before the command */
} Wrapper;

static const Wrapper wrappers[] = {
    {"env", NULL, "-u --unset -a --argv0", "-C --chdir"},
    {"timeout", NULL, "-s --signal -k --kill-after", "", 1},
    {"taskset chrt flock", NULL, "-w --timeout", "", 1},
    {"sudo doas", NULL, "-u --user -g --group -p -C -h", "-D --chdir"},
    {"nice ionice", NULL, "-n --adjustment -c", ""},
    {"time", NULL, "-f --format -o --output", ""},
    {"stdbuf", NULL, "-i -o -e", ""},
    {"exec", NULL, "-a", ""},
    {"command builtin nohup setsid unbuffer busybox xvfb-run", NULL, "", ""},
    {"xargs", NULL, "-a --arg-file -d -E -I -L -n -P -s", ""},
    {"uv", "run uvx", UV_OPTIONS, "--directory"},
    {"uvx", NULL, UV_OPTIONS, "--directory"},
    {"poetry pipenv pdm hatch rye pipx", "run", "--spec --python -p --project", "-C --directory"},
    {"conda mamba micromamba pixi", "run exec", "-n --name -p --prefix -e --environment", "--cwd"},
    {"pyenv asdf mise", "exec x", "", ""},
    {"direnv", "exec", "", "", 1},
    {"dotenv", "run", "-f --file", ""},
    {"strace ltrace", NULL, "-e -o -p -s -P -u", ""},
    {"watch", NULL, "-n --interval", ""},
    {"script", NULL, "-O -I -B -T -E -o -m", ""},
    {"runuser", NULL, "-u --user -g -G", ""},
    {"cagecheck", "run", "--allow -allow --preset -preset --config -config --policy", ""},
};

/* uv takes a script, a module or standard input in place of a program. */
static bool implies_python(const Step *step, Strings command, size_t start)
{
    if (!command.len || !text_is_among(step->name, "uv uvx pipx pdm"))
        return false;
    Strings own = {step->words.items, start};
    return step_is_python_file(command.items[0]) || text_is_among(command.items[0], "- -m") ||
           strings_contain(&own, "--script") || strings_contain(&own, "-s");
}

/* Where the wrapped command starts, or 0 if this is another use of the program. */
static size_t skip_wrapper(const Step *step, const Wrapper *wrapper, Shell *inner)
{
    const char *verb = wrapper->verb;
    size_t at = 1, operands = wrapper->own_operands;
    for (; at < step->words.len; at++) {
        const char *word = step->words.items[at], *equals = strchr(word, '=');
        const char *option = text_until(inner->arena, word, "=");
        if (text_equal(step->name, "command") && text_is_among(word, "-v -V"))
            return 0;
        if (text_is_among(word, "-m -S --split-string") && !verb)
            break;
        if (text_is_among(option, wrapper->chdir) && (equals || at + 1 < step->words.len))
            inner->folder = shell_path(inner, equals ? equals + 1 : step->words.items[++at]);
        else if (word[0] == '-' && (word[1] || text_equal(step->name, "env")))
            at += at + 1 < step->words.len && text_is_among(word, wrapper->valued);
        else if (verb && text_is_among(word, verb))
            verb = NULL;
        else if (verb && text_equal(step->name, "uv") && text_equal(word, "tool"))
            continue;
        else if (verb || !operands--)
            break;
    }
    return verb ? 0 : at;
}

/* The command that xargs runs. A few words that are known stand for themselves. */
static Strings with_input(const Step *step, Strings command)
{
    enum { LONGEST_KNOWN = 1024 };
    Arena *arena = step->shell->arena;
    const char *input = shell_fill(step->shell, step->input);
    bool is_known =
        shell_is_found(input) || (!shell_has_gap(input) && strlen(input) < LONGEST_KNOWN);
    Strings marks = step_option_values(step, 'I', "--replace");
    Strings given =
        shell_is_found(input)
            ? (Strings){&input, 1}
            : text_words(arena,
                         is_known || text_starts(input, GAP_LISTED) ? input : shell_origin(input),
                         " \t\n");
    if (!marks.len || !*marks.items[0] || given.len != 1) {
        strings_add_all(arena, &command, &given);
        return command;
    }
    VEC_EACH (word, &command)
        *word = text_replace(arena, bytes_of(*word), bytes_of(marks.items[0]), given.items[0]).data;
    return command;
}

static const char *follow_wrapped(Step *step, Shell *inner, size_t start)
{
    Arena *arena = inner->arena;
    Strings rest = shell_words_from(step->words, start), command = {0};
    if (rest.len && text_is_among(rest.items[0], "-S --split-string")) {
        rest = shell_words_from(rest, 1);
        if (text_equal(step->name, "env") && rest.len) {
            Strings all = {0};
            VEC_EACH (word, &rest)
                VEC_PUSH(arena, &all, all.len ? text_shell_word(arena, *word) : *word);
            return step_follow_text(&(Step){inner, .input = step->input},
                                    text_join_all(arena, &all, " "));
        }
    }
    if (implies_python(step, rest, start))
        VEC_PUSH(arena, &command, "python");
    strings_add_all(arena, &command, &rest);
    if (text_equal(step->name, "xargs"))
        step_reads_lists(&(Step){inner, step->name, {step->words.items, start}});
    if (text_equal(step->name, "xargs") && command.len)
        command = with_input(step, command);
    if (!command.len && text_equal(step->name, "env"))
        step_deeds(step);
    inner->is_root |=
        text_is_among(step->name, "sudo doas") &&
        !step_has_option(&(Step){inner, NULL, {step->words.items, start}}, 'u', "--user");
    /* `exec >FILE` sends there all that follows. */
    return command.len
               ? step_follow(&(Step){inner, NULL, command, step->input, step->output_matters})
               : GAP;
}

static const char *follow_cd(Step *step)
{
    Shell *shell = step->shell;
    const char *last = step->words.items[step->words.len - 1], *left = shell->folder;
    if (text_equal(step->name, "popd") || text_equal(last, "-"))
        shell->folder = shell->last_folder;
    else
        shell->folder =
            shell_normal(shell->arena, shell_path(shell, step->words.len > 1 ? last : GAP_HOME));
    shell->last_folder = text_equal(step->name, "popd") ? "/" GAP : left;
    return text_equal(step->name, "cd") ? "" : GAP;
}

static const char *follow_pwd(Step *step)
{
    const Shell *shell = step->shell;
    return shell->effects->is_script ? GAP : arena_printf(shell->arena, "%s\n", shell->folder);
}

static const char *follow_eval(Step *step)
{
    Strings rest = step_arguments(step);
    return step_follow_text(step, text_join_all(step->shell->arena, &rest, " "));
}

static const char *follow_shell(Step *step)
{
    Shell inner = *step->shell;
    Step within = {&inner, step->name, step->words, step->input, step->output_matters};
    if (!text_is_among(step->name, "source ."))
        inner.may_lack_braces = text_is_among(step->name, "sh dash ash");
    bool has_text = false, reads_input = false;
    for (size_t at = 1; at < step->words.len && !reads_input; at++) {
        const char *word = step->words.items[at];
        if (*word != '-' && *word != '+') {
            if (has_text)
                return step_follow_text(&within, word);
            if (text_is_among(word, "/dev/stdin /dev/fd/0"))
                break;
            shell_use(&inner, word, ACCESS_READ);
            return step_run_shell_script(&within, word);
        }
        if (word[1] != '-') {
            has_text |= strchr(word, 'c') != NULL;
            reads_input = !has_text && strchr(word, 's');
            at += text_ends(word, "o") || text_ends(word, "O");
        }
        at += text_is_among(word, "--rcfile --init-file") && text_starts(step->input, GAP_TYPED);
    }
    if (step->words.len == 2 && text_is_among(step->words.items[1], "--version --help"))
        return GAP;
    within.input = GAP;
    return step_follow_text(&within, step->input);
}

/* Programs that give a text to a shell: after an option, or else as all of their operands. */
static bool follow_shell_text(Step *step)
{
    static const struct {
        const char *names, *valued;
        char letter;
        const char *options;
    } programs[] = {
        {"script su runuser flock fish", "", 'c', "--command --session-command"},
        {"nix-shell", "", 0, "--run --command"},
        {"watch", "-n --interval"},
        {"tmux screen", "-t -s -n -S -F"},
        {"hyperfine", "-w --warmup -r --runs -m -M -n --export-json --export-markdown"}};
    size_t row = 0;
    while (row < ARRAY_LEN(programs) && !text_is_among(step->name, programs[row].names))
        row++;
    if (row == ARRAY_LEN(programs))
        return false;
    Strings texts = step_option_values(step, programs[row].letter, programs[row].options);
    if (!programs[row].options)
        texts = step_operands(step, programs[row].valued);
    /* With no command, `script` starts a shell on its standard input. */
    if (!texts.len && text_equal(step->name, "script") && !step_has_word(step, "--"))
        VEC_PUSH(step->shell->arena, &texts, step->input);
    bool followed = false;
    VEC_EACH (text, &texts) {
        Shell inner = *step->shell;
        inner.may_lack_braces = true;
        /* The plain words of `watch` are followed as a wrapper's. */
        if (text_equal(step->name, "watch") && (text != texts.items || !strchr(*text, ' ')))
            break;
        /* Their other words are verbs, keys and text for any program. */
        AUTO_ERROR Error prose = {0};
        if (text_is_among(step->name, "tmux screen") &&
            (!strchr(*text, ' ') || !shell_parse(inner.arena, *text, &prose)))
            continue;
        step_follow_text(&(Step){&inner, .input = *text == step->input ? GAP : step->input}, *text);
        followed = true;
    }
    return followed;
}

static const char *follow_patch(Step *step)
{
    Shell *shell = step->shell;
    const char *patch = step->words.len > 1 ? step->words.items[1] : step->input;
    if (shell_has_gap(patch))
        VEC_PUSH(shell->arena, &shell->effects->unknown,
                 "the patch comes from a program or holds an expansion");
    else if (shell->effects->follow_patch)
        shell->effects->follow_patch(shell->effects, shell->folder, patch, shell->error);
    return GAP;
}

static const char *follow_program(Step *step)
{
    static const struct {
        const char *names;
        StepHandler *follow;
    } programs[] = {{"cd pushd popd", follow_cd},
                    {"pwd", follow_pwd},
                    {"eval", follow_eval},
                    {"sh bash dash zsh ksh ash source .", follow_shell},
                    {"find", step_find},
                    {"apply_patch applypatch", follow_patch},
                    {"git", step_git},
                    {"for select", step_loop},
                    {"read unset", step_forget},
                    {"export local declare readonly typeset", step_declare}};
    if (step_names_python(step->words.items[0])) {
        step_runs(step);
        step_reads(step);
        step_deeds(step);
        return step_python(step);
    }
    bool is_own = step_is_own(step);
    const char *own_output = is_own ? step_own(step) : NULL;
    step->name = is_own ? "cagecheck" : step->name;
    /* The editor `code` and the like only share a module's name. */
    if (!text_is_among(step->name, "code trace profile") && step_runner(step)) {
        step_runs(step);
        return GAP;
    }
    if (follow_shell_text(step))
        return GAP;
    step_installs(step);
    for (size_t at = 0; at < ARRAY_LEN(wrappers); at++) {
        Shell inner = *step->shell;
        size_t start = text_is_among(step->name, wrappers[at].names)
                           ? skip_wrapper(step, &wrappers[at], &inner)
                           : 0;
        if (start)
            return follow_wrapped(
                step, text_is_among(step->name, "command builtin") ? step->shell : &inner, start);
    }
    if (is_own)
        return own_output;
    step_deeds(step);
    for (size_t at = 0; at < ARRAY_LEN(programs); at++)
        if (text_is_among(step->name, programs[at].names))
            return programs[at].follow(step);
    step_own_within(step);
    step_reads(step);
    step_sends(step);
    return step_other(step);
}

/* A variable may hold the program and its first arguments. */
static Strings fill_program(const Shell *shell, Strings words)
{
    if (!shell_has_gap(words.items[0]) || step_names_python(words.items[0]))
        return words;
    const char *filled = shell_fill(shell, words.items[0]);
    Strings all = text_words(shell->arena, filled + strspn(filled, " "),
                             text_ends(words.items[0], GAP_CLOSE) ? " " : "");
    for (size_t at = 1; at < words.len; at++)
        VEC_PUSH(shell->arena, &all, words.items[at]);
    return all;
}

const char *step_follow(Step *step)
{
    Shell *shell = step->shell;
    Strings written = step->words;
    while (step->words.len && shell_is_assignment(step->words.items[0]))
        step->words = step_arguments(step);
    /* An assignment before a program is that program's alone. */
    if (step->words.len)
        step->words = fill_program(shell, step->words);
    else
        step_declare(&(Step){shell, .words = written});
    if (!step->words.len || !shell_goes_on(shell))
        return "";
    if (shell_judge_code(shell, step->words.items[0]) || !shell_enter(shell))
        return GAP;
    step->name = path_base(step->words.items[0]);
    const char *output = follow_program(step);
    shell->depth--;
    if (!text_equal(output, GAP))
        return output;
    const char *origin = shell_origin(step->input);
    if (!text_equal(origin, GAP) && !text_equal(origin, GAP_SECRET))
        return origin;
    return step->output_matters && step_prints_secret_name(step) ? GAP_SECRET : GAP;
}
