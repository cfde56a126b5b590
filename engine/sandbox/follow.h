/* What the tracer does at the calls of a command that trace_follow holds. */
#pragma once

#include "engine/sandbox/sandbox.h"

/* At a call's start or end, for a thread that has no redirect under way. It may begin one. */
void follow_call(Sandbox *sandbox, Tracee *thread);

/* Whether it is to stop at the next start or end of any call. */
bool follow_steps(const Tracee *thread);
