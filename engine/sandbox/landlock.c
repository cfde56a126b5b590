#include "engine/sandbox/landlock.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Rights, scopes and fields that the oldest headers we build with do not have. */
enum {
    FS_REFER = 1 << 13,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    NET_BIND_AND_CONNECT_TCP = 3,
    SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3,
    NEWEST_ABI = 6,
};

typedef struct {
    uint64_t files, network, scopes;
} Handled;

enum {
    FILE_RIGHTS = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                  LANDLOCK_ACCESS_FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV,
};

static const uint64_t rights[] = {
    [RIGHT_LIST] = LANDLOCK_ACCESS_FS_READ_DIR,
    [RIGHT_READ] =
        LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    [RIGHT_WRITE] = LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_READ_FILE |
                    LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                    LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                    LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                    LANDLOCK_ACCESS_FS_MAKE_SYM | FS_REFER | FS_TRUNCATE,
    [RIGHT_USE] = LANDLOCK_ACCESS_FS_READ_DIR | FILE_RIGHTS | LANDLOCK_ACCESS_FS_MAKE_SOCK,
    [RIGHT_CHANGE] = ~(uint64_t)(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK),
};

static Handled handled_at(int abi)
{
    return (Handled){
        .files = (FS_REFER - 1) | (abi >= 2 ? FS_REFER : 0) | (abi >= 3 ? FS_TRUNCATE : 0) |
                 (abi >= 5 ? FS_IOCTL_DEV : 0),
        .network = abi >= 4 ? NET_BIND_AND_CONNECT_TCP : 0,
        .scopes = abi >= 6 ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
    };
}

int landlock_kernel_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return abi < 0 ? 0 : (int)abi;
}

bool landlock_open(Ruleset *ruleset, const Plan *plan, Error *error)
{
    int abi = landlock_kernel_abi();
    if (!abi && errno == EOPNOTSUPP)
        return error_set(
            error,
            "Landlock is turned off in this kernel; add landlock to its lsm= boot parameter");
    if (!abi)
        return error_set(error, "Landlock is not available (%m); it needs Linux 5.13 or later, and "
                                "no outer cage or container whose seccomp profile takes it away");
    abi = abi < NEWEST_ABI ? abi : NEWEST_ABI;
    abi = plan->landlock_abi && plan->landlock_abi < abi ? plan->landlock_abi : abi;
    Handled handled = handled_at(abi);
    if (plan_reads_all(plan))
        handled.files &= ~rights[RIGHT_READ];
    if (plan->network == NETWORK_OPEN)
        handled.network = 0;
    long fd = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (fd < 0)
        return error_set(error, "cannot make a Landlock ruleset: %m");
    *ruleset = (Ruleset){(int)fd, abi, handled.files, plan->kind == PLAN_CHECK};
    return true;
}

/* `type` is DT_UNKNOWN unless it is known whether a folder was opened. */
static bool add_rule(Ruleset *ruleset, const char *path, int opened, unsigned char type,
                     Right right, Error *error)
{
    AUTO_CLOSE int fd = opened;
    struct stat info = {.st_mode = DTTOIF(type)};
    if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        return error_set(error, "cannot open %s: %m", path);
    if (fd < 0 || ((type == DT_UNKNOWN || ruleset->keeps_rules) && fstat(fd, &info) < 0))
        return true;
    struct landlock_path_beneath_attr rule = {rights[right] & ruleset->closed, fd};
    if (!S_ISDIR(info.st_mode))
        rule.allowed_access &= FILE_RIGHTS;
    if (rule.allowed_access &&
        syscall(SYS_landlock_add_rule, ruleset->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
        return error_set(error, "Landlock cannot grant %s: %m", path);
    /* A rule holds on to its file, so no other can get that number. */
    const uint64_t facts[] = {info.st_dev, info.st_ino, rule.allowed_access};
    if (ruleset->keeps_rules)
        buf_add(&ruleset->rules, facts, sizeof facts);
    return true;
}

bool landlock_grant(Ruleset *ruleset, const char *path, Right right, Error *error)
{
    return add_rule(ruleset, path, open(path, O_PATH | O_CLOEXEC), DT_UNKNOWN, right, error);
}

bool landlock_grant_real(Ruleset *ruleset, const char *path, Right right, Error *error)
{
    return add_rule(ruleset, path, file_open_resolving(AT_FDCWD, path, O_PATH, RESOLVE_NO_SYMLINKS),
                    DT_UNKNOWN, right, error);
}

/* Should a link have taken its place, the rule is on that link, and opens nothing. */
bool landlock_grant_entry(Ruleset *ruleset, int folder, const char *path, unsigned char type,
                          Error *error)
{
    int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC | (type == DT_DIR ? O_DIRECTORY : 0);
    return add_rule(ruleset, path, openat(folder, path_base(path), flags), type, RIGHT_READ, error);
}

bool landlock_enforce(int ruleset_fd)
{
    return syscall(SYS_landlock_restrict_self, ruleset_fd, 0) == 0;
}

void landlock_close(Ruleset *ruleset)
{
    fd_close(&ruleset->fd);
    buf_free(&ruleset->rules);
}
