/* Calls that open, probe, make, move and remove files. Those that continue meet Landlock. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/cage/meter.h"
#include "engine/cage/mirror.h"
#include "engine/cage/pool.h"
#include "engine/cage/target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Answer refuse_or_continue(int refusal)
{
    return refusal ? answer_return(refusal) : answer_continue();
}

static void notice_missing_input(Call *call, const char *path, Caller caller)
{
    Witness *witness = call->witness;
    struct stat info;
    if (!witness->request->inputs->standard_input.data && witness->started &&
        stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_ino == witness->input)
        witness_refuse(witness, RULE_BIT(RULE_NEEDS_INPUT), caller, NULL);
}

Answer files_read_stdin(Call *call)
{
    notice_missing_input(call, arena_printf(&call->arena, "/proc/%d/fd/0", call->notice.thread),
                         reports_caller(call, "/stdin", true));
    return answer_continue();
}

/* Only the snippet and supplied Python files were scanned, and only as they were supplied. */
static void notice_unscanned_import(Call *call, const Target *target, Caller caller)
{
    Witness *witness = call->witness;
    struct stat info;
    if (!caller_is_importing(caller) || stat(target->real, &info) < 0 || !S_ISREG(info.st_mode))
        return;
    const Bytes *supplied = target_supplied(witness, target->real);
    if (!supplied || !text_ends(target->real, ".py") ||
        !scratch_holds(&witness->scratch, target->real, *supplied))
        witness_add(witness, RULE_DYNAMIC_CODE, caller.line, path_base(target->real),
                    "Imports a file that it wrote, or that is not Python source, so the scan did "
                    "not read it.");
}

/* Only source can be read by a reviewer. Returns false for cached bytecode, which is to seem
 * absent. pytest reads a module itself, on the import system's behalf. */
static bool notice_project_module(Call *call, const Target *target, Caller caller)
{
    Witness *witness = call->witness;
    const char *name = target_in_project(witness, target);
    struct stat info;
    if (!name || target_is_library(witness, target->real) ||
        (witness->started && !caller_is(caller, "import")) || stat(target->real, &info) < 0 ||
        !S_ISREG(info.st_mode))
        return true;
    if (strstr(target->real, "/__pycache__/"))
        return false;
    if (text_ends(name, ".py"))
        mirror_note_module(witness, name);
    else if (caller_is_importing(caller))
        witness_add(witness, RULE_DYNAMIC_CODE, caller.line, name,
                    "Imports a file of the project that is not Python source.");
    return true;
}

/* A file that is gone by the end would still have replaced its namesake in a real folder. SQLite's
 * side files come and go with a database that is listed itself. */
static void remember_written(Call *call, const Target *target)
{
    Witness *witness = call->witness;
    const char *path = target->real;
    if (!path_within(path, witness->scratch.work) || text_equal(path, witness->scratch.work) ||
        text_ends(path, "-journal") || text_ends(path, "-wal") || text_ends(path, "-shm") ||
        witness->written.len >= witness->policy->limits.files ||
        map_get(&witness->written_once, bytes_of(path)) ||
        access(path_folder(&call->arena, path), F_OK) < 0)
        return;
    path = arena_strdup(&witness->arena, path);
    *map_put(&witness->arena, &witness->written_once, bytes_of(path)) = witness;
    VEC_PUSH(&witness->arena, &witness->written, path);
}

/* These list the project's folders whatever the code does. */
static bool is_housekeeping(Caller caller)
{
    return caller_is_importing(caller) || caller_is(caller, "importlib") ||
           caller_is(caller, "_pytest");
}

static bool read_open_flags(Call *call, int *flags)
{
    uint64_t value = call_argument(call, call->row->flags);
    if (call->row->kind == CALL_CREAT)
        value = O_WRONLY | O_CREAT | O_TRUNC;
    if (call->row->kind == CALL_OPENAT2 &&
        !memory_read(call->notice.thread, call_argument(call, call->row->value), &value,
                     sizeof value))
        return false;
    *flags = (int)value;
    return true;
}

static Access access_of(int flags)
{
    if (flags & O_PATH)
        return ACCESS_PROBE;
    return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? ACCESS_WRITE : ACCESS_READ;
}

/* Landlock asks no right to write for these, and before ABI 3 would let them truncate. */
static bool slips_past_landlock(int flags)
{
    return (flags & O_ACCMODE) == O_ACCMODE ||
           ((flags & O_ACCMODE) == O_RDONLY && (flags & O_TRUNC));
}

/* Most opens are the import system's, of a library's bytecode, and need no lookup. A project may
 * hold its own environment, and then any link. */
static bool reads_library_bytecode(const Witness *witness, const char *given, int flags)
{
    return flags == (O_RDONLY | O_CLOEXEC) && !witness->request->project &&
           text_ends(given, ".pyc") && strstr(given, "/__pycache__/") && !strstr(given, "..") &&
           target_is_library(witness, given);
}

Answer files_open(Call *call)
{
    int flags;
    if (!read_open_flags(call, &flags))
        return call_unreadable(call);
    Target target;
    Answer refusal;
    bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    if (!target_read(call, false, &target, &refusal))
        return refusal;
    if (call->row->kind == CALL_OPEN && reads_library_bytecode(call->witness, target.given, flags))
        return answer_continue();
    if (!target_resolve(call, false, !(flags & O_NOFOLLOW) && !exclusive, &target, &refusal))
        return refusal;
    if (!*target.given)
        return answer_return(ENOENT);
    Access access = access_of(flags);
    Caller caller = target_caller(call, &target, false);
    if (pool_is_memory(target.real, caller))
        return pool_open(call->witness, target.real, exclusive);

    int refused = target_judge(call, &target, access, exclusive || (flags & O_TRUNC), caller);
    if (refused)
        return answer_return(refused);
    if (call->row->kind == CALL_OPENAT2) /* its flags are in memory, and can change */
        return answer_return(ENOSYS);
    if (slips_past_landlock(flags))
        return answer_return(EACCES);

    /* A grant for /proc would open every process's entries, so the witness fetches these. */
    if (access == ACCESS_READ && target.own_proc && boundary_is_own_proc_entry(target.own_proc))
        return answer_descriptor(open(target.real, O_RDONLY | O_CLOEXEC | O_NOFOLLOW),
                                 flags & O_CLOEXEC);
    if (access == ACCESS_READ && target.own_proc)
        notice_missing_input(call, target.real, caller);
    if (access == ACCESS_READ && target.inside) {
        mirror_fill(call->witness, target.real);
        notice_unscanned_import(call, &target, caller);
    } else if (access == ACCESS_READ && !notice_project_module(call, &target, caller)) {
        return answer_return(ENOENT);
    }
    if ((flags & O_DIRECTORY) && !is_housekeeping(caller))
        mirror_note_listing(call->witness, target.real);
    if (access == ACCESS_WRITE && target.inside)
        meter_count_file(call->witness);
    if ((flags & O_CREAT) && !exclusive)
        remember_written(call, &target);
    return answer_continue();
}

Answer files_probe(Call *call)
{
    Target target;
    Answer refusal;
    /* No probe counts during start-up, and a report is always an access(). */
    if (!call->witness->started && !strstr(call->row->name, "access"))
        return answer_continue();
    if (!target_read(call, false, &target, &refusal))
        return refusal;
    if (text_starts(target.given, REPORT_PREFIX))
        return reports_receive(call, target.given + strlen(REPORT_PREFIX));
    /* Most probes are the import system's, and need no lookup. */
    if (!call->witness->started || !*target.given ||
        (target_is_library(call->witness, target.given) && !strstr(target.given, "..")))
        return answer_continue();
    if (!target_resolve(call, false, target_follows(call), &target, &refusal))
        return refusal;
    return refuse_or_continue(
        target_judge(call, &target, ACCESS_PROBE, false, target_caller(call, &target, true)));
}

Answer files_make(Call *call)
{
    Target target;
    Answer refusal;
    if (!target_find(call, false, false, &target, &refusal))
        return refusal;
    int refused =
        target_judge(call, &target, ACCESS_WRITE, true, target_caller(call, &target, false));
    if (!refused)
        meter_count_file(call->witness);
    return refuse_or_continue(refused);
}

Answer files_remove(Call *call)
{
    Target target;
    Answer refusal;
    if (!target_find(call, false, false, &target, &refusal))
        return refusal;
    if (!*target.given)
        return answer_return(ENOENT);
    Caller caller = target_caller(call, &target, false);
    if (pool_is_memory(target.real, caller))
        return pool_remove(call->witness, target.real);
    return refuse_or_continue(target_judge(call, &target, ACCESS_DESTROY, false, caller));
}

/* A rename takes its source away, and a link reads it. */
Answer files_move(Call *call)
{
    bool linking = call->row->kind == CALL_LINK;
    Target from, to;
    Answer refusal;
    if (!target_find(call, false, call_argument(call, call->row->flags) & AT_SYMLINK_FOLLOW, &from,
                     &refusal) ||
        !target_find(call, true, false, &to, &refusal))
        return refusal;
    Caller caller = target_caller(call, &from, false);
    if (linking && pool_is_memory(from.real, caller) && pool_is_memory(to.real, caller))
        return answer_return(0);
    int taking = target_judge(call, &from, linking ? ACCESS_READ : ACCESS_DESTROY, false, caller);
    int placing = target_judge(call, &to, ACCESS_WRITE, true, caller);
    if (!taking && !placing)
        meter_count_file(call->witness);
    struct stat info;
    if (!linking && !taking && lstat(from.real, &info) == 0 && !S_ISDIR(info.st_mode))
        remember_written(call, &to);
    return refuse_or_continue(taking ? taking : placing);
}
