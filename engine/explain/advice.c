#include "engine/explain/advice.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, LINE_LIMIT = 1024 * 1024 };

/* In a file, since writing to a pipe could wait. */
static int open_request(const Service *service, const Question *question)
{
    AUTO_JSON json_t *request = mem_require(json_pack(
        "{ss ss? si ss ss}", "address", service->address, "model", service->model, "patience",
        service->patience, "instructions", question->instructions, "question", question->text));
    AUTO_FREE char *text = json_compact(request);
    return fd_in_memory(bytes_of(text));
}

bool advice_start(Advice *advice, const Service *service, const Question *question, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    advice_free(advice);
    const char *program = process_sibling(&arena, "cagecheck-net");
    AUTO_CLOSE int request = open_request(service, question);
    int ends[2];
    if (!program || request < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start cagecheck-net: %m");
    /* Apart, so that suspending the console does not stall the connection. */
    Launch launch = {(const char *[]){program, "chat", NULL},
                     LAUNCH_FDS(request, ends[1], LAUNCH_NOTHING), .apart = true};
    pid_t pid = fcntl(ends[0], F_SETFL, O_NONBLOCK) ? -1 : process_start(&launch);
    fd_close(&ends[1]);
    if (pid < 0) {
        fd_close(&ends[0]);
        return error_set(error, "cannot start %s: %m; `make install` puts it beside cagecheck",
                         program);
    }
    advice->pid = pid;
    advice->fd = ends[0];
    return true;
}

static void keep(char **kept, const char *text)
{
    free(*kept);
    *kept = text ? mem_strdup(text) : NULL;
}

/* The events are those of net/chat.h. */
static void take_event(Advice *advice, Bytes line)
{
    AUTO_JSON json_t *event = json_loadb(line.data, line.size, 0, NULL);
    void *member = json_object_iter(event);
    const char *kind = json_object_iter_key(member);
    const char *text = json_string_value(json_object_iter_value(member));
    if (!text)
        return;
    keep(&advice->waiting, text_equal(kind, "wait") ? text : NULL);
    if (text_equal(kind, "model"))
        keep(&advice->model, text);
    else if (text_equal(kind, "text"))
        buf_add_text(&advice->text, text);
    else if (text_equal(kind, "error"))
        error_set(&advice->failure, "%s", text);
    else if (text_equal(kind, "end"))
        *(text_equal(text, "whole") ? &advice->whole : &advice->out_of_room) = true;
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
    if (got <= 0 || unread->size > LINE_LIMIT) {
        finish(advice);
        return;
    }
    buf_resize(unread, unread->size + (size_t)got);
    size_t taken = 0;
    for (const char *end; (end = memchr(unread->data + taken, '\n', unread->size - taken));) {
        Bytes line = {unread->data + taken, (size_t)(end - unread->data) - taken};
        take_event(advice, line);
        taken += line.size + 1;
    }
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
