/* What a program needs of /proc, /dev/pts and /dev/shm. Each also holds what belongs to the user's
 * other programs, so Landlock keeps all three closed, and the witness opens the program's own part
 * for it. It also gives the plan's texts in the place of their files. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_TERMINALS = 256, HARMLESS_FLAGS = O_ACCMODE | O_NONBLOCK | O_APPEND };

static Answer give(const Call *call, int fd)
{
    return answer_descriptor(fd, call->flags & O_CLOEXEC);
}

static bool is_own_entry(const Call *call, const Target *target)
{
    pid_t process;
    const char *entry = target_proc_entry(target->path, &process);
    mode_t type = target->info.st_mode;
    return entry && !target->is_nameless && (S_ISREG(type) || S_ISDIR(type)) &&
           ((call->flags & O_ACCMODE) == O_RDONLY || text_equal(path_base(entry), "comm")) &&
           sandbox_holds(call->sandbox, process);
}

/* A terminal's number is given out again, but a handle on one that has ended opens nothing. */
static Answer make_terminal(Call *call)
{
    Sandbox *sandbox = call->sandbox;
    size_t live = 0;
    VEC_EACH (handle, &sandbox->terminals) {
        struct stat info;
        if (fstat(*handle, &info) == 0 && info.st_nlink)
            sandbox->terminals.items[live++] = *handle;
        else
            close(*handle);
    }
    sandbox->terminals.len = live;
    if (live == MOST_TERMINALS)
        return answer_return(ENOSPC);
    int master = open("/dev/ptmx", (int)(call->flags & HARMLESS_FLAGS) | O_NOCTTY | O_CLOEXEC);
    unsigned number;
    if (master >= 0 && ioctl(master, TIOCGPTN, &number) == 0)
        VEC_PUSH(&sandbox->arena, &sandbox->terminals,
                 open(arena_printf(&call->arena, "/dev/pts/%u", number), O_PATH | O_CLOEXEC));
    return give(call, master);
}

static bool is_own_terminal(const Sandbox *sandbox, const Target *target)
{
    struct stat info;
    VEC_EACH (handle, &sandbox->terminals)
        if (fstat(*handle, &info) == 0 && info.st_nlink && info.st_dev == target->info.st_dev &&
            info.st_ino == target->info.st_ino)
            return true;
    return false;
}

static bool makes_terminal(const Plan *plan, const Target *target)
{
    return plan->own_terminals &&
           (text_equal(target->path, "/dev/ptmx") || text_equal(target->path, "/dev/pts/ptmx"));
}

bool stand_ins_has_terminal(const Call *call, const Target *target)
{
    return makes_terminal(call->plan, target) || is_own_terminal(call->sandbox, target);
}

/* Nothing but plain files is ever made there, so no name leads elsewhere. */
const char *stand_ins_shared_memory(Call *call, const Target *target)
{
    const char *folder = call->plan->shared_memory;
    return folder && target && text_equal(path_folder(&call->arena, target->path), "/dev/shm")
               ? path_join(&call->arena, folder, path_base(target->path))
               : NULL;
}

const StandIn *stand_ins_text(const Call *call, const Target *target)
{
    VEC_EACH (stand_in, &call->plan->stand_ins)
        if (target && !(call->flags & (O_ACCMODE | O_TRUNC)) &&
            (text_equal(target->spelled, stand_in->path) ||
             text_equal(target->path, stand_in->path)))
            return stand_in;
    return NULL;
}

Answer stand_ins_open(Call *call, const Target *target)
{
    const Plan *plan = call->plan;
    const char *shared = stand_ins_shared_memory(call, target);
    int making = (int)call->flags & (HARMLESS_FLAGS | O_CREAT | O_EXCL | O_TRUNC);
    if (shared)
        return give(call, open(shared, making | O_NOFOLLOW | O_CLOEXEC, 0600));
    /* A file with no name needs no later call aimed. */
    if (plan->own_tmp && !(~call->flags & O_TMPFILE) && text_equal(target->path, "/tmp"))
        return give(call, open(plan->own_tmp, making | O_TMPFILE | O_CLOEXEC, 0600));
    const StandIn *stand_in = stand_ins_text(call, target);
    if (stand_in)
        return give(call, fd_in_memory(bytes_of(stand_in->text)));
    if (makes_terminal(plan, target))
        return make_terminal(call);
    if (target->fd >= 0 && ((plan->own_processes && is_own_entry(call, target)) ||
                            is_own_terminal(call->sandbox, target)))
        return give(call, files_reopen(target->fd, call->flags & HARMLESS_FLAGS));
    return answer_continue();
}
