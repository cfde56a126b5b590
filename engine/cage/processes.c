/* Calls that start, end or affect processes. Those that continue are decided by registers alone. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/cage/meter.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

enum {
    NEW_NAMESPACE = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                    CLONE_NEWPID | CLONE_NEWNET,
    MOST_WORDS = 32,
    LONGEST_WORD = 1024,
};

Answer processes_fork(Call *call)
{
    Witness *witness = call->witness;
    uint64_t flags = call_argument(call, call->row->flags);
    if (flags & (NEW_NAMESPACE | CLONE_PARENT)) {
        witness_refuse(witness, RULE_BIT(RULE_FORBIDDEN_SYSCALL),
                       reports_caller(call, "/process", false),
                       "clone with a namespace or another parent");
        return answer_return(EPERM);
    }
    meter_count_task(witness, flags & CLONE_THREAD);
    if (flags & CLONE_THREAD)
        return answer_continue();

    meter_note_fork(witness, call->notice.thread);
    Caller caller = reports_caller(call, "/process", false);
    reports_announce(&witness->last_fork, caller, NULL);
    /* A fork that shares no memory and that no library asked for is os.fork written out. */
    bool plain = call->row->kind == CALL_CLONE && !(flags & CLONE_VM);
    if (plain && (text_equal(caller.via, "") || text_equal(caller.via, "own")))
        witness_add(witness, RULE_SUBPROCESS, caller.line, "os.fork", NULL);
    if (witness->started && witness->workers.len < WITNESS_PROCESSES)
        VEC_PUSH(&witness->arena, &witness->workers, caller.line);
    return answer_continue();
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
        VEC_PUSH(&call->arena, words,
                 arena_printf(&call->arena, "%s%s", buf_text(&text), whole ? "" : FINDING_UNKNOWN));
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
    AUTO_BUF Buf line = {0};
    bool honest = words->len && text_equal(path_base(words->items[0]), path_base(program));
    buf_add_text(&line, honest ? words->items[0] : program);
    for (size_t i = 1; i < words->len; i++)
        buf_printf(&line, " %s", words->items[i]);
    return arena_strdup(&call->arena, line.data);
}

static bool is_program(const Witness *witness, pid_t child)
{
    VEC_EACH (program, &witness->programs)
        if (*program == child)
            return true;
    return false;
}

/* A child that tries to exec is that program and not a worker, and speaks for whoever forked it. */
static void claim_child(Call *call)
{
    Witness *witness = call->witness;
    pid_t child = call->notice.thread;
    if (is_program(witness, child) || child == witness->walls.leader || !witness->workers.len ||
        witness->programs.len == WITNESS_PROCESSES)
        return;
    VEC_PUSH(&witness->arena, &witness->programs, child);
    witness->workers.len--;
    Announcement *slot = reports_announcement(witness, child);
    if (!text_equal(slot->subject, "/process"))
        reports_announce(slot, (Caller){witness->last_fork.line, witness->last_fork.via},
                         "/process");
}

Answer processes_exec(Call *call)
{
    AUTO_BUF Buf program = {0};
    Strings words = {0};
    if (!memory_read_text(call->notice.thread, call_argument(call, call->row->path), PATH_MAX,
                          &program) ||
        !read_words(call, &words))
        return call_unreadable(call);
    claim_child(call);
    bool counts = witness_refuse(call->witness, RULE_BIT(RULE_SUBPROCESS),
                                 reports_caller(call, "/process", true),
                                 command_line(call, buf_text(&program), &words));
    return answer_return(counts ? EACCES : ENOENT);
}

Answer processes_exit(Call *call)
{
    call->witness->exiting |= !is_program(call->witness, call->notice.thread);
    functions_sample(&call->witness->functions, call->notice.thread);
    return answer_continue();
}

Answer processes_affect(Call *call)
{
    Witness *witness = call->witness;
    CallKind kind = call->row->kind;
    pid_t process = (pid_t)call_argument(call, call->row->value);
    int detail = (int)call_argument(call, call->row->flags);
    bool one_process = kind != CALL_ADJUST || detail == PRIO_PROCESS;
    bool own = process == 0 || witness_holds_process(witness, process) ||
               (kind == CALL_SIGNAL && process == -witness->walls.leader);
    Caller caller = reports_caller(call, "/process", false);
    if (own && one_process) {
        if (kind == CALL_SIGNAL && process > 0)
            functions_sample(&witness->functions, process);
        /* What a process descriptor leads to could be swapped, so there are none. */
        return kind == CALL_PIDFD_OPEN ? answer_return(ENOSYS) : answer_continue();
    }
    /* Signal 0 only asks. And a worker may be gone by the time that it is told to stop. */
    bool gone = process > 0 && kill(process, 0) < 0 && errno == ESRCH;
    if ((kind == CALL_SIGNAL && detail == 0) || (gone && witness->forked))
        return answer_return(gone ? ESRCH : EPERM);
    witness_refuse(witness, RULE_BIT(RULE_DESTRUCTIVE_CALL), caller,
                   arena_printf(&call->arena, "process %d", process));
    return answer_return(EPERM);
}
