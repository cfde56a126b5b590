/* The uses of git that name a folder or change files, and unified diffs. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/patch.h"
#include "engine/change/tool_call/shell_step.h"
#include "engine/git/git.h"

void step_apply_diff(const Step *step, const char *diff)
{
    const Shell *shell = step->shell;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Patch patch;
    (void)patch_read(&arena, bytes_of(diff), &patch, &error);
    for (size_t at = 0; at < patch.files.len && shell_goes_on(shell); at++) {
        const FilePatch *file = &patch.files.items[at];
        if (file->kind == PATCH_DELETE || file->kind == PATCH_RENAME)
            effects_add(shell->effects, FILE_TOUCHED, shell_path(shell, file->old));
        if (file->kind != PATCH_DELETE && (file->kind || file->hunks.len))
            effects_add(shell->effects, FILE_UNKNOWN, shell_path(shell, file->new))->why =
                "a diff changes it";
    }
}

static void follow_apply(const Step *step)
{
    VEC_EACH (word, &step->words)
        if (text_is_among(*word, "--check --stat --numstat --summary") &&
            !strings_contain(&step->words, "--apply"))
            return;
    step_apply_diff(step, step->input);
    for (size_t at = 1; at < step->words.len; at++)
        step_apply_diff(step, shell_read(step->shell, step->words.items[at]));
}

static const char *top_folder(const Shell *shell)
{
    const char *top =
        shell_has_gap(shell->folder) ? NULL : git_nearest_root(shell->arena, shell->folder);
    return top && top[1] ? arena_printf(shell->arena, "%s\n", top) : GAP;
}

const char *step_git(Step *step)
{
    Shell inner = *step->shell;
    const char *const *words = step->words.items;
    size_t at = 1;
    for (; at + 1 < step->words.len && *words[at] == '-'; at++) {
        if (text_equal(words[at], "-C"))
            inner.folder = path_normal(inner.arena, shell_path(&inner, words[at + 1]));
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
    if (text_equal(verb.name, "apply"))
        follow_apply(&verb);
    else if (text_is_among(verb.name, "mv rm") && !strings_contain(&verb.words, "--cached"))
        step_other(&verb);
    else if (text_equal(verb.name, "rev-parse") && verb.words.len == 2 &&
             text_equal(words[at + 1], "--show-toplevel"))
        return top_folder(&inner);
    return GAP;
}
