/* Slow work in a forked process, so that its caller never waits for it. The process reports its
 * progress, and then a result or an error. It is stopped when the caller dies, however that
 * happens. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

/* `Job job = {0}` is idle. */
typedef struct {
    pid_t pid;
    int fd; /* readable when job_read has work */
    int stop_signal;
    int64_t started_ms;
    Buf progress; /* what the work last gave to job_report */

    Buf reply; /* so far: the result, or the error's message */
    bool has_unread_order, succeeded, failed, ended;
    Remedy remedy;
} Job;

/* Runs in the child, on its copy of the caller's memory. */
typedef bool JobBody(void *context, Buf *result, Error *error);

/* The job must be idle. `stop_signal` is SIGTERM, or SIGKILL for work that may not linger. The
 * caller must hold no open database: SQLite's locks do not survive a fork. */
bool job_start(Job *job, int stop_signal, JobBody *work, void *context, Error *error);

bool job_is_running(const Job *job);

/* Gives a job what it waits for in job_receive. From then on it is `job`, which must be idle, and
 * `waiting` is idle. If it has ended or never ran, this fails and changes neither. */
bool job_send(Job *waiting, Bytes order, Job *job);

/* Whether it ended before it had taken that, so that the work is still to be started. */
bool job_missed_order(const Job *job);

/* Takes the messages that have come, without waiting. Returns whether the work has ended. */
bool job_read(Job *job);

/* The same until the work has ended, or until a deadline by clock_ms. */
bool job_wait(Job *job, int64_t deadline);

/* Once it has ended: gives its result or its error, and leaves the job idle. */
bool job_finish(Job *job, Buf *result, Error *error);

/* Asks the work to end, and leaves the job idle at once. Its process is left to job_reap_stopped.
 */
void job_stop(Job *job);

/* Collects the stopped jobs that have ended, and kills those that are overdue. Returns in how many
 * milliseconds to call it again, or -1 if none is left. */
int job_reap_stopped(void);

/* Stops the job and waits until it is gone. */
void job_cancel(Job *job);

/* The rest is for the work. Outside a job, a report goes nowhere. */
void job_report(const char *progress);

/* For work that waits long: lets go of its caller's files and their locks, all but `kept` or -1. */
void job_close_inherited(int kept);

/* Sleeps until job_send gives it something, and appends that. Returns false if it is to stop, or if
 * `other`, a descriptor or -1, is readable first. */
bool job_receive(Buf *order, int other);

/* SIGTERM, SIGINT and SIGHUP end a process at once, except between these two calls. There the work
 * has something to clean up: it asks job_must_stop often, and job_allow_stop then ends the process.
 * So does a deadline, if that comes first. They do not nest, and serve any process that has no
 * handler. */
void job_defer_stop(void);
bool job_must_stop(void);
void job_allow_stop(void);
