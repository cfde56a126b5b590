/* Names and counts the calls that start, end or affect processes. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/judges.h"
#include "engine/check/cage/usage.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

enum { MOST_WORDS = 32, LONGEST_WORD = 1024 };

int processes_judge_fork(Call *call)
{
    Cage *cage = cage_of(call);
    uint64_t flags = call_argument(call, call->row->flags);
    if (flags & SYSCALLS_FOREIGN_CLONE) {
        cage_refuse(cage, RULE_BIT(RULE_FORBIDDEN_SYSCALL), reports_caller(call, "/process", false),
                    "clone with a namespace or another parent");
        return EPERM;
    }
    usage_count_task(cage, flags & CLONE_THREAD);
    if (flags & CLONE_THREAD)
        return 0;

    usage_note_fork(cage, call->notice.thread);
    Caller caller = reports_caller(call, "/process", false);
    reports_announce(&cage->last_fork, caller, NULL);
    /* A fork that shares no memory and that no library asked for is os.fork written out. */
    bool plain = call->row->kind == CALL_CLONE && !(flags & CLONE_VM);
    if (plain && (text_equal(caller.via, "") || text_equal(caller.via, "own")))
        cage_add(cage, RULE_SUBPROCESS, caller.line, "os.fork", NULL);
    if (cage->started && cage->workers.len < CAGE_PROCESSES)
        VEC_PUSH(&cage->arena, &cage->workers, caller.line);
    return 0;
}

static bool read_words(Call *call, Strings *words)
{
    uint64_t list = call_argument(call, call->row->value), word = 0;
    for (; list && words->len < MOST_WORDS; list += sizeof word) {
        if (!memory_read(call->notice.thread, list, &word, sizeof word))
            return false;
        if (!word)
            break;
        AUTO_BUF Buf text = {0};
        bool whole = memory_read_text(call->notice.thread, word, LONGEST_WORD, &text);
        if (!whole && errno != ENAMETOOLONG)
            return false;
        strings_printf(&call->arena, words, "%s%s", buf_text(&text), whole ? "" : FINDING_UNKNOWN);
    }
    if (words->len == MOST_WORDS)
        VEC_PUSH(&call->arena, words, FINDING_UNKNOWN);
    return true;
}

/* The command as the snippet wrote it: a shell's own `sh -c` is left out. The first word is the
 * caller's to choose, so it stands only where it names the program. */
static const char *command_line(Call *call, const char *program, const Strings *words)
{
    if (text_equal(program, "/bin/sh") && words->len >= 3 && text_equal(words->items[1], "-c"))
        return words->items[words->len > 3 && text_equal(words->items[2], "--") ? 3 : 2];
    bool honest = words->len && text_equal(path_base(words->items[0]), path_base(program));
    Strings shown = {0};
    VEC_PUSH(&call->arena, &shown, honest ? words->items[0] : program);
    for (size_t i = 1; i < words->len; i++)
        VEC_PUSH(&call->arena, &shown, words->items[i]);
    return policy_command_line(&call->arena, &shown);
}

/* A child that tries to exec is that program and not a worker, and speaks for whoever forked it. */
static void claim_child(Call *call)
{
    Cage *cage = cage_of(call);
    pid_t child = call->notice.thread;
    if (VEC_HAS(&cage->programs, child) || child == cage->sandbox.leader || !cage->workers.len ||
        cage->programs.len == CAGE_PROCESSES)
        return;
    VEC_PUSH(&cage->arena, &cage->programs, child);
    cage->workers.len--;
    Announcement *slot = reports_announcement(cage, child);
    if (!text_equal(slot->subject, "/process"))
        reports_announce(slot, (Caller){cage->last_fork.line, cage->last_fork.via}, "/process");
}

int processes_judge_exec(Call *call)
{
    AUTO_BUF Buf program = {0};
    Strings words = {0};
    if (!memory_read_text(call->notice.thread, call_argument(call, call->row->path), PATH_MAX,
                          &program) ||
        !read_words(call, &words))
        return cage_unreadable(call);
    claim_child(call);
    bool counts = cage_refuse(cage_of(call), RULE_BIT(RULE_SUBPROCESS),
                              reports_caller(call, "/process", true),
                              command_line(call, buf_text(&program), &words));
    return counts ? EACCES : ENOENT;
}

int processes_judge_exit(Call *call)
{
    cage_of(call)->exiting |= !VEC_HAS(&cage_of(call)->programs, call->notice.thread);
    functions_sample(&cage_of(call)->functions, call->notice.thread);
    return 0;
}

int processes_judge_affect(Call *call)
{
    Cage *cage = cage_of(call);
    CallKind kind = call->row->kind;
    pid_t process = (pid_t)call_argument(call, call->row->value);
    int detail = (int)call_argument(call, call->row->flags);
    bool one_process = kind != CALL_ADJUST || detail == PRIO_PROCESS;
    bool own = process == 0 || sandbox_holds(&cage->sandbox, process) ||
               (kind == CALL_SIGNAL && process == -cage->sandbox.leader);
    Caller caller = reports_caller(call, "/process", false);
    if (own && one_process) {
        if (kind == CALL_SIGNAL && process > 0)
            functions_sample(&cage->functions, process);
        return 0;
    }
    /* Signal 0 only asks. And a worker may be gone by the time that it is told to stop. */
    bool gone = process > 0 && kill(process, 0) < 0 && errno == ESRCH;
    if ((kind == CALL_SIGNAL && detail == 0) || (gone && cage->forked))
        return gone ? ESRCH : EPERM;
    cage_refuse(cage, RULE_BIT(RULE_DESTRUCTIVE_CALL), caller,
                arena_printf(&call->arena, "process %d", process));
    return EPERM;
}
