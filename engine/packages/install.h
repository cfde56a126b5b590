/* Runs the user's installer in a cage that reads the system and reaches only their index. */
#pragma once

#include "engine/packages/request.h"

#define INSTALL_TARGET "site-packages"

/* `draft` is an empty private folder, which gets INSTALL_TARGET. Nothing of the installation runs
 * on afterwards. `refused` gets a line for each thing that it tried in vain outside. The
 * rehearsal's limits bound it, and job_must_stop ends it. */
bool install_packages(Arena *arena, const PackageRequest *request, const char *draft,
                      Strings *refused, Error *error);
