/* The files that CageCheck puts in an agent's home. The home is hostile, so no link is followed.
 * What was given is noted outside it, to tell which files the agent has changed. */
#pragma once

#include "engine/base/json.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    json_t *before, *now; /* a name from the home, to the hash of what was given */
} Home;

enum { HOME_LARGEST_FILE = 4 * 1024 * 1024 };

Home home_open(Arena *arena, const Workspace *workspace);
void home_close(Home *home);

/* The agent's changes last until the content to give changes. Its version is then kept beside the
 * new one. On failure errno is set. */
bool home_give(Home *home, const char *name, Bytes content, mode_t mode);

/* For a file of placeholders, whose earlier versions are worth nothing. */
bool home_give_anew(Home *home, const char *name, Bytes content);

/* Removes what was once given under this folder, is unchanged, and has not been given now. */
void home_take_back(Home *home, const char *folder);

/* Whether the file is as it was given. */
bool home_is_given(const Home *home, const char *name);

bool home_save(Home *home, Error *error);
