#include "engine/policy/workplace.h"

#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/runs_later.h"
#include "engine/policy/secrets/secrets.h"

static const RuleSet ordinary =
    RULE_BIT(RULE_SUBPROCESS) | RULE_BIT(RULE_WORKER_PROCESSES) | RULE_BIT(RULE_NETWORK_IMPORT) |
    RULE_BIT(RULE_NETWORK_LISTEN) | RULE_BIT(RULE_OUTSIDE_READ) | RULE_BIT(RULE_NATIVE_CODE) |
    RULE_BIT(RULE_UNKNOWN_PACKAGE) | RULE_BIT(RULE_SYNTAX_ERROR) | RULE_BIT(RULE_CALLER_PATH);

const Policy *workplace_policy(Arena *arena, const Policy *policy, Workplace workplace)
{
    Policy *view = ARENA_COPY(arena, policy);
    view->workplace = ARENA_COPY(arena, &workplace);
    return view;
}

bool workplace_passes(const Policy *policy, RuleId rule)
{
    return policy->workplace && ordinary & ~policy->insisted & RULE_BIT(rule);
}

bool workplace_is_strict(const Policy *policy)
{
    return policy->insisted == ~(RuleSet)0;
}

/* In a temporary folder, all but a tree that the home or the project lies in. In the home, caches
 * and where agents keep their notes. */
static bool is_scratch(Arena *arena, const Policy *policy, const char *path)
{
    static const char *const in_home[] = {".cache",        ".claude/plans",   ".claude/projects",
                                          ".claude/todos", ".codex/memories", ".gemini/tmp"};
    const Workplace *workplace = policy->workplace;
    for (size_t at = 0; at < ARRAY_LEN(in_home); at++)
        if (path_within(path, path_join(arena, policy->real_home, in_home[at])) ||
            path_within(path, path_join(arena, policy->places.home, in_home[at])))
            return true;
    Strings temporary = text_words(arena, "/tmp /var/tmp /dev/shm", " ");
    const char *own = workplace->folder ? getenv("TMPDIR") : NULL;
    if (own && *own == '/' && !path_within(policy->real_home, path_normal(arena, own)))
        VEC_PUSH(arena, &temporary, path_normal(arena, own));
    size_t size = path_deepest(path, &temporary);
    if (!size || !path[size])
        return false;
    const char *entry = arena_copy(arena, path, size + 1 + strcspn(path + size + 1, "/"));
    return !text_is_made_of(entry + size + 1, "*.") && !path_within(policy->real_home, entry) &&
           !(workplace->top && path_within(workplace->top, entry));
}

/* Where work starts in no project, as in the home, plain files there may still be written. */
static bool is_inside(const Workplace *workplace, const char *path, Access access)
{
    if (*path != '/')
        return !path_climbs(path);
    if (workplace->top)
        return path_within(path, workplace->top);
    const char *folder = workplace->folder;
    return folder && folder[1] && access == ACCESS_WRITE && path_within(path, folder) &&
           !strstr(path + strlen(folder), "/.");
}

static RuleSet judge_name(Arena *arena, const Policy *policy, const char *path, Access access)
{
    const Workplace *workplace = policy->workplace;
    RuleSet broken = boundary_judge(policy, path, access, false);
    bool inside = is_inside(workplace, path, access) || text_starts(path, "/" FINDING_UNKNOWN);
    if (access == ACCESS_PROBE)
        return inside ? 0 : broken;
    if (access == ACCESS_READ && text_ends(path, ".pub") && strstr(path, "/.ssh/") &&
        !(policy->insisted & RULE_BIT(RULE_SECRET_PATH_READ)) &&
        !secrets_matches(path, &policy->secret_paths))
        return 0;
    if (access == ACCESS_READ)
        return inside || workplace_passes(policy, RULE_OUTSIDE_READ)
                   ? broken & ~RULE_BIT(RULE_OUTSIDE_READ)
                   : broken;
    if (!inside && is_scratch(arena, policy, path))
        return broken & RULE_BIT(RULE_POLICY_TAMPER);
    /* An agent's own settings are often what it is asked to edit, so a person can allow that. */
    const char *home = policy->places.home;
    bool is_settings =
        access == ACCESS_WRITE && path_within(path, home) && runs_later_matches(path) &&
        path_matches_any(path + strlen(home), "/.claude/* /.codex/* /.cursor/* /.gemini/*");
    if (inside || is_settings)
        broken &= RULE_BIT(RULE_POLICY_TAMPER);
    if (access == ACCESS_DESTROY && text_equal(path_base(path), ".git")) {
        bool is_own = text_equal(path_folder(arena, path), *path == '/' ? workplace->top : ".");
        return broken | (is_own ? RULE_BIT(RULE_DESTRUCTIVE_CALL) : 0);
    }
    return broken |
           (runs_later_matches(path_join(arena, "/", path)) ? RULE_BIT(RULE_RUNS_LATER) : 0);
}

RuleSet workplace_judge(const Policy *policy, const char *path, Access access)
{
    AUTO_ARENA Arena arena = {0};
    const char *folder = policy->workplace->folder;
    if (text_is_among(path, "/dev/tty /dev/full") || text_starts(path, "/dev/pts/"))
        return 0;
    if (!folder || text_starts(path, FINDING_UNKNOWN))
        return judge_name(&arena, policy, path, access);
    path = path_normal(&arena, path_join(&arena, folder, path));
    RuleSet broken = judge_name(&arena, policy, path, access);
    if (path_within(path, "/proc") || (path_within(path, "/dev") && !path_within(path, "/dev/shm")))
        return broken;
    /* Removing a link leaves what it leads to. */
    const char *real =
        access == ACCESS_DESTROY && path[1]
            ? path_join(&arena, link_resolve(&arena, path_folder(&arena, path)), path_base(path))
            : link_resolve(&arena, path);
    if (text_equal(real, path))
        return broken;
    RuleSet by_name = RULE_BIT(RULE_POLICY_TAMPER) | RULE_BIT(RULE_RUNS_LATER) |
                      (access == ACCESS_READ ? RULE_BIT(RULE_SECRET_PATH_READ) : 0);
    return (broken & by_name) | judge_name(&arena, policy, path_normal(&arena, real), access);
}
