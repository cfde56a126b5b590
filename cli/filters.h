/* The options that are filters of app/query.h. */
#pragma once

#include "cli/command.h"
#include "db/history.h"

// clang-format off
#define OPTION_FROM {"from", "DAY", "on or after: 2026-01-31 (UTC), yesterday, tuesday or 7d", \
                     .kind = ARG_FILTER}
#define OPTION_TO {"to", "DAY", "on or before this day", .kind = ARG_FILTER}
#define OPTION_REPO {"repo", "DIR", "in the repository that holds this folder", .kind = ARG_FOLDER}
#define OPTION_SEARCH {"search", "TEXT", "words and KEY:VALUE filters, as in the console"}
// clang-format on

/* Sets each that was given. */
bool filters_read(const Args *args, HistoryFilter *filter, Error *error);
