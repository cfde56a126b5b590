/* The Queue's state, shared by the files of this folder. */
#pragma once

#include "tui/review/browser.h"

#include <time.h>

typedef struct {
    Browser browser;
    size_t unfinished; /* rows of that part, whatever the search */
    uint64_t counted;  /* Console.changes, when they were counted */
    time_t drawn_minute;

    Arena marked;
    HistoryPage marks;      /* in that arena, with only their position, id, name and hash */
    DecisionState clearing; /* what the open question would do with them */
    Positions cleared;      /* what the last such answer took out */
} QueueView;

/* marks.c */

HistoryRow *marks_find(const QueueView *view, int64_t position);

/* A mark stays on its bytes when they are checked again, and goes when they leave the queue. */
void marks_follow(Console *console, QueueView *view);

/* ACT_MARK, ACT_MARK_ALL, and ACT_BACK, which drops them. */
void marks_change(void *state, Act act);

/* ACT_REJECT, ACT_REJECT_WITH_REASON and ACT_DISMISS. Each asks first. */
void marks_clear_queue(void *state, Act act);

/* take_back.c */

void take_back_offer(Console *console, void *state);
