#include "engine/workspace/egress.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/egress/wire.h"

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
    wire_join(&setup, words, SETUP_WORDS);
    return fd_in_memory(buf_bytes(&setup));
}

static bool await_ready(Arena *arena, int channel, Strings *environment, Error *error)
{
    Strings words = {0};
    if (fd_wait(channel, POLLIN, clock_ms() + START_PATIENCE_MS))
        words = wire_receive(channel, arena, NULL);
    if (words.len == 2 && text_equal(words.items[0], WIRE_FAILED))
        return error_set(error, "the proxy cannot start: %s", words.items[1]);
    if (!words.len || !text_equal(words.items[0], WIRE_READY))
        return error_set(error,
                         "the proxy did not start; run `cagecheck-net --version` to see why");
    for (size_t i = 1; i < words.len; i++)
        VEC_PUSH(arena, environment, words.items[i]);
    return true;
}

bool egress_start(Arena *arena, const Policy *policy, const Workspace *workspace,
                  const char *folder, Egress *egress, Strings *environment, Error *error)
{
    const char *program = process_sibling(arena, "cagecheck-net");
    AUTO_CLOSE int setup = open_setup(policy, workspace, folder);
    int ends[2];
    if (!program || setup < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    /* Apart, so that no key of the terminal ends or suspends it. */
    Launch launch = {(const char *[]){program, "proxy", NULL},
                     LAUNCH_FDS(setup, LAUNCH_NOTHING, LAUNCH_NOTHING, [WIRE_CHANNEL] = ends[1]),
                     .apart = true};
    Egress started = {.pid = process_start(&launch), .channel = ends[0]};
    fd_close(&ends[1]);
    if (started.pid < 0) {
        fd_close(&ends[0]);
        return error_set(error, "cannot start %s: %m; `make install` puts it beside cagecheck",
                         program);
    }
    if (!await_ready(arena, started.channel, environment, error)) {
        egress_stop(&started);
        return false;
    }
    *egress = started;
    return true;
}

bool egress_hand_over(const Egress *egress, int connection, const char *destination)
{
    return wire_send(egress->channel, &destination, 1, connection, MSG_DONTWAIT);
}

bool egress_receive(const Egress *egress, Arena *arena, AgentEvent *event)
{
    Strings words = wire_receive(egress->channel, arena, NULL);
    if (words.len != REFUSAL_WORDS)
        return false;
    *event = (AgentEvent){true, text_or_null(words.items[REFUSAL_RULE]), words.items[REFUSAL_ACT],
                          words.items[REFUSAL_TARGET], words.items[REFUSAL_REASON]};
    return true;
}

void egress_stop(Egress *egress)
{
    /* If another wait has reaped it, its number may be someone else's by now. */
    if (egress->pid > 0 && waitpid(egress->pid, NULL, WNOHANG) == 0 &&
        kill(egress->pid, SIGKILL) == 0)
        process_wait(egress->pid, NULL);
    egress->pid = 0;
    fd_close(&egress->channel);
}
