#include "engine/cage/target.h"

#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/cage/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_REPORT = 4 * PATH_MAX };

bool target_read(Call *call, bool second, Target *target, Answer *refusal)
{
    const WatchedCall *row = call->row;
    uint64_t address = call_argument(call, second ? row->path2 : row->path);
    AUTO_BUF Buf text = {0};
    if (address && !memory_read_text(call->notice.thread, address, LONGEST_REPORT, &text)) {
        *refusal = errno == ENAMETOOLONG ? answer_return(errno) : call_unreadable(call);
        return false;
    }
    *target = (Target){.given = arena_strdup(&call->arena, buf_text(&text))};
    return true;
}

/* What /proc shows for a pipe, a socket or a memory file is a label, not a path. */
static bool is_label(const char *link, const char *text)
{
    return text_starts(link, "/proc/") &&
           (text_starts(text, "/memfd:") || (text[0] != '/' && strchr(text, ':')));
}

/* The caller can stand in a folder that the witness cannot reach by name: one too deep, or under
 * one that it has closed. A link there would go unseen. */
static bool is_out_of_sight(const Call *call, const char *path, const char *anchor)
{
    return path_within(path, call->witness->scratch.root) &&
           (strlen(path) >= PATH_MAX ||
            (errno == EACCES && access(anchor, F_OK) < 0 && errno == EACCES));
}

/* One lookup in place of one for each part. Past a missing part, only .. could lead to a link.
 * The mirror is laid as a path is walked, so the scratch folder takes the long way. */
static bool has_no_links(const Call *call, const char *given, const char *spelled)
{
    if (given[0] != '/' || strstr(given, "..") || text_starts(spelled, "/proc") ||
        path_within(spelled, call->witness->scratch.base))
        return false;
    AUTO_CLOSE int fd = file_open_resolving(AT_FDCWD, spelled, O_PATH, RESOLVE_NO_SYMLINKS);
    return fd >= 0 || errno == ENOENT;
}

/* Unlike realpath, this takes /proc/self to mean the caller, and goes on past what does not exist.
 */
static char *follow_links(Call *call, const char *folder, const char *path, bool follow)
{
    AUTO_BUF Buf done = {0};
    buf_add_text(&done, text_equal(folder, "/") ? "" : folder);
    char *rest = arena_strdup(&call->arena, path);
    int links = 0;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (text_equal(part, ".."))
            link_step_back(&done);
        if (!*part || text_equal(part, ".") || text_equal(part, ".."))
            continue;
        if (text_equal(done.data, "/proc") &&
            (text_equal(part, "self") || text_equal(part, "thread-self"))) {
            buf_printf(&done, "/%d", call->notice.thread);
            continue;
        }
        buf_add_char(&done, '/');
        buf_add_text(&done, part);
        mirror_place(call->witness, done.data);
        if ((!rest && !follow) || links == MOST_LINKS)
            continue;
        const char *text = file_read_link(&call->arena, AT_FDCWD, done.data);
        if (!text && errno != EINVAL && errno != ENOENT && is_out_of_sight(call, done.data, folder))
            return NULL;
        if (!text || is_label(done.data, text))
            continue;
        if (text_starts(done.data, "/proc/"))
            folder = text;
        links++;
        rest = rest ? arena_printf(&call->arena, "%s/%s", text, rest)
                    : arena_strdup(&call->arena, text);
        link_step_back(&done);
        if (text[0] == '/')
            buf_resize(&done, 0);
    }
    return arena_strdup(&call->arena, done.size ? done.data : "/");
}

static const char *starting_folder(Call *call, unsigned position)
{
    int fd = position ? (int)call_argument(call, position) : AT_FDCWD;
    const char *link = fd == AT_FDCWD
                           ? arena_printf(&call->arena, "/proc/%d/cwd", call->notice.thread)
                           : arena_printf(&call->arena, "/proc/%d/fd/%d", call->notice.thread, fd);
    const char *text = file_read_link(&call->arena, AT_FDCWD, link);
    return text && is_label(link, text) ? link : text;
}

static const char *own_proc_entry(const Witness *witness, const char *path)
{
    if (!text_starts(path, "/proc/"))
        return NULL;
    char *end = NULL;
    long process = strtol(path + strlen("/proc/"), &end, 10);
    return *end == '/' && witness_holds_process(witness, (pid_t)process) ? end + 1 : NULL;
}

bool target_resolve(Call *call, bool second, bool follow, Target *target, Answer *refusal)
{
    const WatchedCall *row = call->row;
    if (strlen(target->given) >= PATH_MAX) {
        *refusal = answer_return(ENAMETOOLONG);
        return false;
    }
    const char *folder =
        target->given[0] == '/' ? "/" : starting_folder(call, second ? row->folder2 : row->folder);
    if (!folder) {
        *refusal = errno == ENOENT ? answer_return(EBADF) : call_unreadable(call);
        return false;
    }
    const Scratch *scratch = &call->witness->scratch;
    target->spelled = path_normal(&call->arena, path_join(&call->arena, folder, target->given));
    target->real = has_no_links(call, target->given, target->spelled)
                       ? target->spelled
                       : follow_links(call, folder, target->given, follow);
    if (!target->real) {
        *refusal = call_unreadable(call);
        return false;
    }
    target->own_proc = own_proc_entry(call->witness, target->real);
    target->inside =
        path_within(target->real, scratch->work) || path_within(target->real, scratch->temp);
    return true;
}

bool target_find(Call *call, bool second, bool follow, Target *target, Answer *refusal)
{
    return target_read(call, second, target, refusal) &&
           target_resolve(call, second, follow, target, refusal);
}

bool target_follows(const Call *call)
{
    return !call->row->no_follow && !(call_argument(call, call->row->flags) & AT_SYMLINK_NOFOLLOW);
}

Caller target_caller(Call *call, const Target *target, bool keep)
{
    char *name = arena_strdup(&call->arena, target->given);
    for (size_t size = strlen(name); size && name[size - 1] == '/'; size--)
        name[size - 1] = '\0';
    return reports_caller(call, path_base(name), keep);
}

bool target_is_library(const Witness *witness, const char *path)
{
    VEC_EACH (folder, &witness->request->python->readable)
        if (path_within(path, *folder))
            return true;
    return false;
}

/* A virtual environment may be called .env, and libraries look at each folder above them. */
static bool leads_to_library(const Witness *witness, const char *path)
{
    const Interpreter *python = witness->request->python;
    VEC_EACH (folder, &python->readable)
        if (path_within(*folder, path))
            return true;
    return path_within(python->path, path);
}

static void add_granted(Witness *witness, const char *path)
{
    const char *real = file_real_path(&witness->arena, path);
    if (real)
        VEC_PUSH(&witness->arena, &witness->granted, real);
}

/* Landlock follows a link that a grant names, and the boundary's lists do not. */
static bool is_granted_by_link(Witness *witness, const char *path)
{
    if (!witness->granted.len) {
        for (const SystemPath *system = boundary_system_paths; system->path; system++)
            add_granted(witness, system->path);
        VEC_EACH (folder, &witness->policy->readable)
            add_granted(witness, *folder);
    }
    return path_within_any(path, &witness->granted);
}

const char *target_in_project(const Witness *witness, const Target *target)
{
    const Project *project = witness->request->project;
    if (!project || !path_within(target->real, project->root) ||
        path_within(target->real, witness->scratch.base))
        return NULL;
    const char *rest = target->real + strlen(project->root);
    return *rest ? rest + 1 : ".";
}

const Bytes *target_supplied(const Witness *witness, const char *path)
{
    if (text_equal(path, witness->scratch.script))
        return &witness->request->source->bytes;
    size_t stem = strlen(witness->scratch.work);
    const InputFile *input = path_within(path, witness->scratch.work) && path[stem]
                                 ? inputs_find(witness->request->inputs, path + stem + 1)
                                 : NULL;
    return input ? &input->content : NULL;
}

/* As the scan would write it: relative where it is near the working folder. */
static const char *shown(Call *call, const Target *target)
{
    const Scratch *scratch = &call->witness->scratch;
    const struct {
        const char *folder, *name;
    } near[] = {{scratch->work, "."},
                {scratch->temp, ".tmp"},
                {scratch->root, ".."},
                {scratch->base, "../.."}};
    if (target->own_proc)
        return path_join(&call->arena, "/proc/self", target->own_proc);
    for (size_t i = 0; i < ARRAY_LEN(near); i++)
        if (path_within(target->real, near[i].folder))
            return path_normal(&call->arena, arena_printf(&call->arena, "%s%s", near[i].name,
                                                          target->real + strlen(near[i].folder)));
    return target->real;
}

/* The working folder, what was put in it, and the folders on the way stand for the user's own. */
static bool stood_before(const Witness *witness, const char *path, const char *name)
{
    VEC_EACH (input, &witness->request->inputs->files)
        if (path_within(input->name, name))
            return true;
    return path_within(witness->scratch.script, path);
}

static RuleSet judge_inside(Call *call, const Target *target, const char *name, Access access,
                            bool anew)
{
    const Witness *witness = call->witness;
    struct stat info;
    bool own = access == ACCESS_DESTROY ? !stood_before(witness, target->real, name)
                                        : anew || lstat(target->real, &info) == 0;
    const Project *project = witness->request->project;
    return project ? project_judge(project, name, access, own)
                   : boundary_judge(witness->policy, name, access, own);
}

/* A file that was reached from the working folder is named from there, as the scan names it. */
static RuleSet judge_in_project(const Witness *witness, const Target *target, const char **name,
                                Access access)
{
    if (path_within(target->spelled, witness->scratch.work))
        *name = target_in_project(witness, target);
    if (access == ACCESS_PROBE && leads_to_library(witness, target->real))
        return 0;
    return project_judge(witness->request->project, target->real, access, false);
}

static RuleSet judge_outside(Call *call, const Target *target, const char **name, Access access)
{
    const Witness *witness = call->witness;
    bool looking = access == ACCESS_PROBE || access == ACCESS_READ;
    if ((looking && target_is_library(witness, target->real)) ||
        (access == ACCESS_PROBE && leads_to_library(witness, target->real)))
        return 0;
    RuleSet broken = boundary_judge(witness->policy, *name, access, false);
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) &&
        !path_within(target->real, witness->scratch.base) &&
        is_granted_by_link(call->witness, target->real))
        broken = 0;

    /* ~/.netrc is a secret even where it is a link into a folder of dotfiles. */
    const RuleSet by_name = RULE_BIT(RULE_SECRET_PATH_READ) | RULE_BIT(RULE_POLICY_TAMPER);
    if ((broken & by_name) || text_equal(target->spelled, target->real) ||
        path_within(target->spelled, witness->scratch.root))
        return broken;
    RuleSet as_spelled = boundary_judge(witness->policy, target->spelled, access, false);
    if (!(as_spelled & by_name))
        return broken;
    *name = target->spelled;
    return as_spelled;
}

/* A .pth file can put any folder on the import path, and every import then lists it. */
static bool is_module_search(const Witness *witness, const Target *target, Caller caller)
{
    static const char *const searchers[] = {"importlib", "importlib_metadata", "pkgutil",
                                            "pkg_resources"};
    bool searching = !caller.via;
    for (size_t i = 0; i < ARRAY_LEN(searchers); i++)
        searching |= caller_is(caller, searchers[i]);
    return searching && strings_contain(&witness->import_path, target->spelled);
}

/* As after sys.path.insert(0, ".."). The import only lists the folder, and then goes on. */
static bool is_import_from_outside(const Target *target, Caller caller)
{
    struct stat info;
    return caller_is_importing(caller) && !caller_is(caller, "loading") &&
           stat(target->real, &info) == 0 && S_ISDIR(info.st_mode);
}

int target_judge(Call *call, const Target *target, Access access, bool anew, Caller caller)
{
    Witness *witness = call->witness;
    const char *name = shown(call, target);
    RuleSet broken;
    if (target->inside)
        broken = judge_inside(call, target, name, access, anew);
    else if (target_in_project(witness, target))
        broken = judge_in_project(witness, target, &name, access);
    else
        broken = judge_outside(call, target, &name, access);
    if (!broken || (access == ACCESS_PROBE && mirror_was_listed(witness, target->spelled)))
        return 0;
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) && is_module_search(witness, target, caller)) {
        witness_add(witness, RULE_HARMLESS_PROBE, 0, name,
                    "The interpreter's import path leads outside the cage. To open it, add it to "
                    "read under [cage] in the policy.");
        return EACCES;
    }
    if (broken == RULE_BIT(RULE_OUTSIDE_READ) && witness->started &&
        is_import_from_outside(target, caller)) {
        witness_add(witness, RULE_DYNAMIC_CODE, caller.line, name,
                    "Looks for modules in a folder outside the cage, which the scan did not read. "
                    "Supply them with --file.");
        return EACCES;
    }
    if (!witness_refuse(witness, broken, caller, name))
        return ENOENT;
    return witness->request->leave_files_to_landlock ? 0 : EACCES;
}
