#include "app/agent/proxy_process.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/egress/channel.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { START_PATIENCE_MS = 20 * 1000 };

bool proxy_process_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                         const char *folder, ProxyProcess *proxy, Strings *environment,
                         Error *error)
{
    const char *setup[SETUP_WORDS] = {
        [SETUP_POLICY_TEXT] = policy->text,
        [SETUP_POLICY_PATH] = policy->path,
        [SETUP_FOLDER] = folder,
        [SETUP_REPO] = workspace->repo,
        [SETUP_UPSTREAM] = workspace->upstream,
        [SETUP_BRANCH] = workspace->branch,
    };
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    *proxy =
        (ProxyProcess){channel_start_net("proxy", setup, SETUP_WORDS, ends[1], error), ends[0]};
    const char *silent = "it did not answer; run `cagecheck-net --version` to see why";
    if (proxy->pid > 0 && fd_wait(proxy->channel, POLLIN, clock_ms() + START_PATIENCE_MS) &&
        channel_receive_outcome(proxy->channel, arena, silent, environment, error))
        return true;
    if (proxy->pid > 0)
        error_set(error, "the proxy cannot start: %s", error->message ? error->message : silent);
    proxy_process_stop(proxy);
    return false;
}

void proxy_process_stop(ProxyProcess *proxy)
{
    /* If another wait has reaped it, its number may be someone else's by now. */
    if (proxy->pid > 0 && waitpid(proxy->pid, NULL, WNOHANG) == 0 && kill(proxy->pid, SIGKILL) == 0)
        process_wait(proxy->pid, NULL);
    proxy->pid = 0;
    fd_close(&proxy->channel);
}
