/* The editor's text, kept masked on disk between runs. Each console locks a slot of its own, so two
 * never write one file; the kernel frees the lock however its console ends. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"

/* `Draft draft = {0}` holds no slot. */
typedef struct {
    int slot; /* from 1 */
    int lock;
} Draft;

/* Moves on to a draft that no open console holds: the newest at first, then each in turn. False,
 * with nothing changed, if there is none. */
bool draft_take_next(Draft *draft, Buf *text);

/* How many more drafts draft_take_next could reach. */
int draft_count_others(const Draft *draft);

/* Empty text removes the draft. */
bool draft_save(Draft *draft, Bytes text, Error *error);

/* Takes the slot that draft_save would, so that a forked process can do the saving. */
bool draft_claim(Draft *draft, Error *error);

void draft_release(Draft *draft);
