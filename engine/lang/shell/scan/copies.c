/* The programs that copy, move, link and pack files. */
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/step.h"

const char *step_archive(Step *step)
{
    const Shell *shell = step->shell;
    bool is_tar = text_ends(step->name, "tar");
    Strings operands = step_operands(step, "-C --directory --exclude -x -d");
    const char *mode = step->words.len > 1 ? step->words.items[1] : "";
    if (is_tar
            ? step_has_word(step, "--extract -x") || (!text_starts(mode, "--") && strchr(mode, 'x'))
            : text_equal(step->name, "unzip") && !step_has_option(step, 'l', "--list")) {
        Strings into = step_option_values(step, is_tar ? 'C' : 'd', "--directory");
        shell_use(shell, arena_printf(shell->arena, "%s/" GAP, into.len ? into.items[0] : "."),
                  ACCESS_WRITE);
        shell->variables->unpacked_download |= text_starts(step->input, GAP_FETCHED);
        VEC_EACH (operand, &operands) {
            const FileEffect *latest = effects_latest(shell->effects, shell_path(shell, *operand));
            shell->variables->unpacked_download |= latest && latest->is_fetched;
        }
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
        step_change(step, FILE_TOUCHED, (Strings){&archive, 1}, ACCESS_WRITE);
    VEC_EACH (operand, &operands)
        if (*operand != archive)
            shell_use_tree(shell,
                           from.len ? path_join(shell->arena, from.items[0], *operand) : *operand);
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

const char *step_copy(Step *step)
{
    const Shell *shell = step->shell;
    bool syncs = text_is_among(step->name, "rsync scp"), moves = text_equal(step->name, "mv");
    Strings sources =
        step_operands(step, syncs ? "-e --exclude --include --filter -P -i -o -F -J"
                                  : "-t --target-directory -m --mode -S --suffix -o -g");
    Strings named = step_option_values(step, 't', syncs ? NULL : "--target-directory");
    if (text_equal(step->name, "install") && step_has_option(step, 'd', "--directory"))
        return step_change(step, FILE_TOUCHED, sources, ACCESS_WRITE);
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
            step_change(step, moves ? FILE_REMOVED : FILE_TOUCHED, (Strings){&source, 1},
                        moves ? ACCESS_DESTROY : ACCESS_PROBE);
    }
    return GAP;
}
