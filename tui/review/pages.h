/* The pages of the receipt viewer, each written from a stored record. */
#pragma once

#include "db/history.h"
#include "tui/widgets/pager.h"

typedef enum { PAGE_FINDINGS, PAGE_OUTPUT, PAGE_FILES, PAGE_CAGE, PAGE_COUNT } Page;

const char *pages_name(Page page, const Record *record);

/* On the Findings page, the pager's items are those of wording_findings, in order. */
void pages_write(Page page, const Record *record, Pager *pager);

/* All that a row without a receipt says. */
void pages_write_event(const HistoryRow *row, Pager *pager);

/* What the verdict does not vouch for, and what was said of these bytes before. */
void pages_write_cautions(const Record *record, Pager *pager);
