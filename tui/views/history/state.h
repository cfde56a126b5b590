/* What the files of History share. Its state is a Browser, whose search line holds every filter. */
#pragma once

#include "tui/review/browser.h"
#include "tui/review/stamp.h"

void history_ask_filter(Console *console, void *browser);
void history_show_overview(Console *console, void *state);

/* For the days of this line. */
void history_ask_report(Console *console, const char *line);

ListDrawRow history_draw_row, history_draw_approval;
