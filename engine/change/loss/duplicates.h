/* Finds where else in the folders some bytes stand. No secret is read for that. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/policy/policy.h"

typedef enum {
    COPY_NEW = 1,       /* a file that the changes leave */
    COPY_OLD = 2,       /* one as it was before its change */
    COPY_GONE = 4,      /* the same, where that removes it */
    COPY_UNTOUCHED = 8, /* one that no change names */
} CopyPlace;

typedef struct Copy {
    Content of;
    unsigned places;
    const char *found; /* its path from its folder, or NULL */
    struct Copy *next;
} Copy;

/* Set the first three, and leave the rest zero. */
typedef struct {
    const Future *future;
    const Policy *policy;
    const Strings *folders;
    Map sizes, inodes, wanted;
    size_t untouched; /* how many that are not found yet could be such a file */
    size_t entries_left;
} Duplicates;

/* It must outlast the search. */
void duplicates_want(Duplicates *copies, Copy *copy);

/* A regular file that may be a copy. */
void duplicates_offer(Duplicates *copies, CopyPlace place, Content content, const char *name);

/* Offers the files that no change names, until all is found or it has met this many entries. */
void duplicates_search(Duplicates *copies, size_t most_entries);
