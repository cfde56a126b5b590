/* Runs a command as on a machine that lacks something: each named system call returns the given
 * errno, with 0 pretends to succeed, and with `kill` kills its caller. Usage: lacking CALL=ERRNO...
 * -- COMMAND... */
#include <err.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int at = 1;
    for (; at < argc && strcmp(argv[at], "--") != 0; at++) {
        char *code = argv[at];
        const char *name = strsep(&code, "=");
        if (!code ||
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
