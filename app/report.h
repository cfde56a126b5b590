/* A period's overview, its approved holds and the chain's head, as a document. */
#pragma once

#include "db/overview.h"

#include <stdio.h>

typedef enum { REPORT_MARKDOWN, REPORT_CSV, REPORT_JSON } ReportFormat;

typedef struct {
    ReportFormat format;
    const char *since, *until; /* as a filter has them; either may be NULL */
    Zone zone;                 /* of its days. Its times are in UTC */
} ReportRequest;

/* Writes as it reads, so its memory does not grow with the period. No text from the record becomes
 * markup, a formula or an escape. The caller checks the stream. */
bool report_write(Db *db, ReportRequest request, FILE *out, Error *error);

/* Appends the oldest of what waits for review now, whatever the filter's days. */
bool report_longest_waiting(Db *db, HistoryFilter filter, size_t most, Arena *arena,
                            HistoryPage *rows, Error *error);
