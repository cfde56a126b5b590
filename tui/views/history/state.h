/* History's state, shared by its files. The search line holds every filter. */
#pragma once

#include "tui/review/browser.h"
#include "tui/term/glyph.h"

typedef struct {
    Browser browser;

    Arena asking; /* of the menu or the prompt that is open */
    Strings choices;
    const char *asked; /* a filter's key, or the line that a report is for */
} HistoryView;

/* filters.c */
void history_ask_filter(Console *console, void *state);

/* overview.c */
void history_show_overview(Console *console, void *state);

/* report.c: for the days of this line. */
void history_ask_report(HistoryView *view, const char *line);

/* rows.c */
typedef struct {
    Glyph sign, bar;
    Role role;
} VerdictLook;

extern const VerdictLook history_looks[VERDICT_COUNT];
ListDrawRow history_draw_row, history_draw_approval;
