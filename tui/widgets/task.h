/* A dialog that does slow work as a job, and then shows its answer. Closing it stops the work. */
#pragma once

#include "tui/console.h"

/* `doing` and the work's progress are shown meanwhile. The work writes its answer with task_say. */
void task_open(Console *console, const char *title, const char *doing, JobBody *work,
               void *context);

/* The same for work whose reply is a text for `done`, which then takes the dialog's place. */
typedef void TaskDone(Console *console, const char *reply);
void task_open_then(Console *console, const char *title, const char *doing, JobBody *work,
                    void *context, TaskDone *done);

/* Adds a paragraph of untrusted text. */
void task_say(Buf *answer, Role role, const char *format, ...) PRINTF_LIKE(3);
