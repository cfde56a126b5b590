#include "app/agent/git_receive.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* The hook is a link to a descriptor, so it is this program even after an upgrade or a move. */
#define PROGRAM_LINK "/proc/self/fd/3"

enum { PROGRAM_FD = 3, JUDGE_FD = 4 };
enum { ACCEPT = 'Y', REFUSE = 'N', FLUSH_SIZE = 4 };
enum {
    LARGEST_PACK = 256 * 1024 * 1024,
    LONGEST_QUESTION = 16 * 1024 * 1024,
    MOST_SENT = LARGEST_PACK + LONGEST_QUESTION,
    PIECE = 64 * 1024,
    LONGEST_MS = 60 * 60 * 1000, /* the clone's own pre-push hook runs meanwhile */
    STALL_SECONDS = 60,
};

int git_hook_main(void)
{
    AUTO_BUF Buf question = {0};
    AUTO_BUF Buf answer = {0};
    const char *quarantine = text_or_empty(getenv("GIT_QUARANTINE_PATH"));
    buf_add(&question, quarantine, strlen(quarantine) + 1);
    /* Too long a list is handed on in part, which is refused for having more than one ref. */
    if ((!fd_read_all(STDIN_FILENO, LONGEST_QUESTION / 2, &question) && errno != EFBIG) ||
        !fd_write_all(JUDGE_FD, buf_bytes(&question)) || shutdown(JUDGE_FD, SHUT_WR) < 0 ||
        !fd_read_all(JUDGE_FD, LONGEST_QUESTION, &answer) || !answer.size)
        return 2;
    (void)fd_write_all(STDERR_FILENO, (Bytes){answer.data + 1, answer.size - 1});
    return answer.data[0] != ACCEPT;
}

static void bound_memory(void)
{
    /* Its hook is this program, which under AddressSanitizer reserves terabytes. */
#ifndef __SANITIZE_ADDRESS__
    const rlim_t most = (rlim_t)4 * 1024 * 1024 * 1024;
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur > most)
        (void)setrlimit(RLIMIT_DATA, &(struct rlimit){most, data.rlim_max});
#endif
}

bool git_serve_fetch(int connection, const char *git_dir, const char *version, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    GitCall call = {0};
    if (version)
        VEC_PUSH(&arena, &call.variables, arena_printf(&arena, "GIT_PROTOCOL=%s", version));
    Launch launch = git_call_launch(&arena, &call,
                                    GIT_WORDS("upload-pack", "--strict", "--timeout=600", git_dir));
    bound_memory();
    process_become(&(Launch){launch.argv, launch.envp, LAUNCH_FDS(connection, connection)});
    return error_set(error, "cannot start git: %m");
}

/* git takes a hook that it cannot run for none at all. */
static bool before_receiving(const void *hook)
{
    bound_memory();
    return access(hook, X_OK) == 0;
}

static pid_t start_receiver(int input, int output, int judge, const char *git_dir)
{
    AUTO_ARENA Arena arena = {0};
    GitCall call = {0};
    git_call_set(&arena, &call, "receive.fsckObjects", "true");
    git_call_set(&arena, &call, "receive.maxInputSize", arena_printf(&arena, "%d", LARGEST_PACK));
    git_call_set(&arena, &call, "receive.autoGC", "false");
    git_call_set(&arena, &call, "receive.unpackLimit", "1");
    Launch git = git_call_launch(&arena, &call, GIT_WORDS("receive-pack", git_dir));
    AUTO_CLOSE int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    Launch launch = {
        git.argv, git.envp,
        LAUNCH_FDS(input, output, STDERR_FILENO, [PROGRAM_FD] = program, [JUDGE_FD] = judge),
        .last_step = before_receiving,
        .context = path_join(&arena, git_dir, "hooks/" GIT_HOOK_NAME)};
    return program < 0 ? -1 : process_start(&launch);
}

static bool place_hook(const char *git_dir, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *hook = path_join(&arena, git_dir, "hooks/" GIT_HOOK_NAME);
    return folder_make(path_folder(&arena, hook), error) &&
           (symlink(PROGRAM_LINK, hook) == 0 || errno == EEXIST ||
            error_set(error, "cannot make %s: %m", hook));
}

/* Passes the sender's bytes on until the hook asks or git ends, and counts them. git alone would
 * take a list of refs of any length, and would not tell us of a pack that it refuses. */
static size_t pass_on(int connection, int input, int hook)
{
    static char piece[PIECE];
    struct pollfd watched[] = {{hook, POLLIN}, {connection, POLLIN}};
    size_t sent = 0;
    (void)setsockopt(input, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){STALL_SECONDS},
                     sizeof(struct timeval));
    for (int64_t deadline = clock_ms() + LONGEST_MS, left; (left = deadline - clock_ms()) > 0;) {
        if (poll(watched, ARRAY_LEN(watched), (int)left) <= 0)
            continue;
        ssize_t size = watched[0].revents ? 0 : recv(connection, piece, sizeof piece, 0);
        sent += size > 0 ? (size_t)size : 0;
        if (size <= 0 || sent > MOST_SENT || send(input, piece, (size_t)size, MSG_NOSIGNAL) != size)
            break;
    }
    shutdown(input, SHUT_WR);
    return sent;
}

static Reception answer_hook(int hook, PushJudge *judge, void *context, Error *error)
{
    AUTO_BUF Buf question = {0};
    AUTO_BUF Buf answer = {0};
    if (!fd_read_all(hook, LONGEST_QUESTION, &question) ||
        !memchr(buf_text(&question), '\0', question.size))
        return RECEPTION_UNFIT;
    size_t start = strlen(question.data) + 1;
    buf_add_char(&answer, REFUSE);
    bool accepted = judge(question.data, (Bytes){question.data + start, question.size - start},
                          context, &answer, error);
    answer.data[0] = accepted ? ACCEPT : REFUSE;
    (void)send(hook, answer.data, answer.size, MSG_NOSIGNAL);
    return accepted ? RECEPTION_ACCEPTED : RECEPTION_REFUSED;
}

Reception git_receive(int connection, const char *git_dir, PushJudge *judge, void *context,
                      Error *error)
{
    int input[2] = {-1, -1}, hook[2] = {-1, -1};
    if (!place_hook(git_dir, error))
        return RECEPTION_NOT_STARTED;
    bool ready = signal(SIGPIPE, SIG_IGN) != SIG_ERR &&
                 socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0 &&
                 socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, hook) == 0;
    pid_t pid = ready ? start_receiver(input[1], connection, hook[1], git_dir) : -1;
    if (pid < 0)
        error_set(error, "cannot start git: %m");
    fd_close(&input[1]);
    fd_close(&hook[1]);
    size_t sent = pid > 0 ? pass_on(connection, input[0], hook[0]) : 0;
    Reception outcome =
        pid > 0 ? answer_hook(hook[0], judge, context, error) : RECEPTION_NOT_STARTED;
    fd_close(&input[0]);
    fd_close(&hook[0]);
    if (pid > 0)
        process_wait(pid, NULL);
    return outcome == RECEPTION_UNFIT && sent <= FLUSH_SIZE ? RECEPTION_EMPTY : outcome;
}
