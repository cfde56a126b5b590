/* A progress bar on standard error, where that is a terminal. */
#pragma once

#include <stddef.h>

/* A batch that ends at once shows none. */
void progress_start(size_t count);
void progress_show(size_t done);

/* Shows this ASCII in the place of the bar, and needs no start. */
void progress_say(const char *line);
size_t progress_columns(void);

/* Call it before anything else is printed. A signal that ends the program erases the bar too. */
void progress_erase(void);
