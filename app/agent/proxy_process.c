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

static int open_setup(const Policy *policy, const Workspace *workspace, const char *folder)
{
    const char *words[SETUP_WORDS] = {
        [SETUP_POLICY_TEXT] = policy->text,
        [SETUP_POLICY_PATH] = policy->path,
        [SETUP_FOLDER] = folder,
        [SETUP_REPO] = workspace->repo,
        [SETUP_UPSTREAM] = workspace->upstream,
        [SETUP_BRANCH] = workspace->branch,
    };
    AUTO_BUF Buf setup = {0};
    channel_join(&setup, words, SETUP_WORDS);
    return fd_in_memory(buf_bytes(&setup));
}

bool proxy_process_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                         const char *folder, ProxyProcess *proxy, Strings *environment,
                         Error *error)
{
    const char *program = process_sibling(arena, "cagecheck-net");
    AUTO_CLOSE int setup = open_setup(policy, workspace, folder);
    int ends[2];
    if (!program || setup < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    /* Apart, so that no key of the terminal ends or suspends it. */
    Launch launch = {
        (const char *[]){program, "proxy", NULL},
        LAUNCH_FDS(setup, LAUNCH_NOTHING, LAUNCH_NOTHING, [CHANNEL_OF_PROXY] = ends[1]),
        .apart = true};
    *proxy = (ProxyProcess){process_start(&launch), ends[0]};
    fd_close(&ends[1]);
    const char *silent = "it did not answer; run `cagecheck-net --version` to see why";
    if (proxy->pid < 0)
        error_set(error, "cannot start %s: %m; `make install` puts it beside cagecheck", program);
    else if (!fd_wait(proxy->channel, POLLIN, clock_ms() + START_PATIENCE_MS) ||
             !channel_receive_outcome(proxy->channel, arena, silent, environment, error))
        error_set(error, "the proxy cannot start: %s", error->message ? error->message : silent);
    else
        return true;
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
