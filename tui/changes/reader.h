/* Reads and compares the files of changes in another process, so that no key waits for that. */
#pragma once

#include "engine/change/folds.h"
#include "tui/console.h"

/* One change as a person reads it, masked. */
typedef struct {
    const char *headline;
    Strings details;
    const char *hunks;
} ChangeReading;

enum { READER_BATCH = 32 };

#define READER_OPENS_PICTURE "Enter or I opens the picture."

/* Set the first four, and leave the rest zero. It must not move. */
typedef struct {
    Console *console;
    Changes *changes;
    const char *base;
    const char *stage; /* the id of the one that has the old files after an apply; or NULL */

    Arena arena;
    ChangeReading *of; /* by a change's index */
    const FoldItem *asked[READER_BATCH];
    size_t asked_count;
} ChangeReader;

/* NULL until it has been read. It lasts until the next call of the other two. */
const ChangeReading *change_reader_get(const ChangeReader *reader, const FoldItem *item);

/* Starts on the first, unless that is under way, and takes the small ones of the rest along. */
void change_reader_ask(ChangeReader *reader, const FoldItem *const *items, size_t count);

/* Leaves it usable. */
void change_reader_forget(ChangeReader *reader);
