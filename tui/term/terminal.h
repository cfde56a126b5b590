/* Owns the terminal's modes and the process's signals. One routine gives the terminal back, and
 * every way out reaches it: terminal_stop, a suspension, a fatal signal, a crash and exit(). */
#pragma once

#include "engine/base/error.h"

/* Fails if there is no terminal, or its type cannot draw a screen. It changes nothing. */
bool terminal_check(Error *error);

bool terminal_start(Error *error);

/* If a signal asked for the end, the process then dies of that signal. */
void terminal_stop(void);

/* Lends the terminal to another program, and takes it back. Meanwhile Ctrl-C is that program's
 * alone, Ctrl-Z stops both, and a signal to end waits for terminal_take_signals. */
void terminal_lend(void);
void terminal_take_back(void);

/* Stops the job as Ctrl-Z does, and returns when it is continued. */
void terminal_suspend(void);

/* While it is on, the terminal reports clicks and the wheel, and selects text only with Shift. */
void terminal_set_mouse(bool on);
bool terminal_has_mouse(void);

/* Makes the next frame paint every cell. */
void terminal_repaint(void);

/* Readable when signals have arrived; terminal_take_signals then deals with them. It returns
 * whether one asks the program to end: finish up and call terminal_stop. Otherwise draw again. */
int terminal_signal_fd(void);
bool terminal_take_signals(void);

/* For a forked child: default signals, and no way to touch the terminal. */
void terminal_disown(void);
