/* Tells a person who looks elsewhere that something has come to wait for them. */
#pragma once

#include "tui/console.h"

/* Rings the bell, and sends a notification where the terminal is known to show one. The words are
 * the program's own. */
void alert_ring(Console *console, const char *words);

/* Rings if another process has put something in the Queue since that position of the record. */
void alert_for_queue(Console *console, Db *db, int64_t since);
