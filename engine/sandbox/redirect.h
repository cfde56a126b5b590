/* Has a traced thread make its call again, about another path. That is for the calls that
 * nobody can make for it, such as chdir and execve. The kernel's walls judge the new call.
 *
 * The thread is stopped before it returns, maps room for the new arguments if it has none, makes
 * the call, and gets its registers back. A signal on the way makes it start afresh. */
#pragma once

#include "engine/sandbox/call.h"

/* For an exec of the file that is open as `fd`. If that is a script, puts its interpreter, and at
 * most one argument, before its name in the call's words, and gives the interpreter; else NULL. */
const char *redirect_add_interpreter(Call *call, int fd, const char *script);

/* For a call that was aimed. Gives the answer to it. */
Answer redirect_begin(Call *call);

/* At the end of a call that went well, which is `ended`: has the thread put this seccomp program on
 * its process, and go on as if nothing had happened. If that works, it sets `was_given_filter`. */
void redirect_add_filter(Sandbox *sandbox, Tracee *thread, const struct seccomp_data *ended,
                         Bytes program);

/* Whether what this thread now calls is the new call. */
bool redirect_is_under_way(const Sandbox *sandbox, pid_t thread);

/* For the tracer, at the stop that redirect_begin asked for and at those of system calls. Returns
 * whether the thread is to stop at calls. */
bool redirect_advance(Sandbox *sandbox, Tracee *thread, bool at_call);

/* At any other stop. With `start_again`, a thread that is not in the new call yet gets the old one.
 */
void redirect_end(Sandbox *sandbox, Tracee *thread, bool start_again);
