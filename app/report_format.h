/* How one format writes a report, for app/report.c alone. */
#pragma once

#include "db/overview.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    const char *since, *until, *made; /* the first two may be NULL */
    const char *head;                 /* NULL for an empty record */
    int64_t records;
    Overview overview;
    NameCounts top[FACET_COUNT];
    size_t waiting;
    HistoryPage longest;
    uint64_t holds; /* that have been written */
} Report;

typedef struct {
    void (*begin)(const Report *report, Arena *arena);
    void (*add_hold)(const Report *report, const HistoryRow *approval, Arena *arena);
    const char *end, *end_of_none;
} ReportWriter;

extern const ReportWriter report_markdown, report_csv, report_json;
