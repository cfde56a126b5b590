/* Runs a command as on a machine that lacks something: each named system call returns the given
 * errno, with 0 pretends to succeed, and with `kill` kills its caller. `docker` stands for what
 * Docker's default profile refuses. Usage: lacking (CALL=ERRNO | docker)... -- COMMAND... */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void refuse_as_docker(scmp_filter_ctx filter)
{
    char names[] =
        "acct add_key bpf chroot clock_settime delete_module fanotify_init finit_module fsconfig "
        "fsmount fsopen fspick get_mempolicy init_module io_uring_enter io_uring_register "
        "io_uring_setup kcmp kexec_file_load kexec_load keyctl mbind migrate_pages mount "
        "mount_setattr move_mount move_pages open_by_handle_at open_tree perf_event_open "
        "pidfd_getfd pivot_root process_madvise quotactl reboot request_key set_mempolicy "
        "setdomainname sethostname setns settimeofday swapoff swapon syslog umount2 unshare "
        "userfaultfd vhangup";
    const unsigned spaces[] = {CLONE_NEWNS,   CLONE_NEWCGROUP, CLONE_NEWUTS, CLONE_NEWIPC,
                               CLONE_NEWUSER, CLONE_NEWPID,    CLONE_NEWNET};
    const uint32_t refuse = SCMP_ACT_ERRNO(EPERM);
    int failed =
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) |
        seccomp_rule_add(filter, refuse, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_EQ, AF_VSOCK));
    failed |= seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (char *rest = names; rest;)
        failed |=
            seccomp_rule_add(filter, refuse, seccomp_syscall_resolve_name(strsep(&rest, " ")), 0);
    for (size_t at = 0; at < sizeof spaces / sizeof *spaces; at++)
        failed |= seccomp_rule_add(filter, refuse, SCMP_SYS(clone), 1,
                                   SCMP_A0(SCMP_CMP_MASKED_EQ, spaces[at], spaces[at]));
    if (failed)
        errx(125, "cannot answer as Docker does");
}

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int at = 1;
    for (; at < argc && strcmp(argv[at], "--") != 0; at++) {
        char *code = argv[at];
        const char *name = strsep(&code, "=");
        if (strcmp(name, "docker") == 0)
            refuse_as_docker(filter);
        else if (!code ||
                 seccomp_rule_add(filter,
                                  *code == 'k' ? SCMP_ACT_KILL_PROCESS
                                               : SCMP_ACT_ERRNO((unsigned)strtoul(code, NULL, 10)),
                                  seccomp_syscall_resolve_name(name), 0))
            errx(125, "cannot make %s fail", name);
    }
    if (at + 1 >= argc || seccomp_load(filter))
        errx(125, "cannot load the filter");
    execv(argv[at + 1], argv + at + 1);
    err(125, "%s", argv[at + 1]);
}
