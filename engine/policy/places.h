/* Where the user's and CageCheck's own files are, by the environment. Paths are absolute and
 * normal, and need not exist. */
#pragma once

#include "engine/base/vec.h"

typedef struct {
    const char *home;
    const char *config;   /* $XDG_CONFIG_HOME/cagecheck */
    const char *data;     /* $XDG_DATA_HOME/cagecheck */
    const char *database; /* $CAGECHECK_DB, or audit.db in `data` */
} Places;

Places places_find(Arena *arena);

/* For a path at or under a caged agent's clone or home, the rest of it from there; else NULL. They
 * lie in the data folder, and are the agent's and not CageCheck's own. */
const char *places_in_workspace(const char *path);

/* The path as the user means it: from the working directory, with a leading ~ expanded. */
char *places_absolute(Arena *arena, const char *home, const char *path);

/* The database at this path, and each file that SQLite may keep beside it; none for NULL. */
Strings places_database_files(Arena *arena, const char *database);

/* Where the ending of one of those journals begins, or else the path's end. */
const char *places_journal_ending(const char *path);
