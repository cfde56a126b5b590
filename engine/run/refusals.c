/* What the witness of a command keeps: each refused target once, and the files that run later. */
#include "engine/base/path.h"
#include "engine/run/later.h"
#include "engine/run/watch.h"

enum { MOST_OF_AN_ENCLOSURE = 10000 };

void refusals_note_change(Watch *watch, const char *path)
{
    Strings *noted = &watch->run->runs_later;
    if (noted->len < RUN_MOST_NAMED && later_runs(path) && !strings_contain(noted, path))
        VEC_PUSH(watch->arena, noted, arena_strdup(watch->arena, path));
}

void refusals_settle(Watch *watch)
{
    Strings *noted = &watch->run->runs_later, all = *noted;
    noted->len = 0;
    VEC_EACH (path, &all) {
        struct stat info;
        if (lstat(*path, &info) == 0)
            noted->items[noted->len++] = *path;
    }
}

static Refused *find_or_add(Watch *watch, RuleId rule, const char *target)
{
    CommandRun *run = watch->run;
    uintptr_t place = (uintptr_t)map_get(&watch->refused, bytes_of(target));
    /* There is room to spare for the worst kinds, so that no flood of others can hide one. */
    bool grave = rule == RULE_SECRET_PATH_READ || guard_holds(&watch->guard, target);
    size_t most = watch->enclosure ? MOST_OF_AN_ENCLOSURE : RUN_MOST_REFUSALS;
    if (!place && run->refusals.len >= most + (grave ? RUN_MOST_NAMED : 0))
        return NULL;
    if (!place) {
        target = arena_strdup(watch->arena, target);
        VEC_PUSH(watch->arena, &run->refusals,
                 (Refused){rule, .target = target, .runs_later = later_runs(target)});
        place = run->refusals.len;
        *map_put(watch->arena, &watch->refused, bytes_of(target)) = (void *)place;
    }
    return &run->refusals.items[place - 1];
}

/* Where the folder cannot be allowed, such as the home, a new entry in it can be, once it exists.
 */
static void widen(Watch *watch, Refused *refused, const char *allow, bool may_be_there)
{
    if (place_is_about_a_process(allow)) /* the next run will not have that id */
        allow = "/proc";
    if (refused->allow && !refused->allow_is_missing && path_within(allow, refused->allow))
        return;
    refused->allow_is_missing = guard_forbids_allowing(&watch->guard, allow);
    if (!refused->allow_is_missing)
        refused->allow = arena_strdup(watch->arena, allow);
    else if (may_be_there && !guard_forbids_allowing(&watch->guard, refused->target))
        refused->allow = refused->target;
    else
        refused->allow = NULL;
    refused->allow_is_missing &= refused->allow != NULL;
}

static void add(Watch *watch, RuleId rule, const char *act, const char *target, const char *allow,
                bool may_be_there)
{
    if (!watch->guard.own.len)
        watch->guard = guard_make(watch->arena, watch->policy);
    Refused *refused = find_or_add(watch, rule, target);
    if (!refused) {
        watch->run->refusals_omitted++;
        return;
    }
    bool hopeless = refused->count++ && !refused->allow;
    if (strings_contain(&refused->acts, act))
        return;
    VEC_PUSH(watch->arena, &refused->acts, act);
    if (rule != RULE_SECRET_PATH_READ && rule != RULE_OUTSIDE_READ &&
        guard_holds(&watch->guard, target))
        rule = RULE_POLICY_TAMPER;
    if (rule == RULE_SECRET_PATH_READ || rule == RULE_POLICY_TAMPER)
        refused->rule = rule;
    if (watch->enclosure && watch->enclosure->refused)
        watch->enclosure->refused(watch->enclosure->context, rule, act, target);
    if (allow && !hopeless) {
        widen(watch, refused, allow, may_be_there);
    } else {
        refused->allow = NULL;
        refused->allow_is_missing = false;
    }
}

void refusals_add(Watch *watch, RuleId rule, const char *act, const char *target, const char *allow)
{
    add(watch, rule, act, target, allow, false);
}

void refusals_add_making(Watch *watch, const char *target, const char *folder)
{
    add(watch, RULE_OUTSIDE_WRITE, "create", target, folder, true);
}
