/* Counts of the rows that meet a filter. They are taken a stretch at a time, so that neither a
 * writer nor a key waits for a long period to be counted. */
#pragma once

#include "db/history.h"
#include "engine/base/day.h"

#define AUTO_OVERVIEW CLEANUP(overview_free)

typedef enum { FACET_RULE, FACET_TARGET, FACET_AGENT, FACET_REPOSITORY, FACET_COUNT } Facet;

/* What a facet is called, and the filter that leads to the rows of one of its names. */
typedef struct {
    const char *field, *heading, *key;
} FacetTerms;

extern const FacetTerms overview_facets[FACET_COUNT];

typedef struct {
    const char *name; /* untrusted, and on one line */
    uint64_t count;
} NameCount;

typedef VEC(NameCount) NameCounts;

typedef struct {
    Arena arena;
    Map counts;
    uint64_t slack; /* the most by which one may fall short, as rare names were dropped for room */
} FacetCounts;

typedef struct {
    Day day;
    uint64_t verdicts[VERDICT_COUNT];
} DayCounts;

/* Set `filter`, whose text the owner keeps, and `zone`, and leave the rest zero. Agents' attempts
 * and events count among the facets. */
typedef struct {
    HistoryFilter filter;
    Zone zone;
    bool is_whole;
    Arena arena;
    uint64_t verdicts[VERDICT_COUNT];
    VEC(DayCounts) days; /* those that have a receipt, newest first */
    FacetCounts facets[FACET_COUNT];
} Overview;

/* Counts on into the past, for about this long. */
bool overview_count(Db *db, Overview *overview, int64_t ms, Error *error);

/* The commonest first. They are in the arena. */
NameCounts overview_top(const Overview *overview, Facet facet, size_t most, Arena *arena);

void overview_free(Overview *overview);
