/* A question to the record: one table of filters for the console's search line and for the flags of
 * `log`, `approvals` and `report`. All texts are made in the arena. */
#pragma once

#include "db/history.h"
#include "engine/base/day.h"

/* As they stand before a colon. */
Strings query_keys(Arena *arena);
bool query_is_key(const char *name);

/* Sets one filter. A date is a day of `zone`. The error begins with "takes", for the caller to put
 * its flag or key before. */
bool query_set(Arena *arena, const char *name, const char *value, Zone zone, HistoryFilter *filter,
               Error *error);

/* Adds a line of words and KEY:VALUE, where quotes may keep a value's spaces. A word with any other
 * colon is a word. */
bool query_read(Arena *arena, const char *line, Zone zone, HistoryFilter *filter, Error *error);

/* The line with this filter in place of any of its key; without one if the value is NULL. */
const char *query_with(Arena *arena, const char *line, const char *key, const char *value);

/* Some values of the key that fit this start, from the record where that has them. */
Strings query_values(Db *db, Arena *arena, const char *name, const char *start);

/* What the line's last word could become, and where that word starts. */
Strings query_complete(Db *db, Arena *arena, const char *line, size_t *word);

/* With ~ for the home, as a filter takes it. */
const char *query_short_path(Arena *arena, const char *path);
