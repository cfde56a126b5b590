/* A dialog that does slow work as a job, and then shows its answer. Closing it cancels the work. */
#pragma once

#include "tui/job.h"

/* `doing` is shown meanwhile. The work writes its answer with task_say. */
void task_open(Console *console, const char *title, const char *doing, JobWork *work,
               void *context);

/* Adds a paragraph of untrusted text. */
void task_say(Buf *answer, Role role, const char *format, ...) PRINTF_LIKE(3);
