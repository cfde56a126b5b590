/* Walls for what reads hostile files on our behalf: git, or a library in a forked process. It can
 * read the system's programs and what it is granted, write only its own folder, and reach no host.
 * Its memory is bounded, and its caller bounds its time. */
#pragma once

#include "engine/base/job.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/scratch.h"

#define AUTO_READER CLEANUP(reader_close)

/* `Reader reader = {0}` is closed. */
typedef struct {
    Scratch scratch; /* its folder is `temp` */
    Ruleset ruleset;
    unsigned filter;
    uint64_t memory;
} Reader;

/* Close it either way. */
bool reader_open(Arena *arena, Reader *reader, const Policy *policy, Error *error);
void reader_close(Reader *reader);

/* A file or a whole folder, for those who enter from now on. */
void reader_grant(Reader *reader, const char *path);

/* Puts the calling process behind the walls, for good. It serves as a Launch's last step. */
bool reader_enter(const void *reader);

/* Does the work there, in a fork that has none of our descriptors. What it gives is hostile too. If
 * it is too slow, errno is ETIMEDOUT. */
bool reader_call(const Reader *reader, JobBody *work, void *context, int seconds, Buf *result,
                 Error *error);
