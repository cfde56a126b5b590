/* A long rehearsal's output and progress, on standard error as they come: masked, with nothing that
 * a terminal would obey, and behind a margin. A short run shows nothing here. */
#pragma once

#include "app/live_lines.h"

typedef struct {
    LiveLines lines;
    size_t shown; /* bytes. Past a bound, a flood is shown no more */
    bool is_long;
} LiveOutput;

/* The credentials in the code and its arguments are masked wherever it prints them. */
Onlooker live_output_start(LiveOutput *live, Bytes code, const Strings *args);
void live_output_free(LiveOutput *live);
