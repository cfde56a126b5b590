#include "engine/workspace/upstream.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#define URL_KEY "remote." UPSTREAM_REMOTE ".url"
#define SYMBOLIC "ref: "

static const char *const usual_defaults[] = {"main", "master"};

bool repository_find(Arena *arena, const char *folder, Repository *repository, Error *error)
{
    const char *real = file_real_path(arena, folder);
    if (!real)
        return error_set(error, "cannot find %s: %m", folder);
    /* --show-cdup, unlike --show-toplevel, does not fail where there is no working tree. */
    Bytes text = git_call_text(arena, &(GitCall){real, .as_configured = true},
                               GIT_WORDS("rev-parse", "--show-object-format", "--git-common-dir",
                                         "--is-inside-work-tree", "--show-cdup"),
                               error);
    Strings lines = text_split(arena, text, '\n');
    const char *common =
        lines.len >= 3 ? file_real_path(arena, path_join(arena, real, lines.items[1])) : NULL;
    if (!common)
        return error_set(error,
                         "%s is in no git repository that can be read (%s); name one with "
                         "--repo",
                         real, text.data ? "git's answer is unclear" : error->message);
    const char *top = text_ends(common, "/.git") ? path_folder(arena, common) : common;
    if (text_equal(lines.items[2], "true") && lines.len > 3)
        top = path_normal(arena, path_join(arena, real, lines.items[3]));
    *repository = (Repository){top, common, lines.items[0]};
    return true;
}

/* As git tells a path from scp's host:path. */
static const char *path_in(Arena *arena, const char *top, const char *url)
{
    if (text_starts(url, "file:///"))
        return url + strlen("file://");
    return url[strcspn(url, ":/")] == ':' ? NULL : path_normal(arena, path_join(arena, top, url));
}

/* Read in the user's repository, so that its own settings and conditional includes count. */
static bool read_settings(Arena *arena, const Repository *repository, Strings *entries,
                          Error *error)
{
    static const char wanted[] =
        "^(credential|http|url|ssh|protocol)\\.|^core\\.(sshcommand|gitproxy|askpass)$|"
        "^user\\.(name|email)$|^safe\\.directory$|^remote\\." UPSTREAM_REMOTE
        "\\.(url|pushurl|proxy|proxyauthmethod|uploadpack|receivepack|vcs)$";
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    AUTO_ERROR Error cause = {0};
    if (!git_call(&(GitCall){repository->top, .as_configured = true},
                  GIT_WORDS("config", "-z", "--get-regexp", wanted), bytes_of(""), GIT_LIST_LIMIT,
                  &answer, &cause) &&
        answer.exit != 1)
        return error_set(error, "cannot read the configuration of %s: %s", repository->top,
                         cause.message);
    *entries = text_split(arena, buf_bytes(&answer.out), '\0');
    return true;
}

bool upstream_find(Arena *arena, const Repository *repository, const char *git_dir,
                   Upstream *upstream, Error *error)
{
    Strings entries = {0};
    if (!read_settings(arena, repository, &entries, error))
        return false;
    *upstream = (Upstream){.call = {repository->top, git_dir}};
    const char *url = NULL;
    bool rewrites = false;
    VEC_EACH (entry, &entries) {
        char *rest = arena_strdup(arena, *entry);
        const char *key = strsep(&rest, "\n"), *value = rest ? rest : "true";
        if (text_equal(key, "user.name"))
            upstream->name = value;
        else if (text_equal(key, "user.email"))
            upstream->email = value;
        else if (text_equal(key, "safe.directory"))
            VEC_PUSH(arena, &upstream->safe_folders, value);
        else
            git_call_set(arena, &upstream->call, key, value);
        rewrites |= text_ends(key, ".pushinsteadof");
        if (!url && text_equal(key, URL_KEY))
            url = value;
        else if (text_equal(key, URL_KEY) || text_equal(key, "remote." UPSTREAM_REMOTE ".pushurl"))
            VEC_PUSH(arena, &upstream->also_pushed, value);
    }
    /* git itself says where a pushInsteadOf leads. */
    if (url && rewrites &&
        !git_call_lines(arena, &(GitCall){repository->top, .as_configured = true},
                        GIT_WORDS("remote", "get-url", "--push", "--all", UPSTREAM_REMOTE),
                        &upstream->also_pushed, error))
        return error_set(error, "cannot tell where %s pushes to: %s", repository->top,
                         error->message);
    upstream->is_itself = !url;
    if (!url) {
        url = repository->common;
        git_call_set(arena, &upstream->call, URL_KEY, url);
    }
    git_call_set(arena, &upstream->call, "protocol.version", "2"); /* shows every symbolic ref */
    upstream->path = path_in(arena, repository->top, url);
    upstream->shown = upstream->is_itself ? repository->top
                      : upstream->path    ? upstream->path
                                          : git_scrub(arena, url);
    return true;
}

Upstream upstream_other(Arena *arena, const Upstream *upstream, size_t which)
{
    const char *url = upstream->also_pushed.items[which];
    Upstream other = {git_scrub(arena, url), path_in(arena, upstream->call.folder, url),
                      .call = {upstream->call.folder, upstream->call.git_dir}};
    strings_add_all(arena, &other.call.settings, &upstream->call.settings);
    git_call_set(arena, &other.call, "remote." UPSTREAM_OTHER ".url", url);
    return other;
}

static const char *after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

bool branches_list(Arena *arena, const GitCall *call, const char *where, const char *prefix,
                   Branches *branches, Error *error)
{
    const char *head =
        text_equal(prefix, BRANCH_REFS) ? "HEAD" : arena_printf(arena, "%sHEAD", prefix);
    const char *all = arena_printf(arena, "%s*", prefix), *target = NULL;
    Strings lines;
    bool listed = git_call_lines(arena, call, GIT_WORDS("ls-remote", "--symref", where, head, all),
                                 &lines, error);
    *branches = (Branches){0};
    VEC_EACH (line, &lines) {
        char *ref = arena_strdup(arena, *line);
        const char *value = strsep(&ref, "\t"), *leads_to = after(value, SYMBOLIC);
        if (!ref)
            continue;
        if (!leads_to && text_equal(ref, head))
            branches->head = target;
        else if (!leads_to && text_starts(ref, prefix))
            VEC_PUSH(arena, &branches->all, (Branch){after(ref, prefix), value, target});
        target = leads_to ? after(leads_to, prefix) : NULL;
    }
    return listed;
}

const Branch *branches_find(const Branches *branches, const char *name)
{
    VEC_EACH (branch, &branches->all)
        if (text_equal(branch->name, name))
            return branch;
    return NULL;
}

const char *branches_default(const Branches *branches)
{
    for (size_t at = 0; !branches->head && at < ARRAY_LEN(usual_defaults); at++)
        if (branches_find(branches, usual_defaults[at]))
            return usual_defaults[at];
    return branches->head;
}

const char *branch_short_name(const char *name)
{
    return text_starts(name, BRANCH_REFS) ? name + strlen(BRANCH_REFS) : name;
}

/* Case is ignored because some servers' file systems ignore it. */
bool branch_is_spelled(const char *name, const char *branch)
{
    static const char *const prefixes[] = {"refs/", "heads/", "remotes/", UPSTREAM_REMOTE "/"};
    for (size_t at = 0; at < ARRAY_LEN(prefixes) && strcasecmp(name, branch) != 0; at++)
        if (text_starts(name, prefixes[at]))
            name += strlen(prefixes[at]);
    return strcasecmp(name, branch) == 0;
}

bool upstream_may_assign(Arena *arena, const Upstream *upstream, const Branches *branches,
                         const char *branch, Error *error)
{
    /* A HEAD that names a branch with no commit is not listed, and the first push would make it. */
    AUTO_ERROR Error unknown = {0};
    const char *head = branches->head;
    if (!head && upstream->path && !(head = bare_head(arena, upstream->path, &unknown)))
        head = bare_head(arena, path_join(arena, upstream->path, ".git"), &unknown);
    /* A working tree's HEAD is only what the user has checked out today. */
    bool is_tree = upstream->is_itself && !text_equal(upstream->path, upstream->shown);
    if (head && branch_is_spelled(branch, head))
        return error_set(error,
                         is_tree ? "%s is checked out in %s, and so counts as its default branch"
                                 : "%s is the default branch of %s",
                         head, upstream->shown);
    bool unsure = !branches->head || is_tree;
    for (size_t at = 0; unsure && at < ARRAY_LEN(usual_defaults); at++)
        if (branch_is_spelled(branch, usual_defaults[at]))
            return error_set(error, "%s counts as a default branch of %s", usual_defaults[at],
                             upstream->shown);
    const Branch *known = branches_find(branches, branch);
    if (known && known->alias_of)
        return error_set(error, "%s is another name for %s in %s", branch, known->alias_of,
                         upstream->shown);
    /* A forge makes the first branch that it is given the default one. */
    return branches->all.len || error_set(error, "%s has no branch yet", upstream->shown);
}

bool upstream_fetch(Arena *arena, const GitCall *call, const char *where, const char *prefix,
                    Error *error)
{
    /* The user's own tags may name private work, so git takes only those that the branches hold. */
    const char *tags = text_equal(where, UPSTREAM_REMOTE) ? "+refs/tags/*:refs/tags/*" : NULL;
    return git_call_quietly(call,
                            GIT_WORDS("fetch", "--quiet", "--prune", "--update-shallow",
                                      "--no-recurse-submodules", "--no-auto-gc",
                                      "--no-write-fetch-head", where,
                                      arena_printf(arena, "+%s*:" BRANCH_REFS "*", prefix),
                                      arena_printf(arena, "^%sHEAD", prefix), tags),
                            error);
}

const char *bare_head(Arena *arena, const char *git_dir, Error *error)
{
    enum { LONGEST = 8192 };
    AUTO_BUF Buf text = {0};
    const char *path = path_join(arena, git_dir, "HEAD");
    if (!file_read(path, LONGEST, &text, error))
        return NULL;
    const char *name = after(buf_text(&text), SYMBOLIC BRANCH_REFS);
    if (!name)
        error_set(error, "%s names no branch", path);
    return name ? text_until(arena, name, "\n") : NULL;
}

bool bare_set_head(const char *git_dir, const char *branch, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unknown = {0};
    return text_equal(bare_head(&arena, git_dir, &unknown), branch) ||
           file_save(path_join(&arena, git_dir, "HEAD"),
                     bytes_of(arena_printf(&arena, SYMBOLIC BRANCH_REFS "%s\n", branch)), 0600,
                     true, error);
}
