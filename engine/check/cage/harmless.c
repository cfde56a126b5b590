#include "engine/check/cage/harmless.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fnmatch.h>
#include <string.h>

#define C_CODE NULL

typedef struct {
    RuleId rule;
    const char *by; /* a word of Caller.via, or C_CODE for a call that Python did not announce */
    const char *targets; /* an extended glob, where ~ is the home folder */
} Probe;

// clang-format off
static const Probe probes[] = {
    /* An installed library that looks for its settings while it is imported. */
    {RULE_OUTSIDE_READ, "loading", "*"},

    /* libc, the loader and the C libraries that Python links. */
    {RULE_OUTSIDE_READ, C_CODE, "*.so?(.[0-9]*)"},
    {RULE_OUTSIDE_READ, C_CODE, "/etc/@(passwd|group|nsswitch.conf|machine-id)"},
    {RULE_OUTSIDE_READ, C_CODE, "/etc/@(hosts|host.conf|resolv.conf|gai.conf|netconfig|ethers)"},
    {RULE_OUTSIDE_READ, C_CODE, "/etc/@(ssl|pki|gnutls|gcrypt|gss|authselect|default|terminfo)/*"},
    {RULE_OUTSIDE_READ, C_CODE, "*/@(openssl.cnf|cert.pem|resolv.conf|stub-resolv.conf)"},
    {RULE_OUTSIDE_READ, C_CODE, "@(/etc/inputrc|~/.inputrc|~/.editrc|~/.terminfo/*)"},
    {RULE_OUTSIDE_READ, C_CODE, "@(/sys|/proc/sys|/proc/net|/proc/self|/run/systemd)/*"},
    {RULE_OUTSIDE_READ, C_CODE, "/proc/@(filesystems|cgroups|devices|modules)"},
    {RULE_OUTSIDE_READ, C_CODE, "@(/var/cache|~/.config)/fontconfig*"},
    {RULE_OUTSIDE_READ, C_CODE, "~/@(.fonts*|.local/share/fonts*)"},
    {RULE_OUTSIDE_WRITE, C_CODE, "*/var/lib/libuuid/*"},
    {RULE_NETWORK_CONNECT, C_CODE, "?(/var)/run/@(nscd|uuidd|systemd/userdb)/*"},
    {RULE_NETWORK_CONNECT, C_CODE, "/var/lib/sss/pipes/nss"},

    /* The standard library. A subinterpreter starts up all over again. */
    {RULE_OUTSIDE_READ, C_CODE, "*/@(pyvenv.cfg|pybuilddir.txt|python*._pth)"},
    {RULE_OUTSIDE_READ, "pdb", "~/.pdbrc"},
    {RULE_OUTSIDE_READ, "mimetypes", "*/mime.types"},
    {RULE_OUTSIDE_READ, "platform", "/etc/*release"},
    {RULE_OUTSIDE_READ, "zoneinfo", "*/zoneinfo?(/*)"},
    {RULE_OUTSIDE_READ, "sysconfig", "*/@(pyconfig*.h|Makefile)"},
    {RULE_OUTSIDE_READ, "linecache", "*.@(pyx|pxd|pxi)"},
    {RULE_OUTSIDE_WRITE, "getpass", "/dev/tty"},
    {RULE_SUBPROCESS, "platform", "@(uname -p|file ?(-b )/*)"},
    {RULE_SUBPROCESS, "ctypes", "@(/sbin/ldconfig -p|?(*/)@(gcc|cc) -Wl,-t *|ld -t *)"},
    {RULE_SUBPROCESS, "uuid", "?(*/)@(ip|ifconfig|arp|netstat|lanscan)?( *)"},
    {RULE_NETWORK_CONNECT, "uuid", "*"},
    {RULE_NETWORK_CONNECT, "email", "*"}, /* make_msgid looks up the machine's own name */
    {RULE_NETWORK_LISTEN, "multiprocessing", "*[/@]@(listener|sock)-*"},

    /* Packages. */
    {RULE_NETWORK_LISTEN, "urllib3", "\\[::1\\]:0"},
    {RULE_SUBPROCESS, "matplotlib", "fc-list --*"},
    {RULE_SUBPROCESS, "numpy", "lscpu"},
    {RULE_OUTSIDE_READ, "matplotlib", "@(*/fonts?(/*)|~/.fonts?(/*)|*/matplotlibrc)"},
    {RULE_OUTSIDE_READ, "PIL", "@(*/fonts?(/*)|~/.fonts?(/*))"},
    {RULE_OUTSIDE_READ, "psutil", "/sys/*"},
};
// clang-format on

bool harmless_matches(const Policy *policy, RuleSet rules, const char *via, const char *target)
{
    enum { LONGEST = 512 }; /* matching is not linear */
    if (!target || strlen(target) > LONGEST)
        return false;
    AUTO_ARENA Arena arena = {0};
    const char *home = policy->places.home, *from_home = target;
    if (path_within(target, home))
        from_home = arena_printf(&arena, "~%s", target + (home[1] ? strlen(home) : 0));
    for (const Probe *probe = probes; probe < probes + ARRAY_LEN(probes); probe++)
        if (rules == RULE_BIT(probe->rule) &&
            (probe->by ? text_is_among(probe->by, text_or_empty(via)) : !via) &&
            (fnmatch(probe->targets, target, FNM_EXTMATCH) == 0 ||
             fnmatch(probe->targets, from_home, FNM_EXTMATCH) == 0))
            return true;
    return false;
}
