/* For a process that stands in for another, and so takes every signal as a message. */
#pragma once

#include <signal.h>

/* Blocks them all, and gives the mask that was in force. */
sigset_t signals_block(void);

/* A signalfd for all of them, which does not wait; or -1. */
int signals_open(void);

/* Lets a blocked signal that is pending take its effect. */
void signals_let_through(int number);

/* Exits with this status, or dies by minus this signal. */
_Noreturn void signals_end_as(int exit);
