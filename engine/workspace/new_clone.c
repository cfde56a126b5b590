#include "engine/workspace/new_clone.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/workspace/forge.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TRACKING_REFS "refs/remotes/" UPSTREAM_REMOTE "/"

enum { ASK_SECONDS = 20, COPY_SECONDS = 3600 };

static void add_format(Buf *config, const Repository *repository, bool bare)
{
    bool usual = text_equal(repository->hash, "sha1");
    buf_printf(config, "[core]\n\trepositoryformatversion = %d\n\tfilemode = true\n\tbare = %s\n",
               !usual, bare ? "true" : "false");
    if (!usual)
        buf_printf(config, "[extensions]\n\tobjectformat = %s\n", repository->hash);
}

/* What `git init --bare` makes, without a process or the user's templates. */
static bool make_origin(Arena *arena, const Repository *repository, const char *origin,
                        Error *error)
{
    AUTO_BUF Buf config = {0};
    add_format(&config, repository, true);
    buf_add_text(&config, "[fetch]\n\tunpackLimit = 1\n");
    return folder_make(path_join(arena, origin, "objects"), error) &&
           folder_make(path_join(arena, origin, "refs"), error) &&
           file_create(path_join(arena, origin, "config"), buf_bytes(&config), 0600, error) &&
           file_create(path_join(arena, origin, "HEAD"), bytes_of("ref: " BRANCH_REFS "main\n"),
                       0600, error);
}

bool new_clone_trust_folders(Arena *arena, const Upstream *upstream, Error *error)
{
    const char *path = path_join(arena, upstream->call.git_dir, GIT_CALL_GLOBAL);
    AUTO_BUF Buf config = {0};
    VEC_EACH (folder, &upstream->safe_folders)
        buf_printf(&config, "[safe]\n\tdirectory = %s\n", git_quoted(arena, *folder));
    return (!config.size && access(path, F_OK) != 0) ||
           file_save(path, buf_bytes(&config), 0600, true, error);
}

typedef struct {
    const char *where, *prefix;
    Branches branches;
} RefSource;

static bool ask(Arena *arena, const Upstream *upstream, RefSource *source, Error *error)
{
    GitCall call = upstream->call;
    call.seconds = ASK_SECONDS;
    return branches_list(arena, &call, source->where, source->prefix, &source->branches, error);
}

/* What the user last fetched will do, unless the assigned branch may be the default one. Upstream
 * is asked again before each push. */
static bool choose_source(Arena *arena, const Repository *repository, const Upstream *upstream,
                          const char *branch, RefSource *chosen, Error *error)
{
    AUTO_ERROR Error unknown = {0};
    RefSource fetched = {repository->common, TRACKING_REFS}, real = {UPSTREAM_REMOTE, BRANCH_REFS};
    bool near = upstream->path && ask(arena, upstream, &real, &unknown);
    bool known =
        !near && ask(arena, upstream, &fetched, &unknown) && branches_default(&fetched.branches);
    bool enough = known && (fetched.branches.head || !branches_find(&fetched.branches, branch));
    bool reached = near || (!enough && ask(arena, upstream, &real, &unknown));
    *chosen = reached ? real : fetched;
    return reached || known ||
           error_set(error, "cannot reach %s: %s; run `git fetch " UPSTREAM_REMOTE "` in %s first",
                     upstream->shown, unknown.message, repository->top);
}

/* A partial clone lacks objects that only upstream has. */
static bool fill_origin(Arena *arena, const Upstream *upstream, const RefSource *source,
                        Error *error)
{
    AUTO_ERROR Error cause = {0};
    GitCall call = upstream->call;
    call.seconds = COPY_SECONDS;
    VEC_PUSH(arena, &call.variables, "GIT_NO_LAZY_FETCH=1");
    return upstream_fetch(arena, &call, source->where, source->prefix, &cause) ||
           (!text_equal(source->where, UPSTREAM_REMOTE) &&
            upstream_fetch(arena, &call, UPSTREAM_REMOTE, BRANCH_REFS, &cause)) ||
           error_set(error, "cannot copy %s: %s", upstream->shown, cause.message);
}

/* The clone's origin serves no Git LFS, so that is asked where git-lfs would ask for upstream. */
static void add_lfs(Arena *arena, const char *upstream, Buf *config)
{
    Host host = forge_host_of(arena, upstream);
    const char *repo = forge_repo_of(arena, upstream);
    if (!host.name || !repo)
        return;
    bool is_plain = text_starts(upstream, "http:");
    host.port = host.port == (is_plain ? HTTP_PORT : HTTPS_PORT) ? 0 : host.port;
    const char *site =
        arena_printf(arena, "http%s://%s", is_plain ? "" : "s", host_spell(arena, host));
    buf_printf(config,
               "[remote \"origin\"]\n\tlfsurl = %s/%s.git/info/lfs\n[lfs]\n\tlocksverify = false\n",
               site, repo);
    buf_printf(config, "[credential \"%s\"]\n\thelper = %s\n", site,
               git_quoted(arena, "!f() { [ -z \"${LFS_TOKEN-}\" ] || printf "
                                 "'username=oauth2\\npassword=%s\\n' \"$LFS_TOKEN\"; }; f"));
}

static bool configure_clone(Arena *arena, const Repository *repository, const Upstream *upstream,
                            const Workspace *draft, Error *error)
{
    AUTO_BUF Buf config = {0};
    add_format(&config, repository, false);
    buf_add_text(&config, "[remote \"origin\"]\n\turl = git://" AGENT_SERVICES_HOST "/origin.git\n"
                          "\tfetch = +" BRANCH_REFS "*:" TRACKING_REFS "*\n"
                          "[push]\n\tdefault = current\n");
    buf_printf(&config, "[branch %1$s]\n\tremote = origin\n\tmerge = " BRANCH_REFS "%1$s\n",
               git_quoted(arena, draft->branch));
    add_lfs(arena, upstream->shown, &config);
    /* Inside, git may not be able to work either out, and would refuse to commit. */
    const char *name = upstream->name ? upstream->name : getenv("GIT_AUTHOR_NAME");
    const char *email = upstream->email ? upstream->email : getenv("GIT_AUTHOR_EMAIL");
    email = email ? email : getenv("EMAIL");
    buf_printf(&config, "[user]\n\tname = %s\n\temail = %s\n",
               git_quoted(arena, name ? name : "Caged agent"),
               git_quoted(arena, email ? email : "agent@cagecheck.invalid"));
    const char *path = path_join(arena, draft->clone, ".git/config");
    (void)unlink(path);
    return file_create(path, buf_bytes(&config), 0600, error) &&
           folder_make(path_join(arena, draft->clone, ".git/hooks"), error) &&
           folder_make(path_join(arena, draft->clone, ".git/info"), error);
}

static bool make_clone(Arena *arena, const Workspace *draft, const char *start, Error *error)
{
    GitCall call = {draft->folder, .seconds = COPY_SECONDS};
    if (!git_call_quietly(&call,
                          GIT_WORDS("clone", "--quiet", "--no-hardlinks", "--no-checkout",
                                    "--template=", "--", draft->origin, draft->clone),
                          error))
        return error_set(error, "cannot make the clone: %s", error->message);
    call.folder = draft->clone;
    git_call_set(arena, &call, "core.attributesFile", "/dev/null");
    start = arena_printf(arena, TRACKING_REFS "%s", start);
    return git_call_quietly(
               &call,
               GIT_WORDS("checkout", "--quiet", "--no-track", "-b", draft->branch, start, "--"),
               error) ||
           error_set(error, "cannot make the branch %s: %s", draft->branch, error->message);
}

bool new_clone_make(Arena *arena, const Repository *repository, const Upstream *upstream,
                    const Workspace *draft, Error *error)
{
    RefSource source;
    if (!make_origin(arena, repository, draft->origin, error) ||
        !new_clone_trust_folders(arena, upstream, error) ||
        !choose_source(arena, repository, upstream, draft->branch, &source, error))
        return false;
    const char *base = branches_default(&source.branches);
    if (!base)
        return error_set(
            error, "%s has no default branch with a commit for the agent to start from; %s",
            upstream->shown, upstream->is_itself ? "commit to one first" : "push one first");
    if (!upstream_may_assign(arena, upstream, &source.branches, draft->branch, error))
        return error_set(error, "%s, which cannot be assigned; name another branch",
                         error->message);
    /* git keeps a branch as a file, so `a` and `a/b` cannot both exist. */
    const char *name = draft->branch, *start = base;
    VEC_EACH (other, &source.branches.all)
        if (text_equal(name, other->name))
            start = name;
        else if (path_within(name, other->name) || path_within(other->name, name))
            return error_set(error, "git cannot keep %s beside the branch %s; choose another name",
                             name, other->name);
    return fill_origin(arena, upstream, &source, error) &&
           bare_set_head(draft->origin, base, error) && make_clone(arena, draft, start, error) &&
           configure_clone(arena, repository, upstream, draft, error) &&
           folder_make(draft->home, error);
}

Strings new_clone_lacks(Arena *arena, const Workspace *draft)
{
    enum { LONGEST = 1024 * 1024 };
    AUTO_BUF Buf attributes = {0};
    Strings lacks = {0};
    if (folder_has(draft->clone, ".gitmodules"))
        VEC_PUSH(arena, &lacks,
                 "its submodules start empty, and can be fetched only from https URLs that the "
                 "policy allows");
    AUTO_CLOSE int fd =
        open(path_join(arena, draft->clone, ".gitattributes"), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && fd_read_all(fd, LONGEST, &attributes) &&
        strstr(buf_text(&attributes), "filter=lfs"))
        VEC_PUSH(arena, &lacks,
                 "its Git LFS files are only pointers until `git lfs pull`, and new ones cannot be "
                 "pushed");
    return lacks;
}
