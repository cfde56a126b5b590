#include "engine/change/persistence.h"

#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/change/loss/loaded.h"
#include "engine/policy/runs_later.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"

#include <fcntl.h>

typedef struct {
    const Future *future;
    const Strings *folders;
    const Change *change;
    const char *path;
    Findings *findings;
    Aliases *aliases;
    const char *first;
} Judging;

static void hold(Judging *judging, RuleId rule, const char *target, const char *what)
{
    AUTO_FREE char *message = mem_printf("It %s.", what);
    findings_add_within(judging->findings,
                        (Finding){rule, .source = SEEN_BY_CAGE, .line = judging->change->line,
                                  .target = target, .message = message},
                        ACTION_HOLD, rule == RULE_RUNS_LATER ? ACTION_BLOCK : ACTION_HOLD);
    judging->first = judging->first ? judging->first : arena_strdup(judging->findings->arena, what);
}

/* No wall refuses the rarer ones, with which many a package comes. */
static bool is_obeyed(const char *path)
{
    static const char *const parts[] = {
        "/.circleci/",        "/.buildkite/",         "/.woodpecker/",
        "/.gitea/workflows/", "/.forgejo/workflows/", "/.github/actions/",
        "/.zed/tasks.json",   "/.vscode/mcp.json",    NULL};
    static const char names[] =
        "Jenkinsfile .travis.yml .drone.yml .woodpecker.yml azure-pipelines.yml "
        "bitbucket-pipelines.yml appveyor.yml .appveyor.yml lefthook.yml .lefthook.yml";
    return runs_later_matches(path) || text_ends(path, ".git/config") ||
           ((text_has_any(path, parts) || text_is_among(path_base(path), names)) &&
            !strstr(path, "/node_modules/"));
}

static bool has_secret_name(const Judging *judging, const char *path)
{
    const Policy *policy = judging->findings->policy;
    return secrets_matches(path, &policy->secret_globs) ||
           (secrets_is_path(path, &policy->secret_paths) &&
            !secret_files_is_installed_in(judging->folders, path));
}

static void judge_secret(Judging *judging, const char *secret, const char *path)
{
    AUTO_FREE char *what = mem_printf("is a secret, and could be read as %s", path);
    if (!has_secret_name(judging, path))
        hold(judging, RULE_SECRET_PATH_READ, secret, what);
}

static const char *link_in_future(const void *future, Arena *arena, const char *path)
{
    (void)arena;
    return future_at(future, path).link;
}

/* A link may stand for a folder such as .github, and give its files their names. */
static bool may_hold_settings(Arena *arena, const char *path)
{
    Strings names = text_words(arena,
                               "x workflows/x tasks.json settings.json hooks.json config "
                               "git/config bin/x user/x x.fish",
                               " ");
    VEC_EACH (name, &names)
        if (is_obeyed(path_join(arena, path, *name)))
            return true;
    return false;
}

/* `real` is where the same link lies now, or NULL. */
static void judge_link(Judging *judging, const char *path, const char *real)
{
    AUTO_ARENA Arena arena = {0};
    Strings system =
        text_words(&arena, "/usr /bin /sbin /lib /lib64 /opt /nix/store /dev/null", " ");
    const char *target = link_resolve_by(&arena, path, link_in_future, judging->future, NULL);
    const char *old_target = real ? link_resolve(&arena, real) : NULL;
    bool is_inside = path_within_any(target, judging->folders);
    if (!is_inside && !path_within_any(target, &system) && !text_equal(target, old_target))
        hold(judging, RULE_RUNS_LATER, path,
             arena_printf(&arena, "is a link to %s, outside the folders, which tools will follow",
                          target));
    else if (may_hold_settings(&arena, path) && !(real && may_hold_settings(&arena, real)))
        hold(judging, RULE_RUNS_LATER, path,
             "is a link in the place of settings that another program obeys");
    if (has_secret_name(judging, target) &&
        !(real && has_secret_name(judging, old_target) && !has_secret_name(judging, real)))
        judge_secret(judging, target, path);
}

/* Each setting, after the line that opens its section. */
static Strings settings_of(Arena *arena, Content content)
{
    AUTO_LOADED Loaded file = loaded_of(content);
    Strings lines = text_split(arena, file.bytes, '\n'), settings = {0};
    const char *section = "";
    VEC_EACH (each, &lines) {
        const char *line = text_trim(arena, *each);
        section = *line == '[' ? line : section;
        if (*line)
            strings_printf(arena, &settings, "%s\n%s", section, line == section ? "" : line);
    }
    if (memchr(file.bytes.data, '\0', file.bytes.size) || !file.was_read)
        VEC_PUSH(arena, &settings, "");
    return settings;
}

/* Whether all that is new in a repository's settings is what `git init`, a branch or a name needs.
 */
static bool is_plain_git_settings(const char *path, Content before, Content after)
{
    enum { LONGEST = 65536 };
    static Pattern plain = {
        "(?i)^(?:\\[core\\]\n(?:(?:repositoryformatversion|filemode|bare|logallrefupdates|"
        "ignorecase|"
        "symlinks|precomposeunicode) *= *\\w+)?|\\[user\\]\n(?:(?:name|email) *=[^\\\\\r]*)?|"
        "\\[branch \"[\\w./-]+\"\\]\n(?:remote *= *(?:\\.|\\w+)|merge *= *refs/[\\w./-]+)?)$"};
    if (!text_ends(path, ".git/config") || content_size(after) > LONGEST ||
        content_size(before) > LONGEST)
        return false;
    AUTO_ARENA Arena arena = {0};
    Strings new = settings_of(&arena, after), old = settings_of(&arena, before);
    VEC_EACH (setting, &new)
        if (!pattern_finds(&plain, bytes_of(*setting)) &&
            !(**setting && strings_contain(&old, *setting)))
            return false;
    return true;
}

static void add_alias(Aliases *aliases, const char *name, const char *path)
{
    Arena *arena = aliases->arena;
    *map_put(arena, &aliases->names, bytes_of(link_resolve(arena, path))) = (void *)name;
}

static void add_links_in(Aliases *aliases, const char *folder)
{
    Arena *arena = aliases->arena;
    if (!map_add(arena, &aliases->linked, bytes_of(folder)))
        return;
    Strings names = text_words(
        arena,
        ".bashrc .bash_profile .bash_aliases .profile .zshrc .zshenv .zprofile .gitconfig .vimrc "
        ".envrc .npmrc .mcp.json .pre-commit-config.yaml .gitlab-ci.yml .github .github/workflows "
        ".vscode .vscode/tasks.json .vscode/settings.json .claude .claude/settings.json .codex "
        ".cursor .husky .ssh/config .config .config/fish .config/nvim .config/git .local/bin",
        " ");
    VEC_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (file_read_link(arena, AT_FDCWD, path))
            add_alias(aliases, path, path);
    }
}

/* A hook may be a link, or lie where core.hooksPath says. */
static void add_hooks(Aliases *aliases, const char *folder)
{
    Arena *arena = aliases->arena;
    const char *top = map_add(arena, &aliases->searched, bytes_of(folder))
                          ? git_nearest_root(arena, folder)
                          : NULL;
    const char *usual = top ? path_join(arena, top, ".git/hooks") : NULL;
    if (!top || !map_add(arena, &aliases->repositories, bytes_of(top)))
        return;
    AUTO_ERROR Error error = {0};
    const char *hooks = git_line(arena, top, GIT_WORDS("rev-parse", "--git-path", "hooks"), &error);
    hooks = hooks ? path_join(arena, top, hooks) : usual;
    Strings names = text_words(
        arena,
        "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit "
        "prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge pre-push "
        "pre-receive update proc-receive post-receive post-update reference-transaction "
        "push-to-checkout pre-auto-gc post-rewrite sendemail-validate post-index-change",
        " ");
    VEC_EACH (name, &names)
        add_alias(aliases, path_join(arena, usual, *name), path_join(arena, hooks, *name));
}

static void judge_aliases(Judging *judging, const char *path)
{
    Aliases *aliases = judging->aliases;
    Arena *arena = aliases->arena;
    add_links_in(aliases, judging->findings->policy->real_home);
    add_links_in(aliases, judging->change->root);
    for (const char *end = path + strlen(path); end > path;
         end = memrchr(path, '/', (size_t)(end - path))) {
        const char *name = map_get(&aliases->names, (Bytes){path, (size_t)(end - path)});
        name = name ? arena_printf(arena, "%s%s", name, end) : NULL;
        if (name && !is_obeyed(path) && is_obeyed(name))
            hold(judging, RULE_RUNS_LATER, path,
                 arena_printf(arena, "stands for %s, and so " PERSISTENCE_OBEYED, name));
    }
}

/* What acted within the folder before, such as its own .git, is not new. */
static bool judge_taken_along(void *context, const char *path, Content content,
                              const Change *change)
{
    Judging *judging = context;
    if (change)
        return change->kind == CHANGE_MODE;
    if (S_ISDIR(content.mode))
        return true;
    if (is_obeyed(path) && !is_obeyed(path + strlen(judging->path)) &&
        (has_secret_name(judging, content.file) ||
         !is_plain_git_settings(path, (Content){0}, content)))
        hold(judging, RULE_RUNS_LATER, path, PERSISTENCE_OBEYED);
    judge_aliases(judging, path);
    if (S_ISLNK(content.mode))
        judge_link(judging, path, content.file);
    else if (has_secret_name(judging, content.file) &&
             (judging->change->is_secret ||
              !has_secret_name(judging, judging->change->before.file)))
        judge_secret(judging, content.file, path);
    return false;
}

static bool is_set_id(unsigned mode)
{
    return S_ISREG(mode) && mode & (S_ISUID | S_ISGID);
}

const char *persistence_judge(const Future *future, const Strings *folders, const Change *change,
                              Aliases *aliases, Findings *findings)
{
    Judging judging = {future,   folders, change, change_path(future->arena, change),
                       findings, aliases};
    unsigned mode = change->after.mode, gained = mode & ~change->before.mode;
    bool is_kept = change_keeps_bytes(change), stays = change->kind == CHANGE_MODE;
    if (S_ISDIR(mode) ? change->kind == CHANGE_RENAMED : mode & S_IXUSR)
        add_hooks(aliases, path_folder(future->arena, judging.path));
    if (S_ISDIR(mode) && change->kind == CHANGE_RENAMED)
        future_walk(future, judging.path, judge_taken_along, &judging);
    const char *old_path = change_old_path(future->arena, change);
    if (change->before.place && shared_files_holds(old_path))
        hold(&judging, RULE_RUNS_LATER, old_path,
             "is one of the files that say what stands approved");
    if (!change->after.place || S_ISDIR(mode))
        return judging.first;
    if (is_set_id(mode) && (!is_kept || gained & (S_ISUID | S_ISGID | S_IXUSR | S_IXGRP | S_IXOTH)))
        hold(&judging, RULE_RUNS_LATER, judging.path,
             mode & S_ISUID ? "is setuid, so whoever runs it gets its owner's rights"
                            : "is setgid, so whoever runs it gets its group's rights");
    if ((!stays || gained & S_IXUSR) && is_obeyed(judging.path) &&
        (change->is_secret ||
         !is_plain_git_settings(judging.path,
                                change->kind == CHANGE_RENAMED ? (Content){0} : change->before,
                                change->after)))
        hold(&judging, RULE_RUNS_LATER, judging.path, PERSISTENCE_OBEYED);
    if (!stays || gained & S_IXUSR)
        judge_aliases(&judging, judging.path);
    if (S_ISLNK(mode))
        judge_link(&judging, judging.path, is_kept ? change->after.file : NULL);
    else if (change->is_secret && is_kept && !stays)
        judge_secret(&judging, change->after.file, judging.path);
    return judging.first;
}
