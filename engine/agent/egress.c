#include "engine/agent/egress.h"

#include "engine/agent/egress_wire.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_PATIENCE_MS = 20 * 1000 };

/* In a session of its own, so that no key of the terminal ends or suspends it. */
static int spawn(const char *program, int setup, int channel, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, setup, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, WIRE_CHANNEL);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    const char *argv[] = {program, "proxy", NULL};
    int cause = posix_spawn(pid, program, &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool write_setup(int fd, const Policy *policy, const Workspace *workspace,
                        const char *folder)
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
    return fd_write_all(fd, buf_bytes(&setup)) && lseek(fd, 0, SEEK_SET) == 0;
}

static bool await_ready(Arena *arena, int channel, Strings *environment, Error *error)
{
    Strings words = {0};
    if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){channel, POLLIN}, 1, START_PATIENCE_MS)) > 0)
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
    AUTO_CLOSE int setup = memfd_create("egress", MFD_CLOEXEC);
    int ends[2];
    if (!program || setup < 0 || !write_setup(setup, policy, workspace, folder) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    Egress started = {.channel = ends[0]};
    errno = spawn(program, setup, ends[1], &started.pid);
    fd_close(&ends[1]);
    if (errno) {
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
    const char *rule = words.items[REFUSAL_RULE];
    *event = (AgentEvent){true, *rule ? rule : NULL, words.items[REFUSAL_ACT],
                          words.items[REFUSAL_TARGET], words.items[REFUSAL_REASON]};
    return true;
}

void egress_stop(Egress *egress)
{
    /* If another wait has reaped it, its number may be someone else's by now. */
    if (egress->pid > 0 && waitpid(egress->pid, NULL, WNOHANG) == 0 &&
        kill(egress->pid, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(egress->pid, NULL, 0));
    egress->pid = 0;
    fd_close(&egress->channel);
}
