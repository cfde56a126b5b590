/* The pages of the receipt viewer, each a part of the receipt's description. */
#pragma once

#include "app/describe.h"
#include "db/history.h"
#include "tui/widgets/pager.h"

typedef enum { PAGE_FINDINGS, PAGE_OUTPUT, PAGE_FILES, PAGE_CAGE, PAGE_NETWORK, PAGE_COUNT } Page;

/* Only a rehearsal that had a host has the last. */
int pages_count(const Receipt *receipt);

const char *pages_name(Page page, const Receipt *receipt);

/* Whether a row of the changes says all that this finding does. */
bool pages_is_among_changes(const Finding *finding);

/* The one to open on: the changes if they tell all, or the findings or refusals if there are any.
 */
Page pages_first(const Receipt *receipt, const WordedFindings *findings);

/* On the Findings page, the pager's items are the description's findings, in order. */
void pages_write(Page page, const Receipt *receipt, const Description *description, Pager *pager);

/* A paragraph with the finding's rule, place and target. */
void pages_write_headline(const WordedFinding *worded, Pager *pager);

/* All that a row without a receipt says. */
void pages_write_event(const HistoryRow *row, Pager *pager);

/* What the verdict does not vouch for, and what was said of these bytes before. */
void pages_write_cautions(const Record *record, Pager *pager);
