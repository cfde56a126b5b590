/* What agents are doing now: their runs, their last refusals and their pushes. */
#pragma once

#include "app/agent_log.h"
#include "engine/workspace/runs.h"

typedef enum {
    HOST_NOT_ASKED, /* the refusal is about something else, or allowing would not lift it */
    HOST_WAITS,     /* for a person's answer, while its run lasts */
    HOST_LEFT,      /* refused: it was declined, or its run is over */
    HOST_GIVEN,
} HostState;

/* Its text is masked and untrusted. */
typedef struct {
    int64_t position;
    const char *at;
    AgentEvent event;
    size_t times;     /* that it happened lately; these are of the last */
    const char *host; /* HOST:PORT, unless HOST_NOT_ASKED */
    HostState state;
} Happening;

typedef VEC(Happening) Happenings;

/* Whether two refusals are of one host, or of one target by one rule. */
bool activity_is_alike(const Happening *one, const Happening *other);

typedef struct {
    Workspace workspace;
    AgentRuns runs;
    size_t unread; /* of the messages that it was sent */

    /* From the record, newest first, once activity_read has been called. */
    Happenings refusals; /* one for each host or target; the hosts that wait lead */
    Happenings deeds;    /* its starts, pushes and ends, and what people answered */
    size_t waiting;      /* hosts */
    bool is_read;
} AgentActivity;

typedef VEC(AgentActivity) AgentActivities;

/* Of every workspace, those that run first. The record is read for just those. */
bool activity_list(Db *db, Arena *arena, const Policy *policy, AgentActivities *all, Error *error);

bool activity_read(Db *db, Arena *arena, AgentActivity *agent, Error *error);
