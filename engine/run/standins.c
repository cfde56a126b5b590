/* What an enclosure needs of /proc, /dev/pts and /dev/shm. Each also holds what belongs to the
 * user's other programs, so Landlock keeps all three closed, and the witness opens the command's
 * own part for it. It also stands in for the one setting of libc's that must differ. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/run/family.h"
#include "engine/run/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_TERMINALS = 256, HARMLESS_FLAGS = O_ACCMODE | O_NONBLOCK | O_APPEND };

static Answer reopen(Attempt *attempt, int handle, uint64_t flags)
{
    const char *path = fd_path(&attempt->arena, handle);
    return answer_descriptor(open(path, (int)(flags & HARMLESS_FLAGS) | O_NOCTTY | O_CLOEXEC),
                             flags & O_CLOEXEC);
}

/* A link such as /etc/mtab leads through /proc/self, which the witness takes for itself. */
static Answer open_process(Attempt *attempt, const Place *place, uint64_t flags)
{
    char *entry = NULL;
    pid_t process = (pid_t)strtol(place->path + strlen("/proc/"), &entry, 10);
    bool is_shared = text_starts(entry, "/mount") || text_starts(entry, "/net/");
    if (!S_ISREG(place->info.st_mode) ||
        ((flags & O_ACCMODE) != O_RDONLY && !text_ends(entry, "/comm")))
        return answer_continue();
    if (process == getpid() ? is_shared : family_holds(process))
        return reopen(attempt, place->fd, flags);
    if (text_ends(entry, "/environ") || text_ends(entry, "/mem"))
        refusals_add(attempt->watch, RULE_SECRET_PATH_READ, "read", place->path, NULL);
    return answer_continue();
}

/* A terminal's number is given out again, but a handle on one that has ended opens nothing. */
static Answer make_terminal(Attempt *attempt, uint64_t flags)
{
    Watch *watch = attempt->watch;
    size_t live = 0;
    VEC_EACH (handle, &watch->terminals) {
        struct stat info;
        if (fstat(*handle, &info) == 0 && info.st_nlink)
            watch->terminals.items[live++] = *handle;
        else
            close(*handle);
    }
    watch->terminals.len = live;
    if (live == MOST_TERMINALS)
        return answer_return(ENOSPC);
    int master = open("/dev/ptmx", (int)(flags & HARMLESS_FLAGS) | O_NOCTTY | O_CLOEXEC);
    unsigned number;
    if (master >= 0 && ioctl(master, TIOCGPTN, &number) == 0)
        VEC_PUSH(watch->arena, &watch->terminals,
                 open(arena_printf(&attempt->arena, "/dev/pts/%u", number), O_PATH | O_CLOEXEC));
    return answer_descriptor(master, flags & O_CLOEXEC);
}

static int find_terminal(const Watch *watch, const Place *place)
{
    struct stat info;
    VEC_EACH (handle, &watch->terminals)
        if (fstat(*handle, &info) == 0 && info.st_nlink && info.st_dev == place->info.st_dev &&
            info.st_ino == place->info.st_ino)
            return *handle;
    return -1;
}

/* Nothing but plain files is ever made there, so no name leads elsewhere. */
static const char *shared_memory(Attempt *attempt, const Place *place)
{
    const Enclosure *enclosure = attempt->watch->enclosure;
    return enclosure && text_equal(place->folder, "/dev/shm")
               ? path_join(&attempt->arena, enclosure->shared_memory, path_base(place->path))
               : NULL;
}

/* libc learns that IPv6 is unusable by connecting UDP sockets, none of which works here. It would
 * then list IPv6 first, and many servers try only the first address. */
static Answer open_address_order(uint64_t flags)
{
    int fd = memfd_create("gai.conf", MFD_CLOEXEC);
    if (fd >= 0 && !(fd_write_all(fd, bytes_of("precedence ::ffff:0:0/96 100\n")) &&
                     lseek(fd, 0, SEEK_SET) == 0))
        fd_close(&fd);
    return answer_descriptor(fd, flags & O_CLOEXEC);
}

bool standins_open(Attempt *attempt, const Place *place, uint64_t flags, Answer *answer)
{
    if (!attempt->watch->enclosure)
        return false;
    const char *shared = shared_memory(attempt, place);
    int terminal = place->fd >= 0 ? find_terminal(attempt->watch, place) : -1;
    int making = (int)flags & (HARMLESS_FLAGS | O_CREAT | O_EXCL | O_TRUNC);
    if (shared)
        *answer = answer_descriptor(open(shared, making | O_CLOEXEC, 0600), flags & O_CLOEXEC);
    else if (place->fd >= 0 && place_is_about_a_process(place->path))
        *answer = open_process(attempt, place, flags);
    else if (text_equal(place->path, "/dev/ptmx") || text_equal(place->path, "/dev/pts/ptmx"))
        *answer = make_terminal(attempt, flags);
    else if (text_equal(place->path, "/etc/gai.conf") && (flags & O_ACCMODE) == O_RDONLY)
        *answer = open_address_order(flags);
    else if (terminal >= 0)
        *answer = reopen(attempt, terminal, flags);
    else
        return false;
    return true;
}

bool standins_remove(Attempt *attempt, const Place *place, Answer *answer)
{
    const char *shared = shared_memory(attempt, place);
    if (shared)
        *answer = answer_return(unlink(shared) == 0 ? 0 : errno);
    return shared;
}

/* This is how libc publishes a semaphore. */
bool standins_link(Attempt *attempt, const Place *from, const Place *to, Answer *answer)
{
    const char *old = shared_memory(attempt, from), *new = shared_memory(attempt, to);
    if (old && new)
        *answer = answer_return(link(old, new) == 0 ? 0 : errno);
    return old && new;
}
