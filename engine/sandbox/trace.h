/* Holds processes with ptrace, with no stop but at a signal, for what a seccomp listener cannot do.
 * Where tracing is forbidden, a check or a command does without it, and a rehearsal does not run.
 *
 * Of several filters, an errno outranks a listener, and a trap outranks both. So under an outer
 * filter a check traps its forbidden calls, and the tracer brings them to the witness. With no
 * tracer such a call kills its process.
 *
 * The other uses are in restart.h and redirect.h. A rehearsal's processes are all known by it, and
 * end with it. */
#pragma once

#include "engine/sandbox/sandbox.h"

/* Holds the leader and all that it starts, and sets the sandbox's `tracees`. Any other thread of
 * this process must block SIGCHLD. */
bool trace_all(Sandbox *sandbox);
/* For a rehearsal: returns once none is left. */
void trace_kill_all(Sandbox *sandbox);
void trace_serve(Sandbox *sandbox);
void trace_end(Sandbox *sandbox);

/* From now on holds each thread of a command at each call that names a file, so that any can be
 * aimed. That is slow, and keeps debuggers out. Returns whether this thread is held. */
bool trace_follow(Sandbox *sandbox, pid_t thread);

/* For whoever reaps a command: takes a status from waitpid. Returns true if it was the tracer's
 * alone, and says nothing of the job. */
bool trace_take(Sandbox *sandbox, pid_t thread, int status);
