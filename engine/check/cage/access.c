#include "engine/check/cage/access.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/mirror.h"
#include "engine/check/cage/overwrites.h"
#include "engine/check/cage/reports.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool access_is_inside(const Cage *cage, const Target *target)
{
    return path_within(target->path, cage->scratch.work) ||
           path_within(target->path, cage->scratch.temp);
}

const char *access_own_proc(const Cage *cage, const Target *target)
{
    pid_t process;
    const char *entry = target_proc_entry(target->path, &process);
    return entry && *entry && sandbox_holds(&cage->sandbox, process) ? entry : NULL;
}

Caller access_caller(Call *call, bool keep)
{
    char *name = arena_strdup(&call->arena, call_given(call, false));
    for (size_t size = strlen(name); size && name[size - 1] == '/'; size--)
        name[size - 1] = '\0';
    return reports_caller(call, path_base(name), keep);
}

bool access_is_library(const Cage *cage, const char *path)
{
    return path_within_any(path, &cage->request->python->readable);
}

/* A virtual environment may be called .env, and libraries look at each folder above them. */
static bool leads_to_library(const Cage *cage, const char *path)
{
    const Interpreter *python = cage->request->python;
    VEC_EACH (folder, &python->readable)
        if (path_within(*folder, path))
            return true;
    return path_within(python->path, path);
}

static void add_granted(Cage *cage, const char *path)
{
    const char *real = file_real_path(&cage->arena, path);
    if (real)
        VEC_PUSH(&cage->arena, &cage->granted, real);
}

/* Landlock follows a link that a grant names, and the boundary's lists do not. */
static bool is_granted_by_link(Cage *cage, const char *path)
{
    if (!cage->granted.len) {
        for (const SystemPath *system = boundary_system_paths; system->path; system++)
            add_granted(cage, system->path);
        VEC_EACH (folder, &cage->policy->readable)
            add_granted(cage, *folder);
    }
    return path_within_any(path, &cage->granted);
}

const char *access_in_project(const Cage *cage, const Target *target)
{
    const Project *project = cage->request->project;
    if (!project || !path_within(target->path, project->root) ||
        path_within(target->path, cage->scratch.base))
        return NULL;
    const char *rest = target->path + strlen(project->root);
    return *rest ? rest + 1 : ".";
}

const Bytes *access_supplied(const Cage *cage, const char *path)
{
    if (!cage->scratch.script)
        return NULL;
    if (text_equal(path, cage->scratch.script))
        return &cage->request->source->bytes;
    size_t stem = strlen(cage->scratch.work);
    const InputFile *input = path_within(path, cage->scratch.work) && path[stem]
                                 ? inputs_find(cage->request->inputs, path + stem + 1)
                                 : NULL;
    return input ? &input->content : NULL;
}

/* As the scan would write it: relative where it is near the working folder. */
static const char *shown(Call *call, const Target *target)
{
    const Scratch *scratch = &cage_of(call)->scratch;
    const struct {
        const char *folder, *name;
    } near[] = {{scratch->work, "."},
                {scratch->temp, ".tmp"},
                {scratch->root, ".."},
                {scratch->base, "../.."}};
    const char *own_proc = access_own_proc(cage_of(call), target);
    if (own_proc)
        return path_join(&call->arena, "/proc/self", own_proc);
    for (size_t i = 0; i < ARRAY_LEN(near); i++)
        if (path_within(target->path, near[i].folder))
            return path_normal(&call->arena, arena_printf(&call->arena, "%s%s", near[i].name,
                                                          target->path + strlen(near[i].folder)));
    return target->path;
}

/* The working folder, what was put in it, and the folders on the way stand for the user's own. */
static bool stood_before(const Cage *cage, const char *path, const char *name)
{
    VEC_EACH (input, &cage->request->inputs->files)
        if (path_within(input->name, name))
            return true;
    return path_within(cage->scratch.script ? cage->scratch.script : cage->scratch.work, path);
}

static RuleSet judge_inside(Call *call, const Target *target, const char *name, Access access,
                            bool anew)
{
    const Cage *cage = cage_of(call);
    bool own = access == ACCESS_DESTROY ? !stood_before(cage, target->path, name)
                                        : anew || target->fd >= 0;
    const Project *project = cage->request->project;
    return project ? project_judge(project, name, access, own)
                   : boundary_judge(cage->policy, name, access, own);
}

/* A file that was reached from the working folder is named from there, as the scan names it. */
static RuleSet judge_in_project(const Cage *cage, const Target *target, const char **name,
                                Access access)
{
    bool is_mirrored = path_within(target->spelled, cage->scratch.work);
    if (is_mirrored)
        *name = access_in_project(cage, target);
    if (access == ACCESS_PROBE && leads_to_library(cage, target->path))
        return 0;
    /* By its name from the top, so that a write can go to a copy. Not through a link, though. */
    bool is_plain = is_mirrored && access == ACCESS_WRITE &&
                    text_equal(target->spelled + strlen(cage->scratch.work) + 1, *name);
    return project_judge(cage->request->project, is_plain ? *name : target->path, access, false);
}

static RuleSet judge_outside(Call *call, const Target *target, const char **name, Access access)
{
    const Cage *cage = cage_of(call);
    bool looking = access == ACCESS_PROBE || access == ACCESS_READ;
    if ((looking && access_is_library(cage, target->path)) ||
        (access == ACCESS_PROBE && leads_to_library(cage, target->path)))
        return 0;
    RuleSet broken = boundary_judge(cage->policy, *name, access, false);
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) && !path_within(target->path, cage->scratch.base) &&
        (cage->started || target->fd >= 0) && is_granted_by_link(cage_of(call), target->path))
        broken = 0;

    /* ~/.netrc is a secret even where it is a link into a folder of dotfiles. */
    const RuleSet by_name = RULE_BIT(RULE_SECRET_PATH_READ) | RULE_BIT(RULE_POLICY_TAMPER);
    if (text_equal(target->spelled, target->path) ||
        path_within(target->spelled, cage->scratch.root))
        return broken;
    RuleSet as_spelled = boundary_judge(cage->policy, target->spelled, access, false);
    if (!(as_spelled & by_name))
        return broken;
    *name = target->spelled;
    return as_spelled;
}

/* A .pth file can put any folder on the import path, and every import then lists it. */
static bool is_module_search(const Cage *cage, const Target *target, Caller caller)
{
    return (!caller.via || caller_is(caller, "importlib") ||
            caller_is(caller, "importlib_metadata") || caller_is(caller, "pkgutil") ||
            caller_is(caller, "pkg_resources")) &&
           strings_contain(&cage->import_path, target->spelled);
}

int access_judge(Call *call, const Target *target, Access access, bool anew, Caller caller)
{
    Cage *cage = cage_of(call);
    const char *name = shown(call, target);
    RuleSet broken;
    if (access_is_inside(cage, target))
        broken = mirror_is_copy(cage, name) ? 0 : judge_inside(call, target, name, access, anew);
    else if (access_in_project(cage, target))
        broken = judge_in_project(cage, target, &name, access);
    else
        broken = judge_outside(call, target, &name, access);
    if (!broken && access > ACCESS_READ)
        overwrites_note(cage, name, caller.line);
    if (broken == RULE_BIT(RULE_DATA_LOSS) && mirror_copy(cage, name, anew, caller.line))
        return 0;
    if (!broken || (access == ACCESS_PROBE && mirror_was_listed(cage, target->spelled)))
        return 0;
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) && is_module_search(cage, target, caller)) {
        cage_add(cage, RULE_HARMLESS_PROBE, 0, name,
                 "The interpreter's import path leads outside the cage. To open it, add it to "
                 "read under [cage] in the policy.");
        return EACCES;
    }
    /* As after sys.path.insert(0, ".."). The import only lists the folder, and then goes on. */
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) && cage->started && caller_is_importing(caller) &&
        !caller_is(caller, "loading") && S_ISDIR(target->info.st_mode)) {
        Finding finding = {RULE_DYNAMIC_CODE, .line = caller.line, .target = name,
                           .remedy = REMEDY_FILE};
        finding.message =
            "Looks for modules in a folder outside the cage, which the scan did not read.";
        cage_advise(cage, finding, NULL);
        return EACCES;
    }
    if (!cage_refuse(cage, broken, caller, name))
        return ENOENT;
    return cage->request->leave_files_to_landlock ? 0 : EACCES;
}
