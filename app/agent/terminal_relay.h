/* Carries keys, output, size and signals between the user's terminal and an agent's. It reads keys
 * only while it is the job in the foreground. */
#pragma once

#include "app/agent/escapes.h"

#include <stdbool.h>
#include <sys/types.h>
#include <termios.h>

/* Stands between the agent and the pipe that its output was given. Both ends are -1 if unused. */
typedef struct {
    int from, to;
    bool has_room; /* for PIPE_BUF bytes, so that writing does not wait */
    PipeFilter filter;
} RelayedPipe;

enum { RELAYED_PIPES = 2 };

typedef struct {
    int users, master;
    RelayedPipe pipes[RELAYED_PIPES]; /* of standard output and error */
    bool wants_keys;    /* it is standard input, or the agent has asked for single keys */
    bool shares_output; /* another program, such as tee, may print there too */

    pid_t job;
    bool is_raw;
    struct termios usual; /* the user's modes, while it is raw */
    char keys[1024];
    size_t waiting; /* keys that the agent's terminal has no room for yet */
    OutputFilter output_filter;
    KeyFilter key_filter;
    PipeFilter both_pipes; /* as a terminal would see them that both lead to */
    bool has_cancelled;
} TerminalRelay;

/* Gives the agent's terminal the size and modes of the user's. */
void terminal_relay_prepare(const TerminalRelay *relay);

/* Call it with every signal blocked. `news` brings a siginfo_t when the job starts, stops or ends.
 * Returns the job's exit status, or minus its signal. */
int terminal_relay_run(TerminalRelay *relay, int news);

/* Afterwards, passes on what is left in the pipes, for as long as their readers take. */
void terminal_relay_drain(TerminalRelay *relay);
