#include "engine/agent/git_call.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SAID = 4096, NOT_STARTED = 127 };

/* Of git's own variables, only those that say how a server is reached. */
static bool is_inherited(const GitCall *call, const char *variable)
{
    static const char *const kept[] = {
        "GIT_SSH",        "GIT_ASKPASS=",        "GIT_SSL_", "GIT_PROXY",
        "GIT_EXEC_PATH=", "GIT_ALLOW_PROTOCOL=", "GIT_HTTP_"};
    for (size_t at = 0; at < ARRAY_LEN(kept); at++)
        if (text_starts(variable, kept[at]))
            return true;
    return !text_starts(variable, "GIT_") ||
           (call->as_configured &&
            (text_starts(variable, "GIT_CONFIG_") || text_starts(variable, "GIT_CEILING_")));
}

static void put(Arena *arena, Strings *environment, const char *variable)
{
    size_t name = strcspn(variable, "=") + 1;
    VEC_EACH (old, environment)
        if (strncmp(*old, variable, name) == 0) {
            *old = variable;
            return;
        }
    VEC_PUSH(arena, environment, variable);
}

Strings git_call_environment(Arena *arena, const GitCall *call)
{
    static const char *const fixed[] = {"GIT_TERMINAL_PROMPT=0",    "GCM_INTERACTIVE=never",
                                        "GIT_NO_REPLACE_OBJECTS=1", "GIT_DEFAULT_REF_FORMAT=files",
                                        "GIT_ATTR_NOSYSTEM=1",      "LANGUAGE=C"};
    Strings all = {0};
    for (char **variable = environ; *variable; variable++)
        if (is_inherited(call, *variable))
            VEC_PUSH(arena, &all, *variable);
    for (size_t at = 0; at < ARRAY_LEN(fixed); at++)
        put(arena, &all, fixed[at]);
    if (!call->as_configured) {
        put(arena, &all, "GIT_CONFIG_NOSYSTEM=1");
        put(arena, &all, "GIT_CONFIG_GLOBAL=/dev/null");
        put(arena, &all, arena_printf(arena, "GIT_CONFIG_COUNT=%zu", call->settings.len / 2));
        for (size_t at = 0; at < call->settings.len; at++)
            put(arena, &all,
                arena_printf(arena, "GIT_CONFIG_%s_%zu=%s", at % 2 ? "VALUE" : "KEY", at / 2,
                             call->settings.items[at]));
    }
    VEC_EACH (variable, &call->variables)
        put(arena, &all, *variable);
    VEC_PUSH(arena, &all, NULL);
    return all;
}

Strings git_call_arguments(Arena *arena, const GitCall *call, const char *const *words)
{
    Strings argv = {0};
    VEC_PUSH(arena, &argv, "git");
    VEC_PUSH(arena, &argv, "-C");
    VEC_PUSH(arena, &argv, call->folder ? call->folder : "/");
    if (call->git_dir)
        VEC_PUSH(arena, &argv, arena_printf(arena, "--git-dir=%s", call->git_dir));
    for (const char *const *word = words; *word; word++)
        VEC_PUSH(arena, &argv, *word);
    VEC_PUSH(arena, &argv, NULL);
    return argv;
}

void git_call_set(Arena *arena, GitCall *call, const char *key, const char *value)
{
    VEC_PUSH(arena, &call->settings, key);
    VEC_PUSH(arena, &call->settings, value);
}

/* A session of its own has no terminal on which ssh could ask for a passphrase. */
static pid_t start(const Strings *argv, const Strings *environment, const int streams[3])
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    int moved[3];
    for (int at = 0; at < 3; at++)
        moved[at] = fcntl(streams[at], F_DUPFD_CLOEXEC, 3);
    if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && dup2(moved[0], 0) == 0 &&
        dup2(moved[1], 1) == 1 && dup2(moved[2], 2) == 2)
        execvpe("git", (char *const *)argv->items, (char *const *)environment->items);
    _exit(NOT_STARTED);
}

/* Reads until git has ended. A helper that it leaves behind may keep the pipe open for ever. */
static bool collect(pid_t pid, int output, int seconds, size_t limit, Buf *out, Error *error)
{
    enum { PIECE = 64 * 1024 };
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return error_set(error, "cannot watch git: %m");
    struct pollfd watched[] = {{output, POLLIN}, {process, POLLIN}};
    int64_t deadline = clock_ms() + (int64_t)seconds * 1000;
    for (int64_t left; (left = deadline - clock_ms()) > 0;) {
        if (poll(watched, ARRAY_LEN(watched), (int)left) <= 0)
            continue;
        ssize_t size = read(output, buf_reserve(out, PIECE), PIECE);
        buf_resize(out, out->size + (size > 0 ? (size_t)size : 0));
        if (out->size > limit)
            return error_set(error, "git printed more than %zu bytes", limit);
        if (size == 0)
            watched[0].fd = -1;
        if (size <= 0 && watched[1].revents)
            return true;
    }
    return error_set(error, "git gave no answer in %d seconds", seconds);
}

const char *git_call_scrub(Arena *arena, const char *text)
{
    AUTO_BUF Buf out = {0};
    for (const char *mark; (mark = strstr(text, "://"));) {
        buf_add(&out, text, (size_t)(mark - text) + strlen("://"));
        text = mark + strlen("://");
        const char *user = memrchr(text, '@', strcspn(text, " \n"));
        text = user ? user + 1 : text;
        size_t kept = strcspn(text, "? \n'");
        buf_add(&out, text, kept);
        text += kept + strcspn(text + kept, " \n'");
    }
    buf_add_text(&out, text);
    return arena_strdup(arena, buf_text(&out));
}

/* ssh and hooks state the cause first, and git what followed from it. Advice comes after both. */
static const char *cause_in(Arena *arena, const GitAnswer *answer)
{
    if (answer->exit == NOT_STARTED)
        return "git cannot be started; install it";
    AUTO_BUF Buf cause = {0};
    Strings lines = text_split(arena, buf_bytes(&answer->said), '\n');
    VEC_EACH (line, &lines) {
        bool fatal = text_starts(*line, "fatal: ");
        const char *words = fatal ? *line + strlen("fatal: ") : *line;
        size_t size = strlen(words);
        while (size && strchr(" \r.", words[size - 1]))
            size--;
        if (size && !text_starts(words, "hint: "))
            buf_printf(&cause, "%s%.*s", cause.size ? "; " : "", (int)size, words);
        if (fatal)
            break;
    }
    return cause.size ? git_call_scrub(arena, buf_text(&cause)) : "git gave no reason";
}

bool git_call(const GitCall *call, const char *const *words, Bytes input, size_t limit,
              GitAnswer *answer, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings argv = git_call_arguments(&arena, call, words);
    Strings environment = git_call_environment(&arena, call);
    AUTO_CLOSE int given = memfd_create("stdin", MFD_CLOEXEC);
    AUTO_CLOSE int complaints = memfd_create("stderr", MFD_CLOEXEC);
    int ends[2];
    answer->exit = -1;
    if (given < 0 || complaints < 0 || !fd_write_all(given, input) ||
        lseek(given, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, "cannot start git: %m");
    AUTO_CLOSE int output = ends[0];
    pid_t pid = fcntl(output, F_SETFL, O_NONBLOCK) < 0
                    ? -1
                    : start(&argv, &environment, (int[]){given, ends[1], complaints});
    fd_close(&ends[1]);
    if (pid < 0)
        return error_set(error, "cannot start git: %m");
    bool ended = collect(pid, output, call->seconds ? call->seconds : GIT_CALL_SECONDS, limit,
                         &answer->out, error);
    if (!ended) {
        kill(-pid, SIGKILL);
        kill(pid, SIGKILL);
    }
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return error_set(error, "cannot wait for git: %m");
    ssize_t size = pread(complaints, buf_reserve(&answer->said, MOST_SAID), MOST_SAID, 0);
    buf_resize(&answer->said, size > 0 ? (size_t)size : 0);
    if (!ended)
        return false;
    answer->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return answer->exit == 0 || error_set(error, "%s", cause_in(&arena, answer));
}

Bytes git_call_text(Arena *arena, const GitCall *call, const char *const *words, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    return git_call(call, words, bytes_of(""), GIT_LIST_LIMIT, &answer, error)
               ? arena_bytes(arena, buf_bytes(&answer.out))
               : (Bytes){0};
}

void git_answer_free(GitAnswer *answer)
{
    buf_free(&answer->out);
    buf_free(&answer->said);
}
