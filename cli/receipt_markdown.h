/* A receipt for a pull request. Whatever came from the snippet or a person stands in a code span
 * or a fence that it cannot close, so it makes no link, image, mention or heading. */
#pragma once

#include "app/record.h"

void receipt_markdown(const Record *record, bool with_source);
