/* Which receipts wait in the queue, and which are versions of one thing. app/queue.h says when one
 * enters and leaves. Call what writes inside a transaction. */
#pragma once

#include "db/history.h"

/* A check takes the place of those of its bytes that were made in the same project, or that import
 * nothing from theirs. */
bool waiting_add(Db *db, const Record *record, Error *error);
bool waiting_remove(Db *db, int64_t position, Error *error);

bool waiting_count(Db *db, QueuePart part, size_t *count, Error *error);

/* The part that it stands in, or stood in. */
bool waiting_part_of(Db *db, int64_t position, QueuePart *part, Error *error);

/* The position of this row if it still waits, or of the check of its bytes that took its place, or
 * 0. */
bool waiting_find(Db *db, const HistoryRow *row, int64_t *position, Error *error);

/* Appends the receipts that were last rejected or dismissed and still are, newest first. */
bool waiting_list_cleared(Db *db, size_t limit, Arena *arena, Positions *positions, Error *error);

/* A `series` is any text that all versions of one thing share. Only its digest is stored. */
bool waiting_join_series(Db *db, int64_t position, const char *series, Error *error);
bool waiting_list_series(Db *db, const char *series, Arena *arena, Positions *positions,
                         Error *error);

/* Appends those of these bytes that wait. Of their rehearsals, just the unfinished unless `all`. */
bool waiting_list_bytes(Db *db, const char *sha256, bool all, Arena *arena, Positions *positions,
                        Error *error);

/* Each gives the id of the last receipt before the record, or NULL: of these bytes; and of other
 * bytes than its own, in one series or approved in another. */
bool waiting_last_of_bytes(Db *db, const Record *record, const char *sha256, Arena *arena,
                           const char **id, Error *error);
bool waiting_last_of_series(Db *db, const Record *record, const char *series,
                            const char *if_approved, Arena *arena, const char **id, Error *error);

/* A file whose hold ends with it. */
typedef struct {
    int64_t position;
    const char *stamp; /* one word, which changes when the file does */
    const char *path;
    bool waits; /* as listed: its receipt is still in the queue */
} WatchedFile;

typedef VEC(WatchedFile) WatchedFiles;

bool waiting_watch(Db *db, const WatchedFile *file, bool watches, Error *error);
bool waiting_list_watched(Db *db, Arena *arena, WatchedFiles *files, Error *error);
