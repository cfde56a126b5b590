#include "app/try_packages.h"

#include "engine/base/line.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/packages.h"
#include "engine/packages/environment.h"

/* A bare name takes the versions that the code asks for. */
static Strings granted_packages(Arena *arena, const Code *code, const GrantList *grants)
{
    Strings packages = {0};
    VEC_EACH (grant, grants) {
        if (grant->kind != GRANT_WITH)
            continue;
        const char *package = grant->value;
        Strings named = intake_packages(arena, &code->source);
        VEC_EACH (each, &named)
            if (text_is_made_of(package, NAME_LETTERS ".-") &&
                requirement_has_same_name(*each, package))
                package = *each;
        VEC_PUSH(arena, &packages, package);
    }
    return packages;
}

/* As the code would get it otherwise; or "". */
static const char *value_of(const RehearsalRequest *run, const char *name)
{
    size_t size = strlen(name);
    VEC_EACH (variable, &run->environment)
        if (text_starts(*variable, name) && (*variable)[size] == '=')
            return *variable + size + 1;
    return text_or_empty(getenv(name));
}

bool try_packages_provide(const GivenCode *given, const Code *code, RehearsalRequest *run,
                          Rehearsed *rehearsed, Findings *findings, Error *error)
{
    Arena *arena = findings->arena;
    PackageRequest request = {run->policy,
                              granted_packages(arena, code, &run->grants),
                              .folders = run->folders,
                              run->grants,
                              run->onlooker.on_installing,
                              run->onlooker.context};
    Environment made;
    if (!request.packages.len)
        return true;
    /* A shell finds its Python on PATH. */
    if (!interpreter_find(arena, given->python, run->policy->places.home,
                          code->language == REHEARSED_PYTHON ? run->start : NULL, &request.python,
                          error) ||
        !environment_get(arena, &request, &made, error))
        return false;
    const char *modules = value_of(run, "PYTHONPATH"), *programs = value_of(run, "PATH");
    process_set_variable(
        arena, &run->environment,
        arena_printf(arena, "PYTHONPATH=%s%s%s", modules, *modules ? ":" : "", made.folder));
    process_set_variable(
        arena, &run->environment,
        arena_printf(arena, "PATH=%s/bin:%s", made.folder, *programs ? programs : "/usr/bin:/bin"));
    process_set_variable(arena, &run->environment, "PYTHONDONTWRITEBYTECODE=1");
    strings_add_all(arena, &run->readable, &request.python.readable);
    VEC_PUSH(arena, &run->packages, made.folder);
    rehearsed->environment = made.folder;
    rehearsed->installed = made.installed;
    VEC_EACH (line, &made.refused)
        findings_add_within(findings,
                            (Finding){RULE_INEXACT, .source = SEEN_BY_CAGE, .target = *line,
                                      .message = "A package's build code tried this as it was "
                                                 "installed, and was refused."},
                            ACTION_HOLD, ACTION_BLOCK);
    return true;
}

static bool is_granted(const GrantList *grants, const char *package)
{
    VEC_EACH (grant, grants)
        if (grant->kind == GRANT_WITH && requirement_has_same_name(grant->value, package))
            return true;
    return false;
}

Strings try_packages_named(Arena *arena, const Source *source, const GrantList *grants)
{
    Strings named = intake_packages(arena, source), lacking = {0};
    VEC_EACH (package, &named)
        if (!is_granted(grants, *package))
            VEC_PUSH(arena, &lacking, *package);
    return lacking;
}

void try_packages_offer(const Code *code, const Findings *findings, Rehearsed *rehearsed)
{
    Arena *arena = findings->arena;
    Strings packages = try_packages_named(arena, &code->source, &rehearsed->grants);
    VEC_EACH (finding, &findings->list) {
        const char *likely = finding->rule == RULE_MISSING_MODULE && finding->target &&
                                     !finding->remedy && !packages.len
                                 ? requirement_for_module(arena, finding->target)
                                 : NULL;
        if (likely && !is_granted(&rehearsed->grants, likely))
            VEC_PUSH(arena, &packages, likely);
    }
    VEC_EACH (package, &packages)
        grant_add(arena, &rehearsed->needed, (Grant){GRANT_WITH, *package});
}
