/* What an apply or undo does, written down before it starts.
 *
 * The folders have two sides, old and new, and an item is a file of any type with its place on
 * each. To cross, every item that moves is first taken out to a slot of its own; then the journal's
 * side is turned; then every item is put in at its other place. So at any moment each item is
 * either in its slot or in its place on the journal's side, and to put in what waits makes that
 * side whole. That is all that recovery is, and an undo is an apply the other way. */
#pragma once

#include "engine/base/map.h"
#include "engine/change/changes.h"

typedef enum { SIDE_OLD, SIDE_NEW } JournalSide;

typedef enum {
    ITEM_OLD,    /* removed, or replaced by a new one */
    ITEM_NEW,    /* made from its `source` in the stage */
    ITEM_LINKED, /* a new name of the real file `source`, which info[SIDE_OLD] describes */
    ITEM_MOVED,
    ITEM_STAYS, /* in its folder. It gets a mode, group or time, or other items pass through it */
} JournalItemKind;

typedef struct {
    JournalItemKind kind;
    const char *path[2]; /* absolute; NULL on a side that lacks it */
    struct stat info[2]; /* with UTIME_OMIT where a folder's time is left to the kernel */
    const char *slot;    /* on its own file system; NULL if it stays */
    const char *source;  /* of an old item, its way back: in the stage, and the slot if it can be */
    const char *link, *digest;
    const char *model; /* the real file that was written in place, on both its items */
    size_t change;     /* its index in the set */
    bool sets_mode, sets_group, sets_time; /* of an item on both sides */
    bool gets_names; /* a real run would have changed this folder's time. It is not saved */
} JournalItem;

typedef struct {
    JournalSide side;
    bool is_moving; /* before and after, only copies can lie in the slots, and are dropped */
} JournalState;

typedef struct {
    Arena *arena;
    const char *id;
    JournalState state;
    JournalSide goal;
    bool takes_back;      /* its set undoes an apply, so the old side is the applied one */
    const char *database; /* that has the receipt */
    Strings only, roots;
    size_t changes; /* how many of the set's */
    Strings holds;  /* hidden folders with the slots of other file systems, while it runs */
    VEC(JournalItem) items;

    /* The rest is not saved. */
    bool has_run;                /* an earlier apply or undo of this stage has touched the files */
    Map at[2];                   /* by path */
    VEC(JournalItem *) order[2]; /* folders before what they hold */
} Journal;

static inline JournalSide journal_other(JournalSide side)
{
    return side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
}

static inline bool journal_has_both_sides(const JournalItem *item)
{
    return item->path[SIDE_OLD] && item->path[SIDE_NEW];
}

/* Whether its receipt is applied while this side stands. */
static inline bool journal_is_applied(const Journal *journal, JournalSide side)
{
    return (side == SIDE_NEW) != journal->takes_back;
}

/* Call it whenever items were added. */
void journal_index(Journal *journal);

/* The item at this path, or NULL. */
JournalItem *journal_find(const Journal *journal, JournalSide side, const char *path);

/* The nearest item that moves, at or above this path; or NULL. */
JournalItem *journal_carrier(const Journal *journal, JournalSide side, const char *path);

/* Where what has this path lies on the other side; NULL if nowhere. */
const char *journal_across(const Journal *journal, JournalSide side, const char *path);

/* The name that the item's place on this side has on the other, where something else may have it;
 * NULL if its folder is not there. */
const char *journal_rival(const Journal *journal, JournalSide side, const JournalItem *item);

/* Each is synced. From the first until the last, the journal is unfinished. */
bool journal_save(Journal *journal, Error *error);
bool journal_turn(Journal *journal, JournalState state, Error *error);
bool journal_retire(const Journal *journal, Error *error);

/* Into one that has only its arena and id. Fails with errno ENOENT if there is none. */
bool journal_load(Journal *journal, bool unfinished, Error *error);
