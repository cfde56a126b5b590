/* The runs of an agent that are under way, and what a person has answered to each. They are files
 * in the workspace's own folder, which no cage can reach, so there is no service to trick. */
#pragma once

#include "engine/workspace/workspace.h"

#include <sys/types.h>

typedef struct {
    const char *file;    /* its supervisor holds a lock on it */
    const char *origin;  /* as the record names it */
    const char *command; /* masked */
    const char *started; /* as clock_now_text gives it */
    const char *policy_path, *policy_text;
    pid_t front, supervisor;
    Strings allowed, declined; /* HOST[:PORT] */
} AgentRun;

typedef VEC(AgentRun) AgentRuns;

typedef enum { RUN_ALLOWS, RUN_DECLINES } RunAnswer;

/* Holds the runs, and all else that passes between a person and the agent. */
const char *runs_folder(Arena *arena, const Workspace *workspace);

/* For a supervisor. The run lasts until runs_end, or as long as this very process. */
bool runs_begin(Arena *arena, const Workspace *workspace, const char *command, AgentRun *run,
                Error *error);
void runs_end(const AgentRun *run);

/* Oldest first. Not for a supervisor, which would lose its lock. */
AgentRuns runs_find(Arena *arena, const Workspace *workspace);

bool runs_is_alive(const AgentRun *run);

/* The file that has those hosts, a line each. */
const char *runs_answers_file(Arena *arena, const AgentRun *run, RunAnswer answer);

/* The run's proxy knows it once this returns. */
bool runs_answer(const AgentRun *run, RunAnswer answer, const char *host, Error *error);

/* Signals `agent start`, as its user could. */
bool runs_signal(const AgentRun *run, int number, Error *error);

/* Becomes readable when the run has ended, however it does; or -1. */
int runs_watch(const AgentRun *run);
