#include "engine/sandbox/witness.h"

#include "engine/base/file.h"
#include "engine/sandbox/command_calls.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/redirect.h"
#include "engine/sandbox/restart.h"
#include "engine/sandbox/walls.h"

#include <errno.h>
#include <fcntl.h>

/* For a call that Landlock governs, or that changes nothing outside its caller. */
static Answer let_continue(Call *call)
{
    (void)call;
    return answer_continue();
}

/* To the program such a call seems to be missing, from which most fall back. */
static Answer withhold(Call *call)
{
    (void)call;
    return answer_return(ENOSYS);
}

/* A call that is newer than the tables might change a file. */
static Answer on_unknown(Call *call)
{
    return call->plan->kind != PLAN_CHECK && call->notice.call.nr <= COMMAND_LAST_KNOWN_CALL
               ? answer_continue()
               : withhold(call);
}

// clang-format off
static const struct {
    Topic topic;
    Answer (*wall)(Call *call);
} calls[CALL_KIND_COUNT] = {
    [CALL_UNKNOWN]    = {TOPIC_UNKNOWN,    on_unknown},
    [CALL_FOREIGN]    = {TOPIC_FOREIGN,    withhold},
    [CALL_FORBIDDEN]  = {TOPIC_FORBIDDEN,  withhold},
    [CALL_OPEN]       = {TOPIC_OPEN,       files_open},
    [CALL_CREAT]      = {TOPIC_OPEN,       files_open},
    [CALL_OPENAT2]    = {TOPIC_OPEN,       files_open},
    [CALL_STAT]       = {TOPIC_PROBE,      let_continue},
    [CALL_STATX]      = {TOPIC_PROBE,      let_continue},
    [CALL_ACCESS]     = {TOPIC_PROBE,      let_continue},
    [CALL_READ_LINK]  = {TOPIC_PROBE,      let_continue},
    [CALL_ENTER]      = {TOPIC_PROBE,      let_continue},
    [CALL_PROBE]      = {TOPIC_PROBE,      let_continue},
    [CALL_WATCH]      = {TOPIC_UNKNOWN,    on_unknown},
    [CALL_LIST]       = {TOPIC_OTHER,      let_continue},
    [CALL_GET_FOLDER] = {TOPIC_OTHER,      let_continue},
    [CALL_UMASK]      = {TOPIC_OTHER,      let_continue},
    [CALL_LOCK]       = {TOPIC_OTHER,      let_continue},
    [CALL_MAKE]       = {TOPIC_MAKE,       let_continue},
    [CALL_REMOVE]     = {TOPIC_REMOVE,     files_remove},
    [CALL_RENAME]     = {TOPIC_MOVE,       let_continue},
    [CALL_LINK]       = {TOPIC_MOVE,       files_move},
    [CALL_TRUNCATE]   = {TOPIC_ATTRIBUTES, attributes_change},
    [CALL_CHMOD]      = {TOPIC_ATTRIBUTES, attributes_change},
    [CALL_CHOWN]      = {TOPIC_ATTRIBUTES, attributes_change},
    [CALL_TIMES]      = {TOPIC_ATTRIBUTES, attributes_change},
    [CALL_XATTR]      = {TOPIC_ATTRIBUTES, attributes_change},
    [CALL_READ_STDIN] = {TOPIC_INPUT,      let_continue},
    [CALL_SOCKET]     = {TOPIC_SOCKET,     sockets_make},
    [CALL_SOCKETPAIR] = {TOPIC_OTHER,      sockets_pair},
    [CALL_CONNECT]    = {TOPIC_ADDRESS,    sockets_connect},
    [CALL_SENDTO]     = {TOPIC_ADDRESS,    sockets_connect},
    [CALL_SENDMSG]    = {TOPIC_ADDRESS,    sockets_connect},
    [CALL_BIND]       = {TOPIC_ADDRESS,    sockets_bind},
    [CALL_LISTEN]     = {TOPIC_ADDRESS,    sockets_listen},
    [CALL_SOCKET_NAME] = {TOPIC_OTHER,     sockets_name},
    [CALL_FORK]       = {TOPIC_FORK,       processes_fork},
    [CALL_CLONE]      = {TOPIC_FORK,       processes_fork},
    [CALL_EXEC]       = {TOPIC_EXEC,       processes_exec},
    [CALL_EXIT]       = {TOPIC_EXIT,       let_continue},
    [CALL_SIGNAL]     = {TOPIC_AFFECT,     processes_affect},
    [CALL_ADJUST]     = {TOPIC_AFFECT,     processes_affect},
    [CALL_PIDFD_OPEN] = {TOPIC_AFFECT,     withhold}, /* what one leads to could be swapped */
    [CALL_MAP]        = {TOPIC_MAP,        let_continue},
    [CALL_CONTROL]    = {TOPIC_CONTROL,    processes_control},
    [CALL_TIMER]      = {TOPIC_OTHER,      restart_at_timer},
    [CALL_CONFINE]    = {TOPIC_OTHER,      opener_confine},
};
// clang-format on

/* Those of openat2 are in memory, and serve only to name the call. */
static uint64_t flags_of(const Call *call)
{
    uint64_t flags = (uint32_t)call_argument(call, call->row->flags);
    if (call->row->kind == CALL_OPENAT2)
        (void)memory_read(call->notice.thread, call_argument(call, call->row->value), &flags,
                          sizeof flags);
    return call->row->kind == CALL_CREAT ? O_WRONLY | O_CREAT | O_TRUNC : flags;
}

Answer witness_pass(Call *call)
{
    __auto_type handling = &calls[call->row->kind];
    const Observer *observer = call->sandbox->started ? call->sandbox->observer : &(Observer){0};
    if (observer->notice)
        observer->notice(call);
    Judge *judge = observer->judges[handling->topic];
    int refusal = judge ? judge(call) : 0;
    if (refusal == JUDGE_HOLD)
        return (Answer){ANSWER_LATER};
    return refusal ? answer_return(refusal == JUDGE_PRETEND ? 0 : refusal) : handling->wall(call);
}

static Call call_of(Sandbox *sandbox, const Notice *notice)
{
    Call call = {sandbox, sandbox->plan, sandbox->context, *notice, filter_row(&notice->call)};
    call.flags = flags_of(&call);
    if (sandbox->started && sandbox->observer->aim &&
        !redirect_is_under_way(sandbox, notice->thread))
        sandbox->observer->aim(&call);
    return call;
}

static Answer conclude(Call *call, Answer answer)
{
    if (answer.kind == ANSWER_CONTINUE && (call->is_aimed[0] || call->is_aimed[1]))
        answer = redirect_begin(call);
    for (size_t at = 0; at < ARRAY_LEN(call->targets); at++)
        if (call->targets[at].path)
            fd_close(&call->targets[at].fd);
    arena_free(&call->arena);
    return answer;
}

/* The filter and the walls meet the new call as they do any other. */
void witness_retry(Sandbox *sandbox, const Notice *notice)
{
    Call call = call_of(sandbox, notice);
    conclude(&call, answer_continue());
}

Answer witness_judge(Sandbox *sandbox, const Notice *notice)
{
    Call call = call_of(sandbox, notice);
    Answer answer;
    if (redirect_is_under_way(sandbox, notice->thread)) {
        answer = calls[call.row->kind].wall(&call);
    } else {
        answer = sandbox->view && sandbox->started ? sandbox->view(&call) : witness_pass(&call);
        restart_note(&call, answer);
    }
    return conclude(&call, answer);
}

CallKind witness_serve(Sandbox *sandbox)
{
    Notice notice;
    if (!notice_receive(sandbox->listener, &notice))
        return CALL_UNKNOWN;
    Answer answer = witness_judge(sandbox, &notice);
    if (!sandbox->frozen || answer.kind == ANSWER_DESCRIPTOR)
        notice_answer(&notice, answer);
    return filter_row(&notice.call)->kind;
}
