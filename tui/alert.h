/* Tells a person who looks elsewhere that something has come to wait for them. */
#pragma once

#include "tui/console.h"

/* Rings the bell, and sends a notification where the terminal is known to show one. The words are
 * the program's own. */
void alert_ring(Console *console, const char *words);

/* Rings if another process has put something in the Queue since the position `seen` of the record,
 * which starts as -1 and is brought up to date. */
void alert_for_queue(Console *console, int64_t *seen);
