#include "engine/walls/setup.h"

#include "engine/base/file.h"
#include "engine/base/packet.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool setup_write_setting(const char *path, const char *text)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, bytes_of(text));
}

/* Some systems let the namespace be made and refuse its use, which writing the maps brings out. */
bool setup_enter_namespaces(int others)
{
    AUTO_FREE char *user = mem_printf("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *group = mem_printf("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | others) == 0 &&
           setup_write_setting("/proc/self/setgroups", "deny") &&
           setup_write_setting("/proc/self/uid_map", user) &&
           setup_write_setting("/proc/self/gid_map", group);
}

bool setup_keep_capabilities(uint32_t kept)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct had[_LINUX_CAPABILITY_U32S_3] = {0};
    if (kept && syscall(SYS_capget, &header, had) != 0)
        return false;
    struct __user_cap_data_struct left[_LINUX_CAPABILITY_U32S_3] = {
        {had[0].effective & kept, had[0].permitted & kept}};
    return syscall(SYS_capset, &header, left) == 0;
}

bool setup_drop_privileges(uint32_t kept)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && setup_keep_capabilities(kept);
}

bool setup_refused(int result, int answer)
{
    bool held = result < 0 && errno == answer;
    errno = 0;
    return held;
}

bool setup_hand_over(int channel, int listener)
{
    SetupReport report = {-1, 0};
    bool sent = packet_send(channel, (Bytes){(const char *)&report, sizeof report}, listener, 0);
    fd_close(&listener);
    return sent;
}

_Noreturn void setup_fail(int channel, int step)
{
    SetupReport report = {step, errno};
    fd_write_all(channel, (Bytes){(const char *)&report, sizeof report});
    _exit(1);
}

ssize_t setup_receive(int channel, SetupReport *report, int *listener)
{
    return packet_receive(channel, report, sizeof *report, listener);
}
