/* History's state, shared by view.c (the list and the search) and filters.c. */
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
    Document search;
    uint64_t searched; /* the revision of `search` that the rows are for */
    bool searching;    /* keys go to the search line */
    char *values[FIELD_COUNT];

    Arena menu_arena; /* of the menu that is open */
    Strings choices;
    FilterField asked;
} HistoryView;

/* Call history_apply afterwards. A NULL value lifts the condition. */
void history_set(HistoryView *view, FilterField field, const char *value);
void history_clear(HistoryView *view);

/* Lists what meets the search and the filters. */
void history_apply(HistoryView *view);

bool history_is_filtered(const HistoryView *view);
void history_draw_filters(const HistoryView *view, Pen *pen);
void history_ask_filter(Console *console, void *state);
