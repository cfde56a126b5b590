#include "engine/workspace/workspace.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/workspace/new_clone.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A folder whose name starts so is being made or removed. */
#define PASSING ".passing-"

enum { NAME_DIGITS = 20, LONGEST_BRANCH = 240 };

static const char *agents_folder(Arena *arena, const Policy *policy)
{
    const char *path = path_join(arena, policy->places.data, "agents");
    const char *real = file_real_path(arena, path);
    return real ? real : path;
}

static Workspace lay_out(Arena *arena, const char *folder, const char *repo, const char *branch)
{
    return (Workspace){.branch = branch,
                       .repo = repo,
                       .folder = folder,
                       .clone = path_join(arena, folder, "clone"),
                       .home = path_join(arena, folder, "home"),
                       .origin = path_join(arena, folder, "origin.git"),
                       .lock = -1};
}

/* It names the branch and the repository, and is what is locked. */
static int open_label(const char *folder, int flags)
{
    AUTO_FREE char *path = mem_printf("%s/label", folder);
    return open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
}

/* The lock of an open file, unlike flock's, can be asked about without being taken. */
static int take_lock(const char *folder, int flags, int command, short kind)
{
    int label = open_label(folder, flags);
    if (label >= 0 &&
        TEMP_FAILURE_RETRY(fcntl(label, command, &(struct flock){.l_type = kind})) < 0)
        fd_close(&label);
    struct stat held, named;
    AUTO_CLOSE int again = label >= 0 ? open_label(folder, O_RDONLY) : -1;
    if (label >= 0 &&
        (fstat(label, &held) < 0 || fstat(again, &named) < 0 || held.st_ino != named.st_ino)) {
        fd_close(&label);
        errno = ENOENT;
    }
    return label;
}

bool workspace_is_used(const Workspace *workspace)
{
    AUTO_CLOSE int label = open_label(workspace->folder, O_RDONLY);
    struct flock lock = {.l_type = F_WRLCK};
    return label >= 0 && (fcntl(label, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK);
}

/* Clears what a killed start or removal left. A new draft has no lock for a moment. */
static void sweep(Arena *arena, const char *agents)
{
    enum { SETTLED_SECONDS = 60 };
    Strings all = folder_matching(arena, agents, PASSING "*");
    struct stat info;
    VEC_EACH (folder, &all)
        if (lstat(*folder, &info) == 0 && time(NULL) - info.st_mtime > SETTLED_SECONDS &&
            !workspace_is_used(&(Workspace){.folder = *folder}))
            (void)subtree_erase(*folder);
}

static const char *passing_folder(Arena *arena, const char *beside)
{
    return arena_printf(arena, "%s/" PASSING "%s", path_folder(arena, beside),
                        digest_random_id(arena));
}

static bool check_name(Arena *arena, const char *branch, Error *error)
{
    if (branch_is_spelled(branch, "HEAD") || text_equal(branch, "@"))
        return error_set(error,
                         "%s stands for the default branch, which cannot be assigned; name "
                         "another branch",
                         branch);
    if (strlen(branch) > LONGEST_BRANCH)
        return error_set(error, "a branch's name can have at most %d bytes", LONGEST_BRANCH);
    const char *ref = arena_printf(arena, BRANCH_REFS "%s", branch);
    return (branch[0] != '-' &&
            git_call_quietly(&(GitCall){0}, GIT_WORDS("check-ref-format", ref), error)) ||
           error_set(error,
                     "'%s' is not a valid name for a branch; choose one such as agent/fix-login",
                     branch);
}

/* Of two that make it at once, one renames its draft and the other finds that. */
static bool make(Arena *arena, const Repository *repository, Upstream upstream, Workspace *wanted,
                 Error *error)
{
    if (!check_name(arena, wanted->branch, error))
        return false;
    sweep(arena, path_folder(arena, wanted->folder));
    Workspace draft =
        lay_out(arena, passing_folder(arena, wanted->folder), wanted->repo, wanted->branch);
    if (!folder_make(draft.folder, error))
        return false;
    upstream.call.git_dir = draft.origin;
    AUTO_CLOSE int label = take_lock(draft.folder, O_RDWR | O_CREAT, F_OFD_SETLK, F_RDLCK);
    const char *text =
        arena_printf(arena, "%s\n%s\n%s\n", draft.branch, repository->common, draft.repo);
    bool made = ((label >= 0 && fd_write_all(label, bytes_of(text))) ||
                 error_set(error, "cannot write in %s: %m", draft.folder)) &&
                new_clone_make(arena, repository, &upstream, &draft, error);
    if (made)
        wanted->lacks = new_clone_lacks(arena, &draft);
    if (made && rename(draft.folder, wanted->folder) == 0)
        return true;
    if (made && errno != ENOTEMPTY && errno != EEXIST)
        made = error_set(error, "cannot make %s: %m", wanted->folder);
    (void)subtree_erase(draft.folder);
    return made;
}

bool workspace_open(Arena *arena, const Policy *policy, const char *repo, const char *branch,
                    Workspace *workspace, Error *error)
{
    enum { MOST_TRIES = 3 };
    Repository repository;
    Upstream upstream;
    if (!repository_find(arena, repo, &repository, error) ||
        !folder_make(agents_folder(arena, policy), error))
        return false;
    const char *agents = agents_folder(arena, policy);
    if (chmod(agents, 0700) != 0)
        return error_set(error, "cannot make %s private: %m", agents);
    if (path_within(repository.common, agents))
        return error_advise(error, REMEDY_REPOSITORY,
                            "%s belongs to an agent; name your own repository", repository.top);
    branch = branch_short_name(branch);
    const char *key = arena_printf(arena, "%s\n%s", branch, repository.common);
    const char *folder =
        arena_printf(arena, "%s/%.*s", agents, NAME_DIGITS, digest_sha256(arena, bytes_of(key)));
    Workspace found = lay_out(arena, folder, repository.top, arena_strdup(arena, branch));
    if (!upstream_find(arena, &repository, found.origin, &upstream, error))
        return false;
    for (int tries = 0; (found.lock = take_lock(found.folder, O_RDONLY, F_OFD_SETLKW, F_RDLCK)) < 0;
         tries++) {
        if (errno != ENOENT || tries == MOST_TRIES)
            return error_set(error, "cannot open the workspace %s: %m", found.folder);
        if (!make(arena, &repository, upstream, &found, error))
            return false;
    }
    found.policy = policy;
    found.upstream = upstream.shown;
    found.default_branch = bare_head(arena, found.origin, error);
    if (found.default_branch && !text_equal(found.default_branch, branch)) {
        *workspace = found;
        return true;
    }
    workspace_close(&found);
    return found.default_branch &&
           error_set(error,
                     "%s has become the default branch, which cannot be assigned; name "
                     "another branch",
                     branch);
}

/* Its `repo` is the one that it was made in, while that is there: a worktree may go first. */
static const char *read_label(Arena *arena, const char *folder, Workspace *workspace)
{
    enum { LONGEST = 64 * 1024 };
    AUTO_ERROR Error no_workspace = {0};
    Bytes text = file_content(arena, path_join(arena, folder, "label"), LONGEST);
    Strings lines = text_split(arena, text, '\n');
    if (lines.len != 3)
        return NULL;
    const char *common = lines.items[1], *top = lines.items[2];
    bool has_gone = access(top, F_OK) < 0 && access(common, F_OK) == 0;
    *workspace = lay_out(arena, folder, has_gone ? common : top, lines.items[0]);
    workspace->default_branch = bare_head(arena, workspace->origin, &no_workspace);
    return workspace->default_branch ? common : NULL;
}

static int by_name(const void *left, const void *right)
{
    const Workspace *a = left, *b = right;
    int order = strcmp(a->repo, b->repo);
    return order ? order : strcmp(a->branch, b->branch);
}

bool workspace_list(Arena *arena, const Policy *policy, const char *repo, Workspaces *all,
                    Error *error)
{
    Repository repository = {0};
    /* A repository that is gone is still named by the path that it had. */
    const char *gone =
        repo && access(repo, F_OK) < 0 ? places_absolute(arena, policy->places.home, repo) : NULL;
    if (repo && !gone && !repository_find(arena, repo, &repository, error))
        return false;
    Strings folders = folder_matching(arena, agents_folder(arena, policy), "*");
    VEC_EACH (folder, &folders) {
        Workspace one;
        const char *common = read_label(arena, *folder, &one);
        one.policy = policy;
        if (common &&
            (!repo || text_equal(common, repository.common) || text_equal(one.repo, gone)))
            VEC_PUSH(arena, all, one);
    }
    VEC_SORT(all, by_name);
    return true;
}

bool workspace_find(Arena *arena, const Policy *policy, const char *repo, const char *branch,
                    Workspace *workspace, Error *error)
{
    Workspaces all = {0};
    if (!workspace_list(arena, policy, repo, &all, error))
        return false;
    branch = branch_short_name(branch);
    VEC_EACH (one, &all)
        if (text_equal(one->branch, branch)) {
            *workspace = *one;
            return true;
        }
    return error_advise(error, REMEDY_REPOSITORY,
                        "no agent has the branch %s in this repository; `cagecheck agent list` "
                        "shows them all, or name another repository",
                        branch);
}

bool workspace_claim(Workspace *workspace, Error *error)
{
    workspace->lock = take_lock(workspace->folder, O_RDWR, F_OFD_SETLK, F_WRLCK);
    if (workspace->lock < 0 && (errno == EAGAIN || errno == EACCES))
        return error_set(error, "an agent is running on %s; end it first", workspace->branch);
    return workspace->lock >= 0 || error_set(error, "cannot lock %s: %m", workspace->folder);
}

bool workspace_remove(const Workspace *workspace, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *leaving = passing_folder(&arena, workspace->folder);
    if (rename(workspace->folder, leaving) < 0)
        return error_set(error, "cannot remove %s: %m", workspace->folder);
    sweep(&arena, path_folder(&arena, leaving));
    return subtree_erase(leaving) ||
           error_set(error, "some of %s cannot be removed; remove it yourself", leaving);
}

void workspace_close(Workspace *workspace)
{
    fd_close(&workspace->lock);
}
