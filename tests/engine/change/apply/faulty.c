/* Runs a command, and spoils the Nth of its system calls that write to a file system.
 * Usage: faulty MODE N COMMAND...
 *
 *     kill   it is killed before that call         fail   that call fails with ENOSPC
 *     term   it gets SIGTERM before that call      dead   that one and all after it fail with EIO
 *     stop   it stops there, and goes on once a byte comes on standard input
 *
 * It prints each such call on standard error as "@NAME", or "+NAME" if it does not count, and exits
 * as the command does. No power is cut, so syncs only seem to be done. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BROKEN = 125, KILLED = 128 };

static const char *const writing[] = {
    "pwrite64", "fsync",     "fdatasync", "syncfs",          "rename",     "renameat", "renameat2",
    "linkat",   "unlink",    "unlinkat",  "mkdir",           "mkdirat",    "rmdir",    "symlinkat",
    "mknodat",  "chmod",     "fchmod",    "fchmodat",        "fchownat",   "sendfile", "ftruncate",
    "setxattr", "fsetxattr", "utimensat", "copy_file_range", "removexattr"};

static pid_t child;
static int listener;

/* The filter holds only for this thread, and for what it starts. */
static void *start(void *command)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    for (size_t at = 0; at < sizeof writing / sizeof *writing; at++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, seccomp_syscall_resolve_name(writing[at]), 0);
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(write), 1, SCMP_A0(SCMP_CMP_GT, 2));
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(openat), 1,
                     SCMP_A2(SCMP_CMP_MASKED_EQ, O_EXCL, O_EXCL));
    if (seccomp_load(filter) ||
        posix_spawn(&child, *(char **)command, NULL, NULL, command, environ))
        errx(BROKEN, "cannot start %s", *(char **)command);
    listener = seccomp_notify_fd(filter);
    seccomp_release(filter);
    return NULL;
}

/* Pages that SQLite writes in a row count as one call, and so do files synced in a row. */
static void serve(const char *mode, long *calls_left)
{
    static int last;
    struct seccomp_notif call = {0};
    if (seccomp_notify_receive(listener, &call))
        return;
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call.data.nr);
    bool counts = call.data.nr != last || (last != SYS_pwrite64 && last != SYS_fsync);
    long left = counts ? --*calls_left : *calls_left > 0 ? 1 : -1;
    last = call.data.nr;
    fprintf(stderr, "%c%s\n", counts ? '@' : '+', name);
    struct seccomp_notif_resp answer = {call.id};
    if (!left && !strcmp(mode, "stop"))
        (void)getchar();
    if (!left && !strcmp(mode, "term"))
        kill(child, SIGTERM);
    if (!left && !strcmp(mode, "kill"))
        kill(child, SIGKILL);
    else if (!left && !strcmp(mode, "fail"))
        answer.error = -ENOSPC;
    else if (left <= 0 && !strcmp(mode, "dead"))
        answer.error = -EIO;
    else if (!strstr(name, "sync"))
        answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    (void)seccomp_notify_respond(listener, &answer);
    free(name);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc < 4 || pthread_create(&thread, NULL, start, argv + 3) || pthread_join(thread, NULL))
        errx(BROKEN, "usage: faulty MODE N COMMAND...");
    struct pollfd events[] = {{(int)syscall(SYS_pidfd_open, child, 0), POLLIN}, {listener, POLLIN}};
    for (long left = strtol(argv[2], NULL, 10); poll(events, 2, -1) > 0 && !events[0].revents;)
        if (events[1].revents & POLLIN)
            serve(argv[1], &left);
    int status;
    if (waitpid(child, &status, 0) < 0)
        err(BROKEN, "wait");
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}
