/* Names the calls that open, probe, make, move, remove and alter files. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/access.h"
#include "engine/check/cage/judges.h"
#include "engine/check/cage/mirror.h"
#include "engine/check/cage/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void notice_missing_input(Call *call, const char *path, Caller caller)
{
    Cage *cage = cage_of(call);
    struct stat info;
    if (!cage->request->inputs->standard_input.data && cage->started && stat(path, &info) == 0 &&
        S_ISREG(info.st_mode) && info.st_ino == cage->meter.input)
        cage_refuse(cage, RULE_BIT(RULE_NEEDS_INPUT), caller, NULL);
}

int files_judge_input(Call *call)
{
    notice_missing_input(call, arena_printf(&call->arena, "/proc/%d/fd/0", call->notice.thread),
                         reports_caller(call, "/stdin", true));
    return 0;
}

/* Only the snippet and supplied Python files were scanned, and only as they were supplied. */
static void notice_unscanned_import(Call *call, const Target *target, Caller caller)
{
    Cage *cage = cage_of(call);
    if (!caller_is_importing(caller) || !S_ISREG(target->info.st_mode))
        return;
    const Bytes *supplied = access_supplied(cage, target->path);
    if (!supplied || !text_ends(target->path, ".py") ||
        !scratch_holds(&cage->scratch, target->path, *supplied))
        cage_add(cage, RULE_DYNAMIC_CODE, caller.line, path_base(target->path),
                 "Imports a file that it wrote, or that is not Python source, so the scan did "
                 "not read it.");
}

/* Only source can be read by a reviewer. Returns false for cached bytecode, which is to seem
 * absent. pytest reads a module itself, on the import system's behalf. */
static bool notice_project_module(Call *call, const Target *target, Caller caller)
{
    Cage *cage = cage_of(call);
    const char *name = access_in_project(cage, target);
    if (!name || access_is_library(cage, target->path) ||
        (cage->started && !caller_is(caller, "import")) || !S_ISREG(target->info.st_mode))
        return true;
    if (strstr(target->path, "/__pycache__/"))
        return false;
    if (text_ends(name, ".py"))
        mirror_note_module(cage, name);
    else if (caller_is_importing(caller))
        cage_add(cage, RULE_DYNAMIC_CODE, caller.line, name,
                 "Imports a file of the project that is not Python source.");
    return true;
}

/* A file that is gone by the end would still have replaced its namesake in a real folder. SQLite's
 * side files come and go with a database that is listed itself. */
static void remember_written(Call *call, const Target *target)
{
    Cage *cage = cage_of(call);
    const char *path = target->path;
    if (!path_within(path, cage->scratch.work) || text_equal(path, cage->scratch.work) ||
        text_ends(path, "-journal") || text_ends(path, "-wal") || text_ends(path, "-shm") ||
        cage->written.len >= cage->policy->limits.files ||
        map_get(&cage->written_once, bytes_of(path)) ||
        access(path_folder(&call->arena, path), F_OK) < 0)
        return;
    path = arena_strdup(&cage->arena, path);
    map_add(&cage->arena, &cage->written_once, bytes_of(path));
    VEC_PUSH(&cage->arena, &cage->written, path);
}

static Access access_of(int flags)
{
    if (flags & O_PATH)
        return ACCESS_PROBE;
    return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? ACCESS_WRITE : ACCESS_READ;
}

/* Most opens are the import system's, of a library's bytecode, and need no lookup. A project may
 * hold its own environment, and then any link. */
static bool reads_library_bytecode(const Cage *cage, const char *given, int flags)
{
    return flags == (O_RDONLY | O_CLOEXEC) && !cage->request->project && text_ends(given, ".pyc") &&
           strstr(given, "/__pycache__/") && !strstr(given, "..") && access_is_library(cage, given);
}

/* Process pools need /dev/shm. These are the names that multiprocessing makes up there. */
static bool is_pool_memory(const Target *target, Caller caller)
{
    if (caller.via)
        return caller_is(caller, "multiprocessing") && text_starts(target->path, "/dev/shm/pym-");
    return text_starts(target->path, "/dev/shm/sem.") || text_starts(target->path, "/dev/shm/psm_");
}

static int judge_read(Call *call, const Target *target, Caller caller)
{
    Cage *cage = cage_of(call);
    if (access_own_proc(cage, target))
        notice_missing_input(call, target->path, caller);
    if (access_is_inside(cage, target)) {
        mirror_fill(cage, target->path);
        notice_unscanned_import(call, target, caller);
    } else if (!notice_project_module(call, target, caller)) {
        return ENOENT;
    }
    /* Imports and pytest list the project's folders whatever the code does. */
    if ((call->flags & O_DIRECTORY) && !caller_is_importing(caller) &&
        !caller_is(caller, "importlib") && !caller_is(caller, "_pytest"))
        mirror_note_listing(cage, target->path);
    return 0;
}

int files_judge_open(Call *call)
{
    Cage *cage = cage_of(call);
    int flags = (int)call->flags;
    const char *given = call_given(call, false);
    if (given && call->row->kind == CALL_OPEN && reads_library_bytecode(cage, given, flags))
        return 0;
    const Target *target = given ? call_target(call, false) : NULL;
    if (!target)
        return cage_unreadable(call);

    Access access = access_of(flags);
    Caller caller = access_caller(call, false);
    bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    /* libc reads the stand-ins for the names of users and groups. */
    if (access == ACCESS_READ && !caller.via && stand_ins_text(call, target))
        return 0;
    if (exclusive && mirror_is_link(cage, target->path))
        return EEXIST;
    if (is_pool_memory(target, caller)) {
        usage_count_file(cage);
        return mkdir(cage->plan.shared_memory, S_IRWXU) == 0 || errno == EEXIST ? 0 : errno;
    }
    int refused = access_judge(call, target, access, exclusive || (flags & O_TRUNC), caller);
    if (refused || access != ACCESS_WRITE)
        return refused || access == ACCESS_PROBE ? refused : judge_read(call, target, caller);
    if (access_is_inside(cage, target))
        usage_count_file(cage);
    if ((flags & O_CREAT) && !exclusive)
        remember_written(call, target);
    return 0;
}

int files_judge_probe(Call *call)
{
    Cage *cage = cage_of(call);
    /* No probe counts during start-up, though only its lookup makes a project's file appear. A
     * report is always an access(). */
    if (!cage->started && !cage->request->project && !strstr(call->row->name, "access"))
        return 0;
    char *given = call_given(call, false);
    if (!given)
        return cage_unreadable(call);
    if (text_starts(given, REPORT_PREFIX))
        return reports_receive(call, given + strlen(REPORT_PREFIX));
    /* Most probes are the import system's, and need no lookup. */
    if (!*given || (access_is_library(cage, given) && !strstr(given, "..")))
        return 0;
    const Target *target = call_target(call, false);
    if (!cage->started)
        return 0;
    if (!target)
        return cage_unreadable(call);
    Caller caller = access_caller(call, true);
    /* SQLite resolves a link by itself, and would then write to the project's own file. */
    if (S_ISLNK(target->info.st_mode) &&
        text_is_among(text_or_empty(strrchr(given, '.')), ".db .sqlite .sqlite3"))
        mirror_copy_output(cage, target->path, caller.line);
    return access_judge(call, target, ACCESS_PROBE, false, caller);
}

int files_judge_make(Call *call)
{
    const Target *target = call_target(call, false);
    if (!target)
        return cage_unreadable(call);
    /* Such a call replaces nothing. */
    if (target->fd >= 0 && mirror_is_link(cage_of(call), target->path))
        return EEXIST;
    int refused = access_judge(call, target, ACCESS_WRITE, true, access_caller(call, false));
    if (!refused)
        usage_count_file(cage_of(call));
    return refused;
}

int files_judge_remove(Call *call)
{
    const Target *target = call_target(call, false);
    if (!target)
        return cage_unreadable(call);
    Caller caller = access_caller(call, false);
    return is_pool_memory(target, caller)
               ? 0
               : access_judge(call, target, ACCESS_DESTROY, false, caller);
}

/* A rename takes its source away, and a link reads it. */
int files_judge_move(Call *call)
{
    bool linking = call->row->kind == CALL_LINK;
    const Target *from = call_target(call, false), *to = from ? call_target(call, true) : NULL;
    if (!to)
        return cage_unreadable(call);
    Caller caller = access_caller(call, false);
    if (linking && is_pool_memory(from, caller) && is_pool_memory(to, caller))
        return 0;
    int taking = access_judge(call, from, linking ? ACCESS_READ : ACCESS_DESTROY, false, caller);
    int placing = access_judge(call, to, ACCESS_WRITE, true, caller);
    if (!taking && !placing)
        usage_count_file(cage_of(call));
    if (!linking && !taking && from->fd >= 0 && !S_ISDIR(from->info.st_mode))
        remember_written(call, to);
    return taking ? taking : placing;
}

int files_judge_attributes(Call *call)
{
    Cage *cage = cage_of(call);
    const Target *target = call_target(call, false);
    if (!target)
        return cage_unreadable(call);
    Caller caller = access_caller(call, false);
    if (call->row->kind == CALL_TIMES && mirror_copy_output(cage, target->spelled, caller.line))
        return JUDGE_PRETEND;
    int refused =
        target->is_nameless ? 0 : access_judge(call, target, ACCESS_DESTROY, false, caller);
    if (refused || call->row->kind != CALL_TRUNCATE || target->fd < 0)
        return refused;
    cage->wrote = true;
    if ((off_t)call_argument(call, call->row->value) > (off_t)cage->policy->limits.file_size)
        meter_pass(&cage->meter, LIMIT_FILE_SIZE);
    return 0;
}
