/* The search line of a browser's list. The callbacks take a state that starts with a Browser. */
#pragma once

#include "tui/review/browser.h"

/* For a View. Leaving the list ends the typing. */
bool search_is_typing(void *state);
void search_type(void *state, Key key);
void search_paste(Console *console, void *state, Bytes text);

/* For a Handler: ACT_SEARCH, ACT_ERASE_SEARCH, ACT_LIFT, and ACT_NEXT_PANE, which completes. */
void search_act(void *state, Act act);
bool search_can_start(void *state);
bool search_can_lift(void *state);

/* The next refresh lists what the line finds. */
void search_set(Browser *browser, const char *line);
void search_clear(Browser *browser);

/* On the lower edge of the list's box. */
void search_draw(const Browser *browser, Rect box);
bool search_leaves_room(const Browser *browser, Rect box); /* there, for a caption */
