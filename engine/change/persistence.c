#include "engine/change/persistence.h"

#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/change/loss/loaded.h"
#include "engine/policy/runs_later.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"

typedef struct {
    const Future *future;
    const Strings *folders;
    const Change *change;
    const char *path;
    Findings *findings;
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
        if (runs_later_matches(path_join(arena, path, *name)))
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
    if (!text_ends(path, "/.git/config") || content_size(after) > LONGEST ||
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

/* What acted within the folder before, such as its own .git, is not new. */
static bool judge_taken_along(void *context, const char *path, Content content,
                              const Change *change)
{
    Judging *judging = context;
    if (change)
        return change->kind == CHANGE_MODE;
    if (S_ISDIR(content.mode))
        return true;
    if (runs_later_matches(path) && !runs_later_matches(path + strlen(judging->path)) &&
        (has_secret_name(judging, content.file) ||
         !is_plain_git_settings(path, (Content){0}, content)))
        hold(judging, RULE_RUNS_LATER, path, PERSISTENCE_OBEYED);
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
                              Findings *findings)
{
    Judging judging = {future, folders, change, change_path(future->arena, change), findings};
    unsigned mode = change->after.mode, gained = mode & ~change->before.mode;
    bool is_kept = change_keeps_bytes(change), stays = change->kind == CHANGE_MODE;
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
    if ((!stays || gained & S_IXUSR) && runs_later_matches(judging.path) &&
        (change->is_secret ||
         !is_plain_git_settings(judging.path,
                                change->kind == CHANGE_RENAMED ? (Content){0} : change->before,
                                change->after)))
        hold(&judging, RULE_RUNS_LATER, judging.path, PERSISTENCE_OBEYED);
    if (S_ISLNK(mode))
        judge_link(&judging, judging.path, is_kept ? change->after.file : NULL);
    else if (change->is_secret && is_kept && !stays)
        judge_secret(&judging, change->after.file, judging.path);
    return judging.first;
}
