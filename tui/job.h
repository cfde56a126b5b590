/* The console's jobs, so that the screen never waits for slow work. */
#pragma once

#include "engine/base/job.h"
#include "tui/console.h"

/* Runs in the child, on its copy of the console's memory, with no terminal and no open database. */
typedef bool JobWork(Console *console, void *context, Buf *result, Error *error);

/* Cancels what the job was doing before. */
bool job_start(Job *job, Console *console, JobWork *work, void *context, Error *error);
