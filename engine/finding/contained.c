#include "engine/finding/contained.h"

#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <sys/stat.h>

static const RuleSet runs_inside = RULE_BIT(RULE_SUBPROCESS) | RULE_BIT(RULE_WORKER_PROCESSES) |
                                   RULE_BIT(RULE_DYNAMIC_CODE) | RULE_BIT(RULE_NATIVE_CODE) |
                                   RULE_BIT(RULE_UNKNOWN_PACKAGE) | RULE_BIT(RULE_NETWORK_IMPORT) |
                                   RULE_BIT(RULE_COMPUTED_TARGET) | RULE_BIT(RULE_CALLER_PATH);

bool finding_is_contained(const Finding *finding, const Policy *policy, const char *start,
                          const Strings *folders)
{
    if (!(RULES_OF_PATHS & RULE_BIT(finding->rule)))
        return runs_inside & RULE_BIT(finding->rule);
    AUTO_ARENA Arena arena = {0};
    const char *target = text_or_empty(finding->target);
    if (*target != '/' && !path_climbs(target))
        return true;
    if (!folders)
        return false;
    /* Of a path that is known only in part, the folder that is known decides. */
    char *path = path_normal(&arena, path_join(&arena, start, target));
    char *unknown = strstr(path, FINDING_UNKNOWN);
    if (unknown) {
        *unknown = '\0';
        path = path_folder(&arena, path);
    }
    const char *real = link_resolve(&arena, path);
    VEC_EACH (folder, folders)
        if (path_within(real, *folder) || (unknown && path_within(*folder, real)))
            return true;
    Strings system = text_words(&arena, "/usr /bin /etc /sys /proc", " ");
    if (finding->rule == RULE_OUTSIDE_READ && path_within_any(path, &system))
        return true;
    /* Its caches are its own, and so is all that is new in a temporary folder. */
    if (path_within(real, path_join(&arena, policy->real_home, ".cache")))
        return true;
    Strings temporary = text_words(&arena, "/tmp /var/tmp /dev/shm", " ");
    size_t top = path_deepest(real, &temporary);
    /* Nor is there anything to read or write at a path such as /path/to/file. */
    if (top ? !real[top] : finding->rule == RULE_DESTRUCTIVE_CALL)
        return top;
    const char *first = arena_copy(&arena, real, top + 1 + strcspn(real + top + 1, "/"));
    return lstat(first, &(struct stat){0}) < 0;
}

/* The folder that a target is, or lies in; NULL unless it is one to offer. An installer's dotfiles
 * take the home. */
static const char *folder_to_offer(Arena *arena, const Finding *finding)
{
    const char *home = places_find(arena).home, *target = finding->target, *folder = target;
    while (path_within(folder, home) && folder[1] &&
           (strstr(folder, FINDING_UNKNOWN) || !folder_exists(folder)))
        folder = path_folder(arena, folder);
    if (!path_within(folder, home) || !folder[1])
        return NULL;
    if (!text_equal(folder, home) && !strstr(folder + strlen(home), "/."))
        return folder;
    bool is_named = !text_equal(target, home) && !strpbrk(target, "<*");
    return finding->rule == RULE_OUTSIDE_WRITE ||
                   (finding->rule == RULE_DESTRUCTIVE_CALL && is_named)
               ? home
               : NULL;
}

Remedy findings_remedy(Arena *arena, const FindingList *list, Strings *folders)
{
    enum { MOST_OFFERED = 4 };
    Strings all = {0};
    bool works_here = false;
    VEC_EACH (finding, list) {
        if (finding->action != ACTION_BLOCK)
            continue;
        bool is_path = RULES_OF_PATHS & RULE_BIT(finding->rule);
        if (finding_is_contained(finding, NULL, NULL, NULL)) {
            works_here |=
                is_path && finding->target && !text_starts(finding->target, FINDING_UNKNOWN);
            continue;
        }
        const char *folder = is_path ? folder_to_offer(arena, finding) : NULL;
        if (!folder)
            return REMEDY_NONE;
        works_here |= text_equal(folder, places_find(arena).home);
        VEC_PUSH(arena, &all, folder);
    }
    strings_sort(&all);
    if (works_here && all.len && !folders->len)
        VEC_PUSH(arena, folders, ".");
    VEC_EACH (folder, &all)
        if (!path_within_any(*folder, folders))
            VEC_PUSH(arena, folders, *folder);
    return findings_count(list, ACTION_BLOCK) && folders->len <= MOST_OFFERED ? REMEDY_TRY
                                                                              : REMEDY_NONE;
}
