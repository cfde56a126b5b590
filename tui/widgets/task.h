/* A dialog that does slow work as a job, and then shows its answer. Closing it stops the work. */
#pragma once

#include "tui/console.h"

typedef void TaskDone(Console *console, const char *reply);

/* `doing` and the work's progress are shown meanwhile. The work writes its answer with task_say, or
 * else a text for `done`, which then takes the dialog's place. */
void task_open(Console *console, const char *title, const char *doing, JobBody *work, void *context,
               TaskDone *done);

/* Adds a paragraph of untrusted text. */
void task_say(Buf *answer, Role role, const char *format, ...) PRINTF_LIKE(3);
