/* Starts programs that the user trusts, and workers of our own, outside any cage. Arguments never
 * pass through a shell. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <sys/types.h>

enum { LAUNCH_NOTHING = -1, LAUNCH_MOST_FDS = 8 };

#define LAUNCH_FDS(...) .fds = {__VA_ARGS__}, .fd_count = ARRAY_LEN(((int[]){__VA_ARGS__}))

/* The program gets default signal handling, whatever a front end has blocked or ignored. */
typedef struct {
    const char *const *argv; /* without a slash, argv[0] is looked for on this process's PATH */
    const char *const *envp; /* NULL for this process's own */
    /* What its descriptors are to be, from 0 up. LAUNCH_NOTHING stands for /dev/null. */
    int fds[LAUNCH_MOST_FDS];
    int fd_count;
    bool apart;        /* in a session of its own, where no terminal or key reaches it */
    int orphan_signal; /* what it gets when this process dies, or 0 */
    /* Runs in the program's process just before it starts, and sets errno to fail; or NULL. */
    bool (*last_step)(const void *context);
    const void *context;
} Launch;

/* Returns once the program runs, or -1 with errno set. */
pid_t process_start(const Launch *launch);

/* Puts the program in this process's place. Returns only on failure, with errno set. */
void process_become(const Launch *launch);

/* As fork. The child gets `orphan_signal`, unless that is 0, when this process dies. The caller
 * must hold no database that the child uses: SQLite's locks do not survive a fork. */
pid_t process_fork(int orphan_signal);

/* The same, and gives each of the two its own end of a socket pair for whole messages. */
pid_t process_fork_joined(int orphan_signal, int *channel);

/* Reaps a child. On failure errno is set, and `status`, which may be NULL, is untouched. */
bool process_wait(pid_t pid, int *status);

typedef struct {
    Bytes input;
    size_t limit; /* on its standard output */
    int seconds;  /* 0 for as long as it takes */
    Buf *out;
    Buf *said;  /* gets the start of its standard error; or NULL */
    int status; /* as from wait, once it has started */
} ProcessTalk;

/* Runs the program to its end with these three streams. One that passes a bound is killed, and
 * errno is then EFBIG or ETIMEDOUT. */
bool process_ask(Launch launch, ProcessTalk *talk, Error *error);

/* The same with no input and no deadline. With a NULL `output`, it inherits every stream. */
bool process_run(const char *const *argv, Buf *output, size_t limit, int *status, Error *error);

/* The path of a program in this one's own folder, or NULL. One that is handed secrets is never
 * taken from PATH or the working directory. */
const char *process_sibling(Arena *arena, const char *name);

/* Adds NAME=VALUE to an environment that has no NULL yet, in place of an earlier value. */
void process_set_variable(Arena *arena, Strings *environment, const char *variable);
