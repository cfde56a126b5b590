/* What the observer of a command keeps: each refused target once, and the files that run later. */
#include "engine/command/refusals.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/command/presets.h"
#include "engine/policy/runs_later.h"

enum { MOST_OF_AN_ENCLOSURE = 10000 };

/* A downloaded package brings its author's workflows and settings, which nothing here obeys. */
static bool runs_later(const char *path)
{
    if (!runs_later_matches(path) || (strstr(path, "/node_modules/") && !strstr(path, "/.git/")))
        return false;
    AUTO_ARENA Arena arena = {0};
    Strings caches = presets_package_caches(&arena);
    return !path_within_any(path, &caches);
}

void refusals_note_change(Refusals *refusals, const char *path)
{
    Strings *noted = &refusals->run->runs_later;
    if (noted->len < RUN_MOST_NAMED && runs_later(path) && !strings_contain(noted, path))
        VEC_PUSH(refusals->arena, noted, arena_strdup(refusals->arena, path));
}

void refusals_settle(Refusals *refusals)
{
    Strings *noted = &refusals->run->runs_later, all = *noted;
    noted->len = 0;
    VEC_EACH (path, &all) {
        struct stat info;
        /* An empty .git only stops git's search for a repository. */
        if (lstat(*path, &info) == 0 &&
            !(S_ISREG(info.st_mode) && !info.st_size && text_ends(*path, "/.git")))
            noted->items[noted->len++] = *path;
    }
}

static Refused *find_or_add(Refusals *refusals, RuleId rule, const char *target)
{
    CommandRun *run = refusals->run;
    uintptr_t place = (uintptr_t)map_get(&refusals->places, bytes_of(target));
    /* There is room to spare for the worst kinds, so that no flood of others can hide one. */
    bool grave = rule == RULE_SECRET_PATH_READ || own_files_holds(&refusals->guard, target);
    size_t most = refusals->enclosure ? MOST_OF_AN_ENCLOSURE : RUN_MOST_REFUSALS;
    if (!place && run->refusals.len >= most + (grave ? RUN_MOST_NAMED : 0))
        return NULL;
    if (!place) {
        target = arena_strdup(refusals->arena, target);
        VEC_PUSH(refusals->arena, &run->refusals,
                 (Refused){rule, .target = target, .runs_later = runs_later(target)});
        place = run->refusals.len;
        *map_put(refusals->arena, &refusals->places, bytes_of(target)) = (void *)place;
    }
    return &run->refusals.items[place - 1];
}

/* Where the folder cannot be allowed, such as the home, a new entry in it can be, once it exists.
 */
static void widen(Refusals *refusals, Refused *refused, const char *allow, bool may_be_there)
{
    if (target_proc_entry(allow, &(pid_t){0})) /* the next run will not have that id */
        allow = "/proc";
    if (refused->allow && !refused->allow_is_missing && path_within(allow, refused->allow))
        return;
    refused->allow_is_missing = own_files_forbids_allowing(&refusals->guard, allow);
    if (!refused->allow_is_missing)
        refused->allow = arena_strdup(refusals->arena, allow);
    else if (may_be_there && !own_files_forbids_allowing(&refusals->guard, refused->target))
        refused->allow = refused->target;
    else
        refused->allow = NULL;
    refused->allow_is_missing &= refused->allow != NULL;
}

static void add(Refusals *refusals, RuleId rule, const char *act, const char *target,
                const char *allow, bool may_be_there)
{
    if (!refusals->guard.own.len)
        refusals->guard = own_files_make(refusals->arena, refusals->policy);
    Refused *refused = find_or_add(refusals, rule, target);
    if (!refused) {
        refusals->run->refusals_omitted++;
        return;
    }
    bool hopeless = refused->count++ && !refused->allow;
    if (strings_contain(&refused->acts, act))
        return;
    VEC_PUSH(refusals->arena, &refused->acts, act);
    if (rule != RULE_SECRET_PATH_READ && rule != RULE_OUTSIDE_READ &&
        own_files_holds(&refusals->guard, target))
        rule = RULE_POLICY_TAMPER;
    if (rule == RULE_SECRET_PATH_READ || rule == RULE_POLICY_TAMPER)
        refused->rule = rule;
    if (refusals->enclosure && refusals->enclosure->refused)
        refusals->enclosure->refused(refusals->enclosure->context, rule, act, target);
    if (allow && !hopeless) {
        widen(refusals, refused, allow, may_be_there);
    } else {
        refused->allow = NULL;
        refused->allow_is_missing = false;
    }
}

void refusals_add(Refusals *refusals, RuleId rule, const char *act, const char *target,
                  const char *allow)
{
    add(refusals, rule, act, target, allow, false);
}

void refusals_add_making(Refusals *refusals, const char *target, const char *folder)
{
    add(refusals, RULE_OUTSIDE_WRITE, "create", target, folder, true);
}

void refusals_add_secret(Refusals *refusals, const char *act, const char *target, bool is_grantable)
{
    refusals_add(refusals, RULE_SECRET_PATH_READ, act, target, NULL);
    uintptr_t place = (uintptr_t)map_get(&refusals->places, bytes_of(target));
    if (place)
        refusals->run->refusals.items[place - 1].needs_secret |= is_grantable;
}
