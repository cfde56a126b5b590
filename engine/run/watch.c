#include "engine/run/watch.h"

#include "engine/walls/command_calls.h"
#include "engine/walls/filter.h"

#include <errno.h>

uint64_t attempt_argument(const Attempt *attempt, unsigned position)
{
    return notice_argument(&attempt->notice, position);
}

/* A call that is newer than the tables might change a file. Programs fall back without it. */
static Answer on_new_call(Attempt *attempt)
{
    bool harmless = !attempt->row && attempt->notice.call.nr <= COMMAND_LAST_KNOWN_CALL;
    return harmless ? answer_continue() : answer_return(ENOSYS);
}

static Answer (*const handlers[CALL_KIND_COUNT])(Attempt *attempt) = {
    [CALL_OPEN] = writes_open,           [CALL_CREAT] = writes_open,
    [CALL_OPENAT2] = writes_open,        [CALL_MAKE] = writes_make,
    [CALL_REMOVE] = writes_remove,       [CALL_RENAME] = writes_move,
    [CALL_LINK] = writes_move,           [CALL_TRUNCATE] = metadata_change,
    [CALL_CHMOD] = metadata_change,      [CALL_CHOWN] = metadata_change,
    [CALL_UTIMENS] = metadata_change,    [CALL_ALTER] = metadata_change,
    [CALL_CONTROL] = metadata_control,   [CALL_SOCKET] = sockets_make,
    [CALL_BIND] = sockets_bind,          [CALL_CONNECT] = sockets_connect,
    [CALL_SENDMSG] = sockets_connect,    [CALL_SIGNAL] = outsiders_affect,
    [CALL_ADJUST] = outsiders_affect,    [CALL_CLONE] = outsiders_forbid,
    [CALL_FORBIDDEN] = outsiders_forbid,
};

void watch_serve(Watch *watch)
{
    Attempt attempt = {watch};
    if (!notice_receive(watch->listener, &attempt.notice))
        return;
    Answer answer = answer_return(ENOSYS);
    if (filter_is_native(&attempt.notice.call)) {
        attempt.row = filter_row(attempt.notice.call.nr);
        bool handled = attempt.row && handlers[attempt.row->kind];
        answer = handled ? handlers[attempt.row->kind](&attempt) : on_new_call(&attempt);
    } else {
        refusals_add(watch, RULE_FORBIDDEN_SYSCALL, "call", "the 32-bit system call ABI", NULL);
    }
    notice_answer(&attempt.notice, answer);
    arena_free(&attempt.arena);
}
