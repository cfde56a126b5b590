/* Holds processes with ptrace, with no stop but at a signal, for the two things that a seccomp
 * listener cannot do. No wall rests on it, and where tracing is forbidden it is left out.
 *
 * Of several filters, an errno outranks a listener, and a trap outranks both. So under an outer
 * filter a check traps its forbidden calls, and the tracer brings them to the witness. With no
 * tracer such a call kills its process.
 *
 * The other is in restart.h. */
#pragma once

#include "engine/sandbox/sandbox.h"

/* For a check: holds the leader and all that it starts, and sets the sandbox's `tracees`. */
void trace_check(Sandbox *sandbox);
void trace_serve(Sandbox *sandbox);
void trace_end(Sandbox *sandbox);

/* For whoever reaps a command: takes a status from waitpid. Returns true if it was the tracer's
 * alone, and says nothing of the job. */
bool trace_take(Sandbox *sandbox, pid_t thread, int status);
