#include "app/branch/compare.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/change/from_git.h"
#include "engine/git/lineage.h"
#include "engine/git/objects.h"

enum { MOST_COMMITS = 500, LONGEST_MESSAGE = 4000, LONGEST_AUTHOR = 200 };

static bool take_snapshot(Arena *arena, GitCall call, const GitHabits *habits,
                          BranchSubject *subject, Error *error)
{
    ReviewedBranch *branch = &subject->branch;
    /* Equal files make one commit, whenever they are looked at. */
    strings_add_words(arena, &call.variables,
                      GIT_WORDS("GIT_AUTHOR_DATE=@0 +0000", "GIT_COMMITTER_DATE=@0 +0000"));
    branch->before =
        branch->onto ? branch->onto : objects_base(arena, &call, "HEAD", "HEAD", error);
    return branch->before && borrowed_enter(arena, &call, subject->repository.top, habits, error) &&
           (branch->after = borrowed_snapshot(arena, &call, error)) &&
           (branch->commit = lineage_commit(arena, &call, branch->after, GIT_WORDS(branch->onto),
                                            "uncommitted", error));
}

/* What an agent took from the default branch is not its work, whether or not the user has it. */
static void pass_over_upstream(Arena *arena, const GitCall *call, BranchSubject *subject)
{
    AUTO_ERROR Error unrelated = {0};
    ReviewedBranch *branch = &subject->branch;
    Strings defaults = branch_subject_defaults(arena, subject);
    if (!defaults.len || text_equal(defaults.items[0], branch->onto))
        return;
    const char *upstream = defaults.items[0];
    const char *taken =
        git_call_line(arena, call, GIT_WORDS("merge-base", upstream, branch->commit), &unrelated);
    if (!branch->onto || (taken && !lineage_has(call, branch->onto, taken))) {
        branch->onto = upstream;
        branch->into =
            arena_printf(arena, UPSTREAM_REMOTE "/%s", subject->workspace.default_branch);
    }
}

/* The merge itself, since a history can be made whose diff from a merge base hides what that does.
 */
static bool find_trees(Arena *arena, const GitCall *call, ReviewedBranch *branch, Error *error)
{
    AUTO_ERROR Error unrelated = {0};
    branch->before = branch->onto;
    branch->after = branch->commit;
    if (!branch->onto)
        return (branch->before = objects_base(arena, call, "HEAD", "HEAD", error));
    if (lineage_has(call, branch->commit, branch->onto))
        return true;
    Merged merged = lineage_merge(arena, call, branch->onto, branch->commit, &unrelated);
    if (merged.is_clean)
        return (branch->after = merged.tree);
    Unmerged unmerged;
    if (!lineage_unmerged(arena, call, &(Strings){&branch->onto, 1}, branch->commit, &unmerged,
                          error))
        return false;
    branch->before = unmerged.from;
    branch->conflicts = unmerged.commits.len ? merged.conflicts : (Strings){0};
    return true;
}

/* The tree that has the approved changes and no others, or NULL. */
static const char *with_approved(Arena *arena, const GitCall *call, const ReviewedBranch *branch,
                                 const ReviewedBranch *approved)
{
    AUTO_ERROR Error all_is_shown = {0};
    if (!approved->onto || !branch->onto || lineage_has(call, branch->onto, approved->commit))
        return NULL;
    /* That makes its tree again, here. */
    if (!text_equal(approved->after, approved->commit))
        (void)lineage_merge(arena, call, approved->onto, approved->commit, &all_is_shown);
    Merged merged = lineage_replay(arena, call, approved->before, approved->after, branch->before,
                                   &all_is_shown);
    return merged.is_clean ? merged.tree : NULL;
}

static bool list_commits(Arena *arena, const GitCall *call, ReviewedBranch *branch, Error *error)
{
    const char *onto = branch->onto, *since = branch->since_commit;
    Bytes log =
        git_call_text(arena, call,
                      GIT_WORDS("rev-list", "--no-commit-header", "--format=%x00%H%x00%an%x00%B",
                                branch->commit, "--not", onto, since),
                      error);
    Strings fields = text_split(arena, log, '\0');
    for (size_t at = 1; at + 2 < fields.len; at += 3) {
        if (branch->commits.len == MOST_COMMITS) {
            branch->commits_omitted++;
            continue;
        }
        const char *message = text_trim(arena, fields.items[at + 2]);
        VEC_PUSH(arena, &branch->commits,
                 (ListedCommit){fields.items[at],
                                arena_printf(arena, "%.*s", LONGEST_AUTHOR, fields.items[at + 1]),
                                arena_printf(arena, "%.*s", LONGEST_MESSAGE, message)});
    }
    return log.data;
}

static const char *digest_of(const Changes *changes)
{
    AUTO_BUF Buf all = {0};
    VEC_EACH (change, &changes->list)
        change_add_identity(&all, change);
    return digest_sha256(changes->arena, buf_bytes(&all));
}

bool branch_compare(BranchSubject *subject, const GitHabits *habits, const ReviewedBranch *approved,
                    const char *approved_id, Changes *changes, Error *error)
{
    Arena *arena = changes->arena;
    const GitCall *call = &changes->git;
    const char *top = subject->repository.top;
    ReviewedBranch *branch = &subject->branch;
    bool is_uncommitted = branch->kind == BRANCH_UNCOMMITTED;
    if (branch->kind == BRANCH_OF_AGENT)
        pass_over_upstream(arena, call, subject);
    if (!(is_uncommitted ? take_snapshot(arena, *call, habits, subject, error)
                         : find_trees(arena, call, branch, error)))
        return false;
    const char *known = approved && !is_uncommitted && !text_equal(approved->commit, branch->commit)
                            ? with_approved(arena, call, branch, approved)
                            : NULL;
    if (known && !changes_of_commits(changes, top, known, branch->after, error))
        return false;
    /* With nothing new, there is still a commit to approve. */
    if (known && changes->list.len) {
        branch->since = arena_strdup(arena, approved_id);
        branch->since_commit = arena_strdup(arena, approved->commit);
    } else if (!changes_of_commits(changes, top, branch->before, branch->after, error)) {
        return false;
    }
    branch->digest = digest_of(changes);
    return is_uncommitted || !changes->list.len || list_commits(arena, call, branch, error);
}
