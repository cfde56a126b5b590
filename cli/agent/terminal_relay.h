/* Carries keys, output, size and signals between the user's terminal and an agent's. It reads keys
 * only while it is the job in the foreground. */
#pragma once

#include "cli/agent/escapes.h"

#include <stdbool.h>
#include <sys/types.h>
#include <termios.h>

typedef struct {
    int users, master;
    bool wants_keys;    /* it is standard input, or the agent has asked for single keys */
    bool shares_output; /* another program, such as tee, may print there too */

    pid_t job;
    bool is_raw;
    struct termios usual; /* the user's modes, while it is raw */
    char keys[1024];
    size_t waiting; /* keys that the agent's terminal has no room for yet */
    OutputFilter output_filter;
    KeyFilter key_filter;
} TerminalRelay;

/* Gives the agent's terminal the size and modes of the user's. */
void terminal_relay_prepare(const TerminalRelay *relay);

/* Call it with every signal blocked. `news` brings a siginfo_t when the job starts, stops or ends.
 * Returns the job's exit status, or minus its signal. */
int terminal_relay_run(TerminalRelay *relay, int news);
