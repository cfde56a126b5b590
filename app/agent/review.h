/* What a person asks about an agent's work, and its removal. No database may be open. */
#pragma once

#include "app/branch/review.h"
#include "engine/workspace/unsaved.h"

/* What an agent has pushed, against the default branch wherever that is newest: in the user's
 * repository, as last fetched, or upstream if that is on this machine. */
typedef struct {
    BranchSubject subject; /* whose commit is NULL if nothing was pushed */
    size_t ahead;          /* commits that no merge, squash or rebase has taken */
    const char *from;      /* where those start */
    bool is_merged;        /* it pushed work, and all of that is taken */
    Record review;         /* the last, if its receipt has an id */
    bool is_stale;         /* that is of another commit */
} Pushed;

#define AUTO_PUSHED CLEANUP(agent_pushed_free)

/* Fills one that is all zero. */
bool agent_pushed(Arena *arena, const Workspace *workspace, Pushed *pushed, Error *error);
void agent_pushed_free(Pushed *pushed);

/* Of the last review: "HELD, approved and merged (receipt 1a2b3c4d)"; or NULL. */
const char *agent_pushed_decision(Arena *arena, const Pushed *pushed);

/* The commits that are ahead, as a review that is not recorded. */
bool agent_pushed_work(const Pushed *pushed, BranchDraft *draft, Error *error);

typedef struct {
    enum {
        REMOVAL_FAILED,
        REMOVAL_IN_USE,
        REMOVAL_UNSURE, /* it cannot be told whether work would be lost */
        REMOVAL_WOULD_LOSE,
        REMOVAL_DONE
    } outcome; /* the first three set the error */
    Unsaved unsaved;
    Strings untracked;
} Removal;

/* Without `force`, only if nothing is lost. Close the workspace afterwards. */
Removal agent_remove(Arena *arena, Workspace *workspace, bool force, Error *error);
