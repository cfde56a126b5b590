/* History's state, shared by view.c (the list) and filters.c. */
#pragma once

#include "tui/review/browser.h"

typedef enum {
    FIELD_VERDICT,
    FIELD_DECISION,
    FIELD_RULE,
    FIELD_ORIGIN,
    FIELD_FROM,
    FIELD_TO,
    FIELD_NAME,
    FIELD_BYTES,
    FIELD_COUNT
} FilterField;

typedef struct {
    Browser browser;
    char *values[FIELD_COUNT];

    Arena menu_arena; /* of the menu that is open */
    Strings choices;
    FilterField asked;
} HistoryView;

void history_clear(HistoryView *view);

/* Lifts the search and every other filter, and lists what is left. NULL lifts this one too. */
void history_show_only(HistoryView *view, FilterField field, const char *value);

/* Lists what meets the search and the filters. */
void history_apply(HistoryView *view);

bool history_is_filtered(const HistoryView *view);
void history_draw_filters(const HistoryView *view, Pen *pen);
void history_ask_filter(Console *console, void *state);
