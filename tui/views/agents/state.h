/* What the files of the Agents view share. */
#pragma once

#include "app/agent/activity.h"
#include "app/agent/allow.h"
#include "app/agent/launch.h"
#include "tui/console.h"
#include "tui/widgets/list.h"

typedef enum { AGENTS_LIST, AGENTS_REFUSALS, AGENTS_DEEDS, AGENTS_PANES } AgentsPane;

typedef struct {
    Console *console;
    Arena arena; /* of the next three, until the next reading */
    AgentActivities all;
    const char *output; /* of the selected one, while that page is open; or NULL */
    const char *failure;

    ListView agents, refusals;
    Pager deeds;
    AgentsPane focus;
    bool shows_output;

    /* `wakes` is an epoll of `files`, an inotify, and of each run's end. -1 without agents. */
    int wakes, files;
    VEC(int) ends;
    bool is_stale;
    uint64_t changes; /* Console.changes, at the last reading */
    int64_t read_ms;

    /* What an open question is about. The lists may change behind it. */
    Arena asked;
    Workspace asked_of;
    Allowance allowance;
    AgentLaunch launch;
} AgentsView;

/* Each gives NULL if there is none. */
AgentActivity *agents_selected(const AgentsView *view);
const Happening *agents_selected_refusal(const AgentsView *view);

void agents_draw(void *state, Rect area);

/* For a Handler. */
void agents_ask_allow(Console *console, void *state);
void agents_ask_stop(Console *console, void *state);
void agents_ask_start(Console *console, void *state);
