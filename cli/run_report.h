#pragma once

#include "app/record.h"

/* The short report of a command, on standard error. It prints nothing unless something was refused,
 * or a file that runs later was written. */
void run_report(const Record *record);
