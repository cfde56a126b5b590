#include "engine/workspace/unsaved.h"

#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/workspace/cage.h"
#include "engine/workspace/masked_patch.h"
#include "engine/workspace/origin_copy.h"

enum { MOST_TIPS = 10000, MOST_QUOTED = 200 };

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    Error *error;
    Bytes said; /* git's last answer, whole */
} Clone;

/* The clone holds only the id of a submodule's commit. `submodule foreach` would fail on a nested
 * repository that .gitmodules does not name. */
static const char in_submodules[] =
    "exec 2>&1; git \"$@\" | sed -zn 's/^160000[^\t]*\t//p' | xargs -0r sh -c '"
    "for path; do test ! -e \"$path/.git\" || git --git-dir=\"$path/.git\" --no-replace-objects "
    "rev-list --oneline HEAD --branches --not --remotes --tags -- || exit; done' sh";

/* git only warns of a folder or a ref that it cannot read, so its warnings are read as well. The
 * options undo the settings that would hide work. */
static bool ask_through(Clone *clone, const char *script, const char *const *words,
                        const Strings *more, Strings *lines)
{
    Strings argv = {0};
    strings_add_words(clone->arena, &argv,
                      GIT_WORDS("/bin/sh", "-c", script, "sh", "--git-dir=.git", "--work-tree=.",
                                "--no-optional-locks", "--no-replace-objects", "-c",
                                "core.fsmonitor=false"));
    strings_add_words(clone->arena, &argv, words);
    if (more)
        strings_add_all(clone->arena, &argv, more);
    AUTO_BUF Buf out = {0};
    int exit = -1;
    if (!agent_cage_ask(clone->workspace, argv, &out, &exit, clone->error))
        return false;
    clone->said = arena_bytes(clone->arena, buf_bytes(&out));
    *lines = text_split(clone->arena, clone->said, '\n');
    VEC_EACH (line, lines)
        if (text_starts(*line, "warning: ") || text_starts(*line, "error: ") ||
            text_starts(*line, "fatal: "))
            return error_set(clone->error, "git %s: %.*s", words[0], MOST_QUOTED, *line);
    return exit == 0 || error_set(clone->error, "git %s ended with status %d", words[0], exit);
}

static bool ask(Clone *clone, const char *const *words, const Strings *more, Strings *lines)
{
    return ask_through(clone, "exec git \"$@\" 2>&1", words, more, lines);
}

/* The clone's idea of what was pushed counts only where the supervisor's repository has that
 * commit, which it gets from upstream or by an accepted push. */
static bool list_pushed(const Clone *clone, const Strings *refs, Strings *ends)
{
    Arena *arena = clone->arena;
    Branches branches;
    Strings tips = {0};
    GitObjects known = {0};
    if (!origin_copy_branches(arena, clone->workspace, &branches, clone->error))
        return false;
    VEC_EACH (line, refs) {
        size_t digits = strspn(*line, "0123456789abcdef");
        if (digits >= 40 && text_starts(*line + digits, " refs/"))
            VEC_PUSH(arena, &tips, arena_copy(arena, *line, digits));
    }
    VEC_EACH (branch, &branches.all)
        VEC_PUSH(arena, &tips, branch->commit);
    if (!objects_find(arena, &(GitCall){.git_dir = clone->workspace->origin}, &tips, &known,
                      clone->error))
        return false;
    for (size_t at = 0; at < known.len && at < MOST_TIPS; at++)
        strings_printf(arena, ends, "^%s", known.items[at].id);
    return true;
}

bool unsaved_find(Arena *arena, const Workspace *workspace, Unsaved *unsaved, Error *error)
{
    Clone clone = {arena, workspace, error};
    Strings refs = {0}, stashes = {0}, trees = {0}, nested = {0};
    *unsaved = (Unsaved){0};
    const char *const *commits =
        GIT_WORDS("rev-list", "--oneline", "--exclude=refs/stash", "--all", "--ignore-missing");
    const char *const *status =
        GIT_WORDS("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none");
    if (!ask(&clone, GIT_WORDS("for-each-ref", "--format=%(objectname) %(refname)"), NULL, &refs) ||
        !list_pushed(&clone, &refs, &unsaved->pushed) ||
        !ask(&clone, commits, &unsaved->pushed, &unsaved->subjects) ||
        !ask(&clone, status, NULL, &unsaved->changes) ||
        !ask(&clone, GIT_WORDS("worktree", "list", "--porcelain"), NULL, &trees) ||
        !ask_through(&clone, in_submodules, GIT_WORDS("ls-files", "--stage", "-z"), NULL, &nested))
        return false;
    strings_add_all(arena, &unsaved->subjects, &nested);
    for (size_t at = 1; at < trees.len; at++)
        unsaved->worktrees += text_starts(trees.items[at], "worktree ");
    bool has_stash = false;
    VEC_EACH (line, &refs)
        has_stash |= text_ends(*line, " refs/stash");
    bool counted =
        !has_stash ||
        ask(&clone, GIT_WORDS("rev-list", "--walk-reflogs", "refs/stash", "--"), NULL, &stashes);
    unsaved->stashes = stashes.len ? stashes.len : has_stash;
    return counted;
}

bool unsaved_patch(Arena *arena, const Workspace *workspace, const Unsaved *unsaved, Bytes *patch,
                   Error *error)
{
    Clone clone = {arena, workspace, error};
    Strings lines = {0};
    if (!ask(&clone, GIT_WORDS("rev-list", "--first-parent", "HEAD", "--ignore-missing"),
             &unsaved->pushed, &lines))
        return false;
    /* The oldest new commit is listed last, and its first parent is where the work began. */
    const char *base =
        lines.len ? arena_printf(arena, "%.64s^", lines.items[lines.len - 1]) : "HEAD";
    Bytes patches[2];
    for (int whole = 0; whole <= 1; whole++) {
        if (!ask(&clone,
                 GIT_WORDS("diff-index", "--patch", whole ? PATCH_WHOLE : PATCH_USUAL, "-M",
                           "--no-ext-diff", "--no-textconv", "--end-of-options", base, "--"),
                 NULL, &lines))
            return false;
        patches[whole] = clone.said;
    }
    *patch = masked_patch(arena, patches[0], patches[1]);
    return true;
}

const char *unsaved_words(Arena *arena, const Unsaved *unsaved)
{
    const struct {
        size_t count;
        const char *one, *many;
    } kinds[] = {{unsaved->subjects.len, "unpushed commit", "unpushed commits"},
                 {unsaved->stashes, "stash", "stashes"},
                 {unsaved->changes.len, "uncommitted change", "uncommitted changes"},
                 {unsaved->worktrees, "other worktree", "other worktrees"}};
    Strings words = {0};
    for (size_t at = 0; at < ARRAY_LEN(kinds); at++)
        if (kinds[at].count)
            VEC_PUSH(arena, &words,
                     text_counted(arena, kinds[at].count, kinds[at].one, kinds[at].many));
    return words.len ? text_join_all(arena, &words, ", ") : NULL;
}
