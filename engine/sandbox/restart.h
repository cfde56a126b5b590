/* A signal fails a call that the witness has not taken up yet with EINTR, which no program expects
 * of mkdir. This says which calls the tracer is to restart. Tracing keeps debuggers out, so of a
 * command only a process that sets a repeating timer is held. */
#pragma once

#include "engine/sandbox/call.h"

Answer restart_at_timer(Call *call);
void restart_note(Call *call, Answer answer);
bool restart_is_due(Sandbox *sandbox, pid_t thread, const struct seccomp_data *call);
