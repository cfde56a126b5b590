/* A cached folder of packages, which lies over an interpreter's own. Each is made in a draft, and
 * gets its name only when it is whole. They lie among CageCheck's own files, which no cage writes.
 */
#pragma once

#include "engine/packages/request.h"

enum { ENVIRONMENT_DAYS = 30 }; /* after its last use, another installation may clear it */

typedef struct {
    const char *folder; /* for PYTHONPATH, with links resolved. Its programs are in `bin` */
    Strings installed;  /* NAME==VERSION, of all that came along too */
    Strings refused;    /* as install_packages gave it */
} Environment;

/* Finds the one for these packages, this Python and the user's index settings, or makes it. */
bool environment_get(Arena *arena, const PackageRequest *request, Environment *environment,
                     Error *error);
