/* The index behind every filter, for the files of db/ alone. A receipt has tags such as
 * "verdict:HELD". They follow from the chain, and change in the transaction that extends it. */
#pragma once

#include "db/chain.h"
#include "db/filter.h"
#include "db/record.h"

#define TAG_QUEUE "queue"
#define TAG_UNFINISHED "unfinished" /* it is HELD, and only as engine/finding/unfinished.h says */
#define TAG_MODULES "modules"       /* it had some when its text was erased */

#define TAG_STANDING "standing"           /* a receipt on which an approval in force was given */
#define TAG_APPROVED_HOLD "approved hold" /* such a decision, in force or not */
#define TAG_AGENT "agent:"
#define TAG_REPOSITORY "repo:"
#define TAG_TARGET "target:"   /* with each level of engine/receipt/targets.h */
#define TAG_STOPPED "stopped:" /* with just the target */
#define TAG_POLICY "policy:"   /* a change of the one with this path */

/* A rehearsal's, with the time at which its changes expire. It then no longer counts as queued,
 * though both tags stay until the next is queued. */
#define TAG_EXPIRES "expires:"
#define TAGS_EXPIRED                                                                               \
    "tag BETWEEN '" TAG_EXPIRES "' AND strftime('" TAG_EXPIRES "%Y-%m-%dT%H:%M:%SZ')"

/* SQL: whether a row of `tags` stands for a receipt that waits now. */
#define TAGS_WAITS                                                                                 \
    "tag = '" TAG_QUEUE "' AND position NOT IN (SELECT position FROM tags WHERE " TAGS_EXPIRED ")"

/* SQL: whether the receipt at this position waits now, or has this tag. */
#define TAGS_IS_QUEUED(position)                                                                   \
    "EXISTS (SELECT 1 FROM tags q WHERE " TAGS_WAITS " AND q.position = " position ")"
#define TAGS_HAS(tag, position)                                                                    \
    "EXISTS (SELECT 1 FROM tags t WHERE t.tag = '" tag "' AND t.position = " position ")"

/* SQL: "tags WHERE ...", for the rows of this part of the queue. */
const char *tags_of_queue(QueuePart part);

/* Those of its origin, name, rules and verdict: for a receipt, or an agent's attempt or event. */
bool tags_add(Db *db, int64_t position, const Link *link, Error *error);

/* A NULL value adds none. */
bool tags_put(Db *db, int64_t position, const char *prefix, const char *value, Error *error);

/* What follows for the approvals in force from a link: a decision, or a block. */
bool tags_decide(Db *db, int64_t position, const Link *link, Error *error);
