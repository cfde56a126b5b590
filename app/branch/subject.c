#include "app/branch/subject.h"

#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/git/borrowed.h"
#include "engine/git/head.h"

#include <unistd.h>

#define FETCHED "refs/remotes/" UPSTREAM_REMOTE "/"

static const char *own_folder(Arena *arena, const Repository *repository)
{
    return text_equal(repository->top, repository->common) ? repository->common
                                                           : git_own_folder(arena, repository->top);
}

static const char *read_ref(Arena *arena, const char *git_dir, const char *prefix, const char *name)
{
    return git_ref(arena, git_dir, arena_printf(arena, "%s%s", prefix, name));
}

static void compare_with_head(Arena *arena, BranchSubject *subject)
{
    const char *own = own_folder(arena, &subject->repository), *ref = git_head_ref(arena, own);
    subject->branch.into = ref ? branch_short_name(ref) : "HEAD";
    subject->branch.onto = git_ref(arena, own, "HEAD");
}

/* Whoever has a branch checked out asks what it would bring to the default one. */
static void compare_with_default(Arena *arena, BranchSubject *subject, const char *known)
{
    static const char *const places[] = {BRANCH_REFS, FETCHED};
    const char *names[] = {known, "main", "master", "HEAD"};
    ReviewedBranch *branch = &subject->branch;
    for (size_t at = !known; at < ARRAY_LEN(names); at++)
        for (size_t place = 0; place < ARRAY_LEN(places); place++) {
            const char *commit =
                read_ref(arena, subject->repository.common, places[place], names[at]);
            if (!commit || text_equal(names[at], branch->name))
                continue;
            branch->into = arena_printf(arena, "%s%s", place ? UPSTREAM_REMOTE "/" : "", names[at]);
            branch->onto = commit;
            return;
        }
}

static bool is_on_it(const ReviewedBranch *branch)
{
    return !branch->onto || text_equal(branch->into, branch_short_name(branch->name)) ||
           (text_equal(branch->into, "HEAD") && text_equal(branch->onto, branch->commit));
}

static void take_agent(Arena *arena, const Workspace *workspace, const char *commit,
                       BranchSubject *subject)
{
    const char *ref = arena_printf(arena, BRANCH_REFS "%s", workspace->branch);
    subject->workspace = *workspace;
    subject->branch = (ReviewedBranch){BRANCH_OF_AGENT, workspace->branch, workspace->origin, ref,
                                       commit ? commit : git_ref(arena, workspace->origin, ref)};
    compare_with_head(arena, subject);
    if (is_on_it(&subject->branch))
        compare_with_default(arena, subject, workspace->default_branch);
}

bool branch_subject_of_agent(Arena *arena, const Workspace *workspace, const char *commit,
                             BranchSubject *subject, Error *error)
{
    /* What it pushed outlasts the user's repository. */
    const char *repo = access(workspace->repo, F_OK) == 0 ? workspace->repo : workspace->origin;
    if (!repository_find(arena, repo, &subject->repository, error))
        return false;
    take_agent(arena, workspace, commit, subject);
    return true;
}

/* Most names are no agent's, which is known without git. */
static bool find_agent(Arena *arena, const Policy *policy, const char *name, BranchSubject *subject)
{
    AUTO_ERROR Error is_none = {0};
    Workspaces all = {0};
    Workspace workspace;
    bool may_be = false;
    (void)workspace_list(arena, policy, NULL, &all, &is_none);
    VEC_EACH (one, &all)
        may_be |= text_equal(one->branch, name);
    if (!may_be ||
        !workspace_find(arena, policy, subject->repository.top, name, &workspace, &is_none))
        return false;
    take_agent(arena, &workspace, NULL, subject);
    return true;
}

/* Gives the commit, and in `ref` the one that leads to it, if any does. */
static const char *resolve(Arena *arena, const Repository *repository, const char *name,
                           const char **ref, Error *error)
{
    *ref = arena_printf(arena, BRANCH_REFS "%s", name);
    const char *commit = git_ref(arena, repository->common, *ref);
    if (commit)
        return commit;
    AUTO_ERROR Error unknown = {0};
    GitCall call = {repository->top, .as_configured = true};
    Strings lines = {0};
    if (*name != '-' && *name != '^')
        (void)git_call_lines(arena, &call,
                             GIT_WORDS("rev-parse", arena_printf(arena, "%s^{commit}", name),
                                       "--symbolic-full-name", name, "--"),
                             &lines, &unknown);
    if (!lines.len || !text_is_made_of(lines.items[0], "0123456789abcdef")) {
        error_advise(error, REMEDY_REPOSITORY,
                     "%s has no branch or commit '%s', and no agent has pushed one; `cagecheck "
                     "agent list` shows theirs, or name another repository",
                     repository->top, name);
        return NULL;
    }
    bool moves = lines.len > 1 && text_starts(lines.items[1], "refs/") &&
                 !text_starts(lines.items[1], "refs/tags/");
    *ref = moves ? lines.items[1] : NULL;
    return lines.items[0];
}

static bool find_range(Arena *arena, const char *dots, BranchSubject *subject, Error *error)
{
    ReviewedBranch *branch = &subject->branch;
    const char *last = dots + strspn(dots, "."), *unused;
    branch->kind = BRANCH_RANGE;
    branch->into = dots > branch->name
                       ? arena_copy(arena, branch->name, (size_t)(dots - branch->name))
                       : "HEAD";
    branch->onto = resolve(arena, &subject->repository, branch->into, &unused, error);
    return branch->onto && (branch->commit = resolve(arena, &subject->repository,
                                                     *last ? last : "HEAD", &branch->ref, error));
}

static bool find_uncommitted(Arena *arena, BranchSubject *subject, Error *error)
{
    const Repository *repository = &subject->repository;
    subject->branch =
        (ReviewedBranch){BRANCH_UNCOMMITTED, "uncommitted", own_folder(arena, repository)};
    compare_with_head(arena, subject);
    return !text_equal(repository->top, repository->common) ||
           error_set(error, "%s has no working tree; name a branch", repository->top);
}

bool branch_subject_find(Arena *arena, const Policy *policy, const char *repo, const char *name,
                         BranchSubject *subject, Error *error)
{
    ReviewedBranch *branch = &subject->branch;
    *subject = (BranchSubject){0};
    if (!repository_find(arena, repo, &subject->repository, error))
        return false;
    if (!name || text_is_among(name, ". HEAD"))
        return find_uncommitted(arena, subject, error);
    if (find_agent(arena, policy, name, subject) && branch->commit)
        return true;
    *branch = (ReviewedBranch){BRANCH_LOCAL, arena_strdup(arena, name), subject->repository.common};
    const char *dots = strstr(branch->name, "..");
    if (dots)
        return find_range(arena, dots, subject, error);
    if (!(branch->commit = resolve(arena, &subject->repository, name, &branch->ref, error)))
        return false;
    compare_with_head(arena, subject);
    if (!is_on_it(branch))
        return true;
    compare_with_default(arena, subject, NULL);
    /* The branch that is checked out may have no commit of its own yet. */
    return !text_equal(branch->onto, branch->commit) || !branch->ref ||
           find_uncommitted(arena, subject, error);
}

Strings branch_subject_defaults(Arena *arena, const BranchSubject *subject)
{
    const char *name = subject->workspace.default_branch, *common = subject->repository.common;
    const char *all[] = {read_ref(arena, subject->workspace.origin, BRANCH_REFS, name),
                         read_ref(arena, common, FETCHED, name),
                         read_ref(arena, common, BRANCH_REFS, name)};
    Strings commits = {0};
    for (size_t at = 0; at < ARRAY_LEN(all); at++)
        if (all[at])
            strings_add_once(arena, &commits, all[at]);
    return commits;
}

bool branch_subject_borrow(Arena *arena, const BranchSubject *subject, const char *id,
                           GitCall *call, Error *error)
{
    const char *lenders[] = {subject->repository.common, subject->workspace.origin};
    *call = stage_git(arena, id);
    return borrowed_make(call->git_dir, subject->repository.hash,
                         &(Strings){lenders, 1 + (lenders[1] != NULL)}, error);
}
