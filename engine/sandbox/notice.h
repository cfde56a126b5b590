/* One stopped system call, as the witness receives and answers it. */
#pragma once

#include "engine/base/buf.h"

#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    int listener;
    uint64_t id;
    pid_t thread;
    struct seccomp_data call;
} Notice;

typedef enum { ANSWER_RETURN, ANSWER_CONTINUE, ANSWER_DESCRIPTOR, ANSWER_LATER } AnswerKind;

typedef struct {
    AnswerKind kind;
    int error;      /* for RETURN: the call fails with this, or with 0 succeeds undone */
    int descriptor; /* for DESCRIPTOR: the call's result; notice_answer closes it */
    bool close_on_exec;
    int64_t value; /* for RETURN without an error */
} Answer;

Answer answer_return(int error);
Answer answer_result(int result); /* of a call that the witness made, and its errno */
Answer answer_value(int64_t value);
Answer answer_continue(void);
Answer answer_descriptor(int descriptor, bool close_on_exec); /* negative: fails with errno */

/* Asks the kernel, where it can, to switch straight between the caller and the witness. */
void notice_tune(int listener);

/* False if the caller gave up or died first. */
bool notice_receive(int listener, Notice *notice);
void notice_answer(const Notice *notice, Answer answer);

/* Gives the caller a copy of `ours`. Returns its number there, or -1. */
int notice_add(const Notice *notice, int ours, bool close_on_exec);
/* Puts a copy of `ours` in the place of the caller's descriptor. */
bool notice_replace(const Notice *notice, int theirs, int ours, bool close_on_exec);

/* Whether the caller still waits, so that what was read under its id was really its own. */
bool notice_is_live(const Notice *notice);

/* `position` counts from 1. */
uint64_t notice_argument(const Notice *notice, unsigned position);

bool memory_read(pid_t thread, uint64_t address, void *out, size_t size);

/* For a thread that the tracer has stopped. */
bool memory_write_stopped(pid_t thread, uint64_t address, const void *data, size_t size);
/* Only while the caller waits, so that its id has not passed to a stranger. */
bool memory_write(const Notice *notice, uint64_t address, const void *data, size_t size);
/* Appends a C string. Fails with ENAMETOOLONG, having read `limit` bytes, if it is longer. */
bool memory_read_text(pid_t thread, uint64_t address, size_t limit, Buf *out);
