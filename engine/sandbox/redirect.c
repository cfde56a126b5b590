#include "engine/sandbox/redirect.h"

#include "engine/sandbox/registers.h"

#include <errno.h>
#include <linux/filter.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LEAST_ROOM = 16384, MOST_ARGUMENTS = 1 << 20, WORD = sizeof(uint64_t) };

struct Redirect {
    enum { TO_STOP, TO_MAP, MAPPING, TO_CALL, CALLING } stage;
    struct seccomp_data old;
    bool
        adds_filter; /* and the old call is over. `list` is a sock_fprog, and `texts` its program */
    const WatchedCall *row;
    Registers saved;
    /* What goes into the room: a list of arguments, and then texts. */
    Buf list, texts;
    size_t new_words;  /* the first of the list, which are offsets in `texts` until there is room */
    size_t offsets[2]; /* of the paths, plus one; 0 for one that stays */
};

static size_t add_text(Redirect *redirect, const char *text)
{
    size_t offset = redirect->texts.size;
    buf_add(&redirect->texts, text, strlen(text) + 1);
    return offset;
}

/* Returns an errno, or 0. */
static int list_arguments(Call *call, Redirect *redirect)
{
    VEC_EACH (word, &call->words)
        buf_add(&redirect->list, &(uint64_t){add_text(redirect, *word)}, WORD);
    redirect->new_words = call->words.len;
    uint64_t old = call_argument(call, call->row->value), word = 0;
    for (size_t at = 0; old && (!at || word); at++) {
        if (at == MOST_ARGUMENTS)
            return E2BIG;
        if (!memory_read(call->notice.thread, old + at * WORD, &word, WORD))
            return EFAULT;
        if (!word)
            break;
        if (at)
            buf_add(&redirect->list, &word, WORD);
    }
    buf_add(&redirect->list, &(uint64_t){0}, WORD);
    return 0;
}

const char *redirect_add_interpreter(Call *call, int fd, const char *script)
{
    enum { FIRST_LINE = 256 }; /* as much of it as the kernel reads */
    char start[FIRST_LINE] = "", *line = start + 2;
    if (read(fd, start, sizeof start - 1) < 2 || start[0] != '#' || start[1] != '!')
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    for (size_t size = strlen(line); size && strchr(" \t", line[size - 1]); size--)
        line[size - 1] = '\0';
    line += strspn(line, " \t");
    const char *interpreter = arena_copy(&call->arena, line, strcspn(line, " \t"));
    line += strlen(interpreter);
    line += strspn(line, " \t");
    Strings words = {0};
    VEC_PUSH(&call->arena, &words, interpreter);
    if (*line)
        VEC_PUSH(&call->arena, &words, arena_strdup(&call->arena, line));
    VEC_PUSH(&call->arena, &words, script);
    for (size_t at = 1; at < call->words.len; at++)
        VEC_PUSH(&call->arena, &words, call->words.items[at]);
    call->words = words;
    return interpreter;
}

static Redirect *begin(Sandbox *sandbox, Tracee *thread, const struct seccomp_data *old)
{
    redirect_end(sandbox, thread, false);
    sandbox->redirects++;
    thread->redirect = mem_alloc(sizeof *thread->redirect);
    thread->redirect->old = *old;
    return thread->redirect;
}

void redirect_add_filter(Sandbox *sandbox, Tracee *thread, const struct seccomp_data *ended,
                         Bytes program)
{
    Redirect *redirect = begin(sandbox, thread, ended);
    redirect->adds_filter = true;
    buf_add(&redirect->list, (uint64_t[]){program.size / sizeof(struct sock_filter), 0}, 2 * WORD);
    buf_add(&redirect->texts, program.data, program.size);
}

Answer redirect_begin(Call *call)
{
    Tracee *thread = sandbox_thread(call->sandbox, call->notice.thread);
    if (!thread || !call->row->path)
        return answer_return(EACCES);
    Redirect *redirect = begin(call->sandbox, thread, &call->notice.call);
    redirect->row = call->row;
    for (size_t at = 0; at < ARRAY_LEN(redirect->offsets); at++)
        if (call->is_aimed[at])
            redirect->offsets[at] = add_text(redirect, call->given[at]) + 1;
    int cause = call->words.len ? list_arguments(call, redirect) : 0;
    if (!cause && ptrace(PTRACE_INTERRUPT, thread->id, 0, 0) < 0)
        cause = errno;
    if (cause)
        redirect_end(call->sandbox, thread, false);
    return answer_return(cause ? cause : RESTART_ALWAYS);
}

bool redirect_is_under_way(const Sandbox *sandbox, pid_t thread)
{
    const Tracee *tracee = sandbox->redirects ? sandbox_thread(sandbox, thread) : NULL;
    return tracee && tracee->redirect && tracee->redirect->stage == CALLING;
}

/* Its next step is to make this call. */
static void prepare(const Tracee *thread, const struct seccomp_data *call)
{
    Registers registers = thread->redirect->saved;
    unsigned long long *places[] = ARGUMENT_PLACES(registers);
    for (size_t at = 0; at < ARRAY_LEN(places); at++)
        *places[at] = call->args[at];
    SET_NUMBER(registers, (unsigned)call->nr);
    NEXT_STEP(registers) = thread->redirect->old.instruction_pointer - CALL_STEP_SIZE;
    (void)registers_set(thread->id, &registers);
}

/* As it was before the redirect: about to make the old call, unless that is over. */
static void put_back(const Tracee *thread)
{
    if (thread->redirect->adds_filter)
        (void)registers_set(thread->id, &thread->redirect->saved);
    else
        prepare(thread, &thread->redirect->old);
}

static void note_filter(Sandbox *sandbox, pid_t id)
{
    AUTO_ARENA Arena arena = {0};
    VEC_EACH (each, &sandbox->threads)
        each->was_given_filter |=
            access(arena_printf(&arena, "/proc/%d/task/%d", id, each->id), F_OK) == 0;
}

/* The old call returns this. */
static bool conclude(Sandbox *sandbox, Tracee *thread, long result)
{
    bool starts_again = !TRACER_SEES_RESTARTS && result <= -RESTART_IF_ASKED;
    if (thread->redirect->adds_filter && !result)
        note_filter(sandbox, thread->id);
    if (!starts_again && !thread->redirect->adds_filter) {
        Registers registers = thread->redirect->saved;
        RESULT(registers) = (unsigned long)result;
        NEXT_STEP(registers) = thread->redirect->old.instruction_pointer;
        (void)registers_set(thread->id, &registers);
    } else {
        put_back(thread);
    }
    redirect_end(sandbox, thread, false);
    return false;
}

static size_t room_needed(const Redirect *redirect)
{
    return MAX(redirect->list.size + redirect->texts.size, LEAST_ROOM);
}

/* With its list at `room`, and the texts after that. */
static struct seccomp_data new_call(Redirect *redirect, uint64_t room)
{
    uint64_t texts = room + redirect->list.size, *words = (void *)redirect->list.data;
    if (redirect->adds_filter) {
        words[1] = texts;
        /* Threads with different filters could not be given one more by their own program. */
        return (struct seccomp_data){
            SYS_seccomp, .args = {SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, room}};
    }
    struct seccomp_data call = redirect->old;
    for (size_t at = 0; at < redirect->new_words; at++)
        words[at] += texts;
    if (redirect->new_words)
        call.args[redirect->row->value - 1] = room;
    const unsigned positions[] = {redirect->row->path, redirect->row->path2};
    for (size_t at = 0; at < ARRAY_LEN(positions); at++)
        if (redirect->offsets[at])
            call.args[positions[at] - 1] = texts + redirect->offsets[at] - 1;
    return call;
}

static bool prepare_call(Sandbox *sandbox, Tracee *thread)
{
    Redirect *redirect = thread->redirect;
    struct seccomp_data call = new_call(redirect, thread->room);
    buf_add(&redirect->list, redirect->texts.data, redirect->texts.size);
    if (!memory_write_stopped(thread->id, thread->room, redirect->list.data, redirect->list.size)) {
        thread->room_size = 0;
        return conclude(sandbox, thread, -EFAULT);
    }
    prepare(thread, &call);
    redirect->stage = TO_CALL;
    return true;
}

bool redirect_advance(Sandbox *sandbox, Tracee *thread, bool at_call)
{
    Redirect *redirect = thread->redirect;
    Registers now;
    if (!redirect)
        return false;
    if (!at_call && redirect->stage != TO_STOP) /* as when its job is continued */
        return true;
    if (redirect->stage == TO_MAP || redirect->stage == TO_CALL) {
        redirect->stage++;
        return true;
    }
    if (!registers_get(thread->id, &now))
        return false;
    if (redirect->stage == TO_STOP) {
        redirect->saved = now;
        if (thread->room_size >= room_needed(redirect))
            return prepare_call(sandbox, thread);
        prepare(thread, &(struct seccomp_data){
                            SYS_mmap, .args = {0, room_needed(redirect), PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1ULL}});
        redirect->stage = TO_MAP;
        return true;
    }
    if (redirect->stage == CALLING || (long)RESULT(now) < 0)
        return conclude(sandbox, thread, (long)RESULT(now));
    thread->room = RESULT(now);
    thread->room_size = room_needed(redirect);
    return prepare_call(sandbox, thread);
}

void redirect_end(Sandbox *sandbox, Tracee *thread, bool start_again)
{
    Redirect *redirect = thread->redirect;
    if (!redirect)
        return;
    if (start_again && redirect->stage != TO_STOP)
        put_back(thread);
    buf_free(&redirect->list);
    buf_free(&redirect->texts);
    free(redirect);
    thread->redirect = NULL;
    sandbox->redirects--;
}
