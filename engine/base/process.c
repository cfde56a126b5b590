#include "engine/base/process.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program gets default signal handling, whatever a front end has blocked or ignored. */
static int spawn(const char *const *argv, int output, int complaints, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    }
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool process_run(const char *const *argv, Buf *output, size_t limit, int *status, Error *error)
{
    AUTO_BUF Buf unheard = {0};
    return process_ask(argv, output, limit, &unheard, status, error);
}

bool process_ask(const char *const *argv, Buf *output, size_t limit, Buf *said, int *status,
                 Error *error)
{
    enum { MOST_SAID = 4096 };
    int ends[2] = {-1, -1};
    pid_t pid = 0;
    /* A file, which unlike a second pipe cannot fill up while the first is being read. */
    AUTO_CLOSE int complaints = memfd_create("stderr", MFD_CLOEXEC);
    bool ready = complaints >= 0 && (!output || pipe2(ends, O_CLOEXEC) == 0);
    errno = ready ? spawn(argv, ends[1], complaints, &pid) : errno;
    fd_close(&ends[1]);
    if (errno) {
        fd_close(&ends[0]);
        return error_set(error, "cannot start %s: %m", argv[0]);
    }
    bool whole = !output || fd_read_all(ends[0], limit, output) ||
                 error_set(error, "cannot read the output of %s: %m", argv[0]);
    if (!whole)
        kill(pid, SIGKILL);
    fd_close(&ends[0]);
    if (TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) < 0)
        return error_set(error, "cannot wait for %s: %m", argv[0]);
    ssize_t size = pread(complaints, buf_reserve(said, MOST_SAID), MOST_SAID, 0);
    buf_resize(said, said->size + (size > 0 ? (size_t)size : 0));
    return whole;
}

const char *process_sibling(Arena *arena, const char *name)
{
    const char *self = file_read_link(arena, AT_FDCWD, "/proc/self/exe");
    return self ? path_join(arena, path_folder(arena, self), name) : NULL;
}
