#include "engine/sandbox/syscalls.h"

#include <asm/ioctls.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

/* TCGETS2, spelled out because its structure's header clashes with libc's. */
#define TERMINAL_GET2 0x802c542aU

/* Mappings from this size up are shown to the witness, so a swallowed MemoryError still counts. */
#define LARGE_MAPPING ((uint64_t)1 << 28)

// clang-format off
#define IS(index, value) {TEST_EQUAL, index, value}
#define ANSWER(code) .answered = true, .error = (code)

const FilterRule syscalls_filtered[] = {
    /* Descriptors that are already open. Reading standard input is watched. */
    {"read readv", {{TEST_DIFFERS, 0, 0}}},
    {"pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile splice tee"},
    {"copy_file_range close close_range dup dup2 dup3 pipe pipe2 memfd_create"},
    {"fstat fstatfs getdents getdents64 ftruncate fsync fdatasync flock fadvise64 readahead"},
    {"getcwd fchdir umask"},
    {"newfstatat", {{TEST_BITS_SET, 3, AT_EMPTY_PATH}}}, /* how libc spells fstat */
    {"fallocate", {IS(1, 0)}}, /* other modes get round the limit on file size */
    {"poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait"},
    {"epoll_pwait2 eventfd eventfd2 signalfd signalfd4"},
    {"timerfd_create timerfd_settime timerfd_gettime"},

    /* Not F_SETOWN or FIOSETOWN, which aim signals at any process. */
    {"fcntl", {IS(1, F_DUPFD)}},       {"fcntl", {IS(1, F_DUPFD_CLOEXEC)}},
    {"fcntl", {IS(1, F_GETFD)}},       {"fcntl", {IS(1, F_SETFD)}},
    {"fcntl", {IS(1, F_GETFL)}},       {"fcntl", {IS(1, F_SETFL)}},
    {"fcntl", {IS(1, F_GETLK)}},       {"fcntl", {IS(1, F_OFD_GETLK)}},
    {"fcntl", {IS(1, F_SETLK)}},       {"fcntl", {IS(1, F_OFD_SETLK)}},
    {"fcntl", {IS(1, F_SETLKW)}},      {"fcntl", {IS(1, F_OFD_SETLKW)}},
    {"fcntl", {IS(1, F_GET_SEALS)}},   {"fcntl", {IS(1, F_ADD_SEALS)}},
    {"fcntl", {IS(1, F_GETPIPE_SZ)}},
    {"ioctl", {IS(1, TCGETS)}},        {"ioctl", {IS(1, TERMINAL_GET2)}},
    {"ioctl", {IS(1, TIOCGWINSZ)}},    {"ioctl", {IS(1, FIONREAD)}},
    {"ioctl", {IS(1, FIONBIO)}},       {"ioctl", {IS(1, FIOCLEX)}},
    {"ioctl", {IS(1, FIONCLEX)}},

    /* Memory. Shared pages can be held without being resident in any process. */
    {"mmap", {{TEST_BITS_CLEAR, 1, ~(LARGE_MAPPING - 1)}, {TEST_BITS_CLEAR, 3, MAP_SHARED}}},
    {"mremap", {{TEST_BITS_CLEAR, 2, ~(LARGE_MAPPING - 1)}}},
    {"brk munmap mprotect madvise mincore msync mlock munlock membarrier"},
    {"mbind get_mempolicy set_mempolicy"},

    /* Its own signals, threads, clocks and identity. */
    {"rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait"},
    {"sigaltstack restart_syscall pause alarm getitimer setitimer"},
    {"timer_create timer_settime timer_gettime timer_getoverrun timer_delete"},
    {"futex futex_waitv set_robust_list set_tid_address rseq arch_prctl exit wait4 waitid"},
    {"nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times"},
    {"getpid gettid getppid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups"},
    {"getresuid getresgid capget uname sysinfo getrandom getrusage getrlimit setrlimit getcpu"},
    {"getpriority sched_yield sched_getaffinity sched_getparam sched_getscheduler"},
    {"sched_get_priority_max sched_get_priority_min"},
    {"prlimit64 sched_setaffinity", {IS(0, 0)}},
    {"setpriority", {IS(0, PRIO_PROCESS), IS(1, 0)}},
    {"prctl", {IS(0, PR_SET_NAME)}},   {"prctl", {IS(0, PR_GET_NAME)}},
    {"prctl", {IS(0, PR_CAPBSET_READ)}}, {"prctl", {IS(0, PR_GET_DUMPABLE)}},

    /* Socket pairs. Nothing that names an address passes. */
    {"socketpair", {IS(0, AF_UNIX)}},
    {"sendto", {IS(4, 0)}},
    {"sendmsg", {IS(0, SYSCALLS_HANDOVER_FD)}},
    {"recvfrom recvmsg shutdown getsockopt getsockname getpeername accept accept4"},

    /* Everything stays in one process group, so that one signal ends it all. */
    {"setsid setpgid", ANSWER(0)},
    /* Callers set options before they connect or bind, and must get that far to be seen. */
    {"setsockopt", ANSWER(0)},
    /* Its flags are in memory, where they can change after a look. libc falls back to clone. */
    {"clone3", ANSWER(ENOSYS)},
    /* Landlock does not govern these, and they would tell what is in files and folders outside. */
    {"getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr", ANSWER(ENOTSUP)},
    {"inotify_init inotify_init1", ANSWER(ENOSYS)},
    {NULL},
};

#define CLONE_WITH(flag) {"clone", {{TEST_BITS_SET, 0, flag}}}

const FilterRule syscalls_trapped[] = {
    CLONE_WITH(CLONE_NEWNS),  CLONE_WITH(CLONE_NEWCGROUP), CLONE_WITH(CLONE_NEWUTS),
    CLONE_WITH(CLONE_NEWIPC), CLONE_WITH(CLONE_NEWUSER),   CLONE_WITH(CLONE_NEWPID),
    CLONE_WITH(CLONE_NEWNET), CLONE_WITH(CLONE_PARENT),
    {"socket", {{TEST_ABOVE, 0, AF_NETLINK}}},
    {"ioctl", {IS(1, TIOCSTI)}}, {"ioctl", {IS(1, TIOCLINUX)}},
    {NULL},
};

#define FORBID(name) {#name, CALL_FORBIDDEN}

const WatchedCall syscalls_watched[] = {
    {"open",          CALL_OPEN,     .path = 1, .flags = 2, .value = 3},
    {"openat",        CALL_OPEN,     .folder = 1, .path = 2, .flags = 3, .value = 4},
    {"openat2",       CALL_OPENAT2,  .folder = 1, .path = 2, .value = 3},
    {"creat",         CALL_CREAT,    .path = 1, .value = 2},
    {"stat",          CALL_STAT,     .path = 1, .value = 2},
    {"lstat",         CALL_STAT,     .path = 1, .value = 2, .no_follow = true},
    {"fstat",         CALL_STAT,     .folder = 1, .value = 2},
    {"newfstatat",    CALL_STAT,     .folder = 1, .path = 2, .value = 3, .flags = 4},
    {"statx",         CALL_STATX,    .folder = 1, .path = 2, .value = 5, .flags = 3},
    {"access",        CALL_ACCESS,   .path = 1, .value = 2},
    {"faccessat",     CALL_ACCESS,   .folder = 1, .path = 2, .value = 3},
    {"faccessat2",    CALL_ACCESS,   .folder = 1, .path = 2, .value = 3, .flags = 4},
    {"readlink",      CALL_READ_LINK, .path = 1, .value = 2, .no_follow = true},
    {"readlinkat",    CALL_READ_LINK, .folder = 1, .path = 2, .value = 3, .no_follow = true},
    {"chdir",         CALL_ENTER,    .path = 1},
    {"fchdir",        CALL_ENTER,    .folder = 1},
    {"statfs",        CALL_PROBE,    .path = 1},
    {"getxattr",      CALL_PROBE,    .path = 1},
    {"lgetxattr",     CALL_PROBE,    .path = 1, .no_follow = true},
    {"listxattr",     CALL_PROBE,    .path = 1},
    {"llistxattr",    CALL_PROBE,    .path = 1, .no_follow = true},
    {"inotify_add_watch", CALL_WATCH, .path = 2},
    {"getdents",      CALL_LIST,     .folder = 1},
    {"getdents64",    CALL_LIST,     .folder = 1},
    {"getcwd",        CALL_GET_FOLDER, .value = 1},
    {"umask",         CALL_UMASK,    .value = 1},
    {"flock",         CALL_LOCK,     .folder = 1, .value = 2},
    {"mkdir",         CALL_MAKE,     .path = 1, .value = 2},
    {"mkdirat",       CALL_MAKE,     .folder = 1, .path = 2, .value = 3},
    {"mknod",         CALL_MAKE,     .path = 1, .value = 2},
    {"mknodat",       CALL_MAKE,     .folder = 1, .path = 2, .value = 3},
    {"symlink",       CALL_MAKE,     .path = 2, .value = 1},
    {"symlinkat",     CALL_MAKE,     .folder = 2, .path = 3, .value = 1},
    {"unlink",        CALL_REMOVE,   .path = 1},
    {"unlinkat",      CALL_REMOVE,   .folder = 1, .path = 2, .flags = 3},
    {"rmdir",         CALL_REMOVE,   .path = 1},
    {"rename",        CALL_RENAME,   .path = 1, .path2 = 2},
    {"renameat",      CALL_RENAME,   .folder = 1, .path = 2, .folder2 = 3, .path2 = 4},
    {"renameat2",     CALL_RENAME,   .folder = 1, .path = 2, .folder2 = 3, .path2 = 4, .flags = 5},
    {"link",          CALL_LINK,     .path = 1, .path2 = 2},
    {"linkat",        CALL_LINK,     .folder = 1, .path = 2, .folder2 = 3, .path2 = 4, .flags = 5},
    {"truncate",      CALL_TRUNCATE, .path = 1, .value = 2},
    {"chmod",         CALL_CHMOD,    .path = 1, .value = 2},
    {"fchmod",        CALL_CHMOD,    .folder = 1, .value = 2},
    {"fchmodat",      CALL_CHMOD,    .folder = 1, .path = 2, .value = 3},
    {"fchmodat2",     CALL_CHMOD,    .folder = 1, .path = 2, .value = 3, .flags = 4, .number = 452},
    {"chown",         CALL_CHOWN,    .path = 1, .value = 2},
    {"lchown",        CALL_CHOWN,    .path = 1, .value = 2, .no_follow = true},
    {"fchown",        CALL_CHOWN,    .folder = 1, .value = 2},
    {"fchownat",      CALL_CHOWN,    .folder = 1, .path = 2, .value = 3, .flags = 5},
    {"utimensat",     CALL_TIMES,    .folder = 1, .path = 2, .value = 3, .flags = 4},
    {"utime",         CALL_TIMES,    .path = 1, .value = 2},
    {"utimes",        CALL_TIMES,    .path = 1, .value = 2},
    {"futimesat",     CALL_TIMES,    .folder = 1, .path = 2, .value = 3},
    {"setxattr",      CALL_XATTR,    .path = 1, .value = 2},
    {"lsetxattr",     CALL_XATTR,    .path = 1, .value = 2, .no_follow = true},
    {"fsetxattr",     CALL_XATTR,    .folder = 1, .value = 2},
    {"setxattrat",    CALL_XATTR,    .folder = 1, .path = 2, .flags = 3, .number = 463},
    {"removexattr",   CALL_XATTR,    .path = 1, .value = 2},
    {"lremovexattr",  CALL_XATTR,    .path = 1, .value = 2, .no_follow = true},
    {"fremovexattr",  CALL_XATTR,    .folder = 1, .value = 2},
    {"removexattrat", CALL_XATTR,    .folder = 1, .path = 2, .flags = 3, .number = 466},
    {"file_setattr",  CALL_XATTR,    .folder = 1, .path = 2, .flags = 5, .number = 469},
    {"read",          CALL_READ_STDIN},
    {"readv",         CALL_READ_STDIN},

    {"socket",        CALL_SOCKET},
    {"socketpair",    CALL_SOCKETPAIR},
    {"connect",       CALL_CONNECT,  .value = 2},
    {"sendto",        CALL_SENDTO,   .value = 5},
    {"sendmsg",       CALL_SENDMSG,  .value = 2},
    {"sendmmsg",      CALL_SENDMSG,  .value = 2},
    {"bind",          CALL_BIND,     .value = 2},
    {"listen",        CALL_LISTEN},
    {"getsockname",   CALL_SOCKET_NAME},

    {"fork",          CALL_FORK},
    {"vfork",         CALL_FORK},
    {"clone",         CALL_CLONE,    .flags = 1},
    {"execve",        CALL_EXEC,     .path = 1, .value = 2},
    {"execveat",      CALL_EXEC,     .folder = 1, .path = 2, .value = 3, .flags = 5},
    {"exit_group",    CALL_EXIT},
    /* The process, and the signal as the flags. */
    {"kill",              CALL_SIGNAL, .value = 1, .flags = 2},
    {"tkill",             CALL_SIGNAL, .value = 1, .flags = 2},
    {"tgkill",            CALL_SIGNAL, .value = 1, .flags = 3},
    {"rt_sigqueueinfo",   CALL_SIGNAL, .value = 1, .flags = 2},
    {"rt_tgsigqueueinfo", CALL_SIGNAL, .value = 1, .flags = 3},
    {"pidfd_open",         CALL_PIDFD_OPEN, .value = 1},
    {"prlimit64",          CALL_ADJUST, .value = 1},
    {"sched_setaffinity",  CALL_ADJUST, .value = 1},
    {"sched_setparam",     CALL_ADJUST, .value = 1},
    {"sched_setscheduler", CALL_ADJUST, .value = 1},
    {"sched_setattr",      CALL_ADJUST, .value = 1},
    {"setpriority",        CALL_ADJUST, .value = 2, .flags = 1},
    {"ioprio_set",         CALL_ADJUST, .value = 2, .flags = 1},
    {"mmap",          CALL_MAP,      .value = 2, .flags = 3},
    {"mremap",        CALL_MAP,      .value = 3},
    {"ioctl",         CALL_CONTROL,  .value = 2},
    {"fcntl",         CALL_CONTROL,  .value = 2},
    {"prctl",         CALL_CONTROL,  .value = 1},
    {"setitimer",     CALL_TIMER,    .value = 2},
    {"timer_settime", CALL_TIMER,    .value = 3},
    {"landlock_create_ruleset", CALL_CONFINE},

    /* Reaching into other processes, or hiding from the witness. */
    FORBID(ptrace), FORBID(process_vm_readv), FORBID(process_vm_writev), FORBID(process_madvise),
    FORBID(pidfd_getfd), FORBID(pidfd_send_signal), FORBID(kcmp), FORBID(seccomp),
    FORBID(userfaultfd), FORBID(memfd_secret), FORBID(perf_event_open), FORBID(bpf),
    FORBID(io_uring_setup), FORBID(io_uring_enter), FORBID(io_uring_register),
    FORBID(shmget), FORBID(shmat), FORBID(shmctl), FORBID(msgget), FORBID(msgsnd), FORBID(msgrcv),
    FORBID(msgctl), FORBID(semget), FORBID(semop), FORBID(semtimedop), FORBID(semctl),
    FORBID(mq_open), FORBID(mq_unlink),
    /* Another view of the system, or another identity. */
    FORBID(unshare), FORBID(setns), FORBID(chroot), FORBID(pivot_root), FORBID(mount),
    FORBID(umount2), FORBID(move_mount), FORBID(open_tree), FORBID(mount_setattr), FORBID(fsopen),
    FORBID(fsconfig), FORBID(fsmount), FORBID(fspick), FORBID(open_by_handle_at),
    {"open_tree_attr", CALL_FORBIDDEN, .number = 467},
    FORBID(add_key), FORBID(request_key), FORBID(keyctl), FORBID(fanotify_init),
    FORBID(setuid), FORBID(setgid), FORBID(setreuid), FORBID(setregid), FORBID(setresuid),
    FORBID(setresgid), FORBID(setgroups), FORBID(capset), FORBID(modify_ldt),
    /* Running the machine. */
    FORBID(reboot), FORBID(kexec_load), FORBID(kexec_file_load), FORBID(init_module),
    FORBID(finit_module), FORBID(delete_module), FORBID(swapon), FORBID(swapoff), FORBID(acct),
    FORBID(quotactl), FORBID(syslog), FORBID(sethostname), FORBID(setdomainname), FORBID(iopl),
    FORBID(ioperm), FORBID(settimeofday), FORBID(clock_settime), FORBID(vhangup),
    {NULL},
};
// clang-format on
