#include "engine/explain/advice.h"

#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/egress/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, NEWS_LIMIT = 1024 * 1024 };

bool advice_start(Advice *advice, const Service *service, const Question *question, Error *error)
{
    AUTO_FREE char *patience = mem_printf("%d", service->patience);
    const char *setup[CHAT_WORDS] = {service->address, service->model, patience,
                                     question->instructions, question->text};
    advice_free(advice);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    pid_t pid = channel_start_net("chat", setup, CHAT_WORDS, ends[1], error);
    if (pid < 0)
        fd_close(&ends[0]);
    else
        *advice = (Advice){.pid = pid, .fd = ends[0]};
    return pid > 0;
}

void advice_tell(const ServiceKeys *keys, ChatNews kind, const char *text)
{
    AUTO_ARENA Arena arena = {0};
    const char *safe = text_valid(&arena, bytes_of(service_mask_keys(&arena, text, keys)));
    const char *news = arena_printf(&arena, "%c%s", kind, safe);
    if (!fd_write_all(CHANNEL_OF_NET, (Bytes){news, strlen(news) + 1}))
        _exit(2);
}

static void keep(char **kept, const char *text)
{
    free(*kept);
    *kept = text ? mem_strdup(text) : NULL;
}

static void take_news(Advice *advice, ChatNews kind, const char *text)
{
    keep(&advice->waiting, kind == CHAT_WAITS ? text : NULL);
    if (kind == CHAT_ASKS)
        keep(&advice->model, text);
    else if (kind == CHAT_SAYS)
        buf_add_text(&advice->text, text);
    else if (kind == CHAT_FAILED)
        error_set(&advice->failure, "%s", text);
    advice->whole |= kind == CHAT_ENDED;
    advice->out_of_room |= kind == CHAT_OUT_OF_ROOM;
}

static int reap(Advice *advice)
{
    int status = 0;
    fd_close(&advice->fd);
    process_wait(advice->pid, &status);
    advice->pid = 0;
    return status;
}

static void finish(Advice *advice)
{
    int status = reap(advice);
    bool failed = advice->failure.message;
    if (WIFEXITED(status) &&
        (failed ? WEXITSTATUS(status) == 2 : !status && (advice->whole || advice->out_of_room)))
        return;
    advice->whole = advice->out_of_room = false;
    if (WIFSIGNALED(status))
        error_set(&advice->failure, "cagecheck-net was ended by a signal (%s); try again",
                  strsignal(WTERMSIG(status)));
    else
        error_set(&advice->failure,
                  "cagecheck-net ended with status %d; run it with --version to see if it starts",
                  WEXITSTATUS(status));
}

void advice_read(Advice *advice)
{
    Buf *unread = &advice->unread;
    if (!advice->pid)
        return;
    ssize_t got = read(advice->fd, buf_reserve(unread, READ_SIZE), READ_SIZE);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (got <= 0 || unread->size > NEWS_LIMIT) {
        finish(advice);
        return;
    }
    buf_resize(unread, unread->size + (size_t)got);
    size_t taken = 0;
    for (size_t size; (size = strlen(unread->data + taken)) < unread->size - taken;
         taken += size + 1)
        take_news(advice, (ChatNews)unread->data[taken], unread->data + taken + 1);
    buf_drop(unread, taken);
}

void advice_stop(Advice *advice)
{
    if (advice->pid) {
        kill(advice->pid, SIGKILL);
        reap(advice);
    }
}

void advice_free(Advice *advice)
{
    advice_stop(advice);
    free(advice->model);
    free(advice->waiting);
    buf_free(&advice->text);
    buf_free(&advice->unread);
    error_free(&advice->failure);
    *advice = (Advice){0};
}
