#include "engine/sandbox/command_calls.h"

#include <asm/ioctls.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

// clang-format off
#define HAS(index, bits) {{TEST_BITS_SET, index, bits}}
#define PART(index, mask, value) {{TEST_PART_IS, index, value, mask}}
#define WRITING(names, index) \
    {{names, HAS(index, O_WRONLY)}}, {{names, HAS(index, O_RDWR)}}, {{names, HAS(index, O_CREAT)}}
/* Before ABI 3, Landlock lets an open that does not ask to write truncate the file. */
#define TRUNCATING(names, index) \
    {{names, PART(index, O_ACCMODE | O_TRUNC, O_TRUNC), .error = EACCES}}, \
    {{names, PART(index, O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC), .error = EACCES}}
#define ENCLOSED(...) {{__VA_ARGS__}, COMMAND_ENCLOSED}
#define REHEARSED(...) {{__VA_ARGS__}, COMMAND_REHEARSED}
#define UNSCOPED(...) {{__VA_ARGS__}, COMMAND_UNSCOPED}
#define WORD(index, value) PART(index, UINT32_MAX, value) /* the kernel ignores the upper half */
#define IOCTL(request) {{"ioctl", PART(1, IOCTL_NAME_MASK, request), .error = EPERM}}

const CommandRule command_calls[] = {
    /* Landlock is the wall for these. The witness only names what it refuses. */
    WRITING("open", 1), WRITING("openat", 2),
    {{"open openat"}, COMMAND_HIDES_SECRETS},
    /* As opendir does, which may be meant for its own /tmp. O_DIRECTORY differs by architecture. */
    {{"openat", HAS(2, O_NONBLOCK)}},
    {{"creat mkdir mkdirat mknod mknodat symlink symlinkat link linkat bind"}},
    {{"unlink unlinkat rmdir rename renameat renameat2"}},
    TRUNCATING("open", 1), TRUNCATING("openat", 2),
    {{"openat2", .error = ENOSYS}},

    /* Landlock does not govern these. The witness carries them out where they are allowed. */
    {{"truncate chmod fchmod fchmodat chown lchown fchown fchownat", .error = EACCES}},
    {{"setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", .error = EACCES}},
    {{"utime utimes futimesat", .error = EACCES}},
    {{"utimensat"}, .not_for = COMMAND_UNWITNESSED},
    /* With no witness, this leaves what touch does: to set an open file's times to now. */
    {{"utimensat", {{TEST_DIFFERS, 1, 0}}, .error = EACCES}, COMMAND_UNWITNESSED},
    {{"utimensat", {{TEST_EQUAL, 1, 0}, {TEST_DIFFERS, 2, 0}}, .error = EACCES}, COMMAND_UNWITNESSED},

    /* Typing into a terminal. */
    IOCTL(TIOCSTI), IOCTL(TIOCLINUX),
    /* Changing a file that is open only for reading: its flags, project, generation, encryption and
     * verity; and making, removing or freezing a btrfs subvolume. */
    IOCTL(0x6602), IOCTL(0x5820), IOCTL(0x7602), IOCTL(0x6604), IOCTL(0x6613), IOCTL(0x6685),
    IOCTL(0x9401), IOCTL(0x940e), IOCTL(0x940f), IOCTL(0x9417), IOCTL(0x9418), IOCTL(0x941a),
    IOCTL(0x943f),

    /* io_uring makes calls that no filter sees, and programs fall back without it. A detached mount
     * would show a file under a false path, or one that a mount hides. */
    {{"io_uring_setup io_uring_enter io_uring_register", .answered = true, .error = ENOSYS}},
    {{"open_tree fsopen fspick fsmount mount_setattr", .answered = true, .error = EPERM}},

    /* The kernel refuses a second listener only while the witness lives, and one could let every
     * stopped call continue. */
    {{"seccomp", HAS(1, SECCOMP_FILTER_FLAG_NEW_LISTENER), .answered = true, .error = EBUSY}},

    /* See sockets.c. The mask takes in SOCK_RAW, which for a Unix socket is SOCK_DGRAM. */
    {{"connect listen"}},
    {{"socket", WORD(0, AF_UNIX), .error = EACCES}, .not_for = COMMAND_HAS_NO_NET},
    {{"socket", .error = EACCES}, COMMAND_HAS_NO_NET},
    {{"connect", .error = EACCES}, COMMAND_HAS_NO_NET | COMMAND_UNWITNESSED},
    {{"sendto", {{TEST_DIFFERS, 4, 0}}, .error = EACCES}, COMMAND_HAS_NO_NET},
    {{"socketpair", PART(1, 0xe, SOCK_DGRAM), .error = EACCES}},
    {{"socketpair", {{TEST_DIFFERS, 0, AF_UNIX}}, .error = EACCES}},
    /* An agent has real TCP sockets, which a Fast Open send would connect. */
    ENCLOSED("sendmsg", HAS(2, MSG_FASTOPEN)), ENCLOSED("sendmmsg", HAS(3, MSG_FASTOPEN)),
    ENCLOSED("sendto", HAS(3, MSG_FASTOPEN)),

    /* Signalling a process, which a lowered limit does too. */
    {{"kill"}},
    {{"prlimit64", {{TEST_DIFFERS, 0, 0}, {TEST_DIFFERS, 2, 0}}, .error = EPERM}},
    UNSCOPED("tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"),
    UNSCOPED("pidfd_send_signal", .answered = true, .error = ENOSYS),
    UNSCOPED("fcntl", WORD(1, F_SETOWN)),
    UNSCOPED("fcntl", WORD(1, F_SETOWN_EX), .answered = true, .error = EPERM),
    UNSCOPED("fcntl", WORD(1, F_SETSIG), .answered = true, .error = EPERM),
    UNSCOPED("ioctl", PART(1, IOCTL_NAME_MASK, FIOSETOWN), .answered = true, .error = EPERM),
    UNSCOPED("ioctl", PART(1, IOCTL_NAME_MASK, SIOCSPGRP), .answered = true, .error = EPERM),
    /* Throttling a process, and what it shares with the user's other programs. */
    ENCLOSED("setpriority ioprio_set"),
    ENCLOSED("sched_setaffinity sched_setparam sched_setscheduler sched_setattr",
             {{TEST_DIFFERS, 0, 0}}),
    ENCLOSED("clone3", .answered = true, .error = ENOSYS),
    ENCLOSED("shmget shmat shmctl msgget msgsnd msgrcv msgctl semget"),
    ENCLOSED("semop semtimedop semctl mq_open mq_unlink bpf perf_event_open userfaultfd syslog"),
    ENCLOSED("fanotify_init setns"),
    ENCLOSED("unshare clone", HAS(0, CLONE_NEWUSER)),

    /* Keyrings hold tickets and keys. */
    {{"add_key request_key keyctl", .error = ENOSYS}, COMMAND_HIDES_SECRETS},
    /* See opener_confine. */
    {{"landlock_create_ruleset"}, COMMAND_HIDES_SECRETS},

    /* Some programs harden themselves so, and the witness could then not read their calls. */
    {{"prctl", WORD(0, PR_SET_DUMPABLE), .answered = true}},
    /* See restart.h. */
    {{"setitimer timer_settime"}, .not_for = COMMAND_REHEARSED},

    /* A rehearsal's view answers whatever names or describes a file. */
    REHEARSED("stat lstat fstat newfstatat statx statfs access faccessat faccessat2 readlink"),
    REHEARSED("readlinkat getxattr lgetxattr listxattr llistxattr getdents getdents64"),
    REHEARSED("chdir fchdir getcwd umask flock execve execveat inotify_add_watch getsockname"),
    REHEARSED("mmap", HAS(3, MAP_SHARED)),
    /* Nothing is kept before it is applied, and that syncs it. */
    REHEARSED("fsync fdatasync sync syncfs", .answered = true),
    /* Clients set these first, and one that an idle socket refused would never name its host. */
    REHEARSED("setsockopt", WORD(1, IPPROTO_IP), .answered = true),
    REHEARSED("setsockopt", WORD(1, IPPROTO_IPV6), .answered = true),
    REHEARSED("setsockopt", WORD(1, IPPROTO_TCP), .answered = true),
    /* No process gets away from the tracer. */
    REHEARSED("ptrace"), REHEARSED("clone", HAS(0, CLONE_UNTRACED)),
    {{NULL}},
};
// clang-format on
