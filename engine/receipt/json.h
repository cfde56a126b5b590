/* A receipt as JSON, and back. docs/receipts.md describes the fields. Stored receipts have this
 * form, so a field may be added but never changed, and reading must not require a new one. */
#pragma once

#include "engine/base/json.h"
#include "engine/receipt/receipt.h"

/* The caller owns the results, which are never NULL. The source is left out, and an input is
 * described by its size and hash. */
json_t *receipt_to_json(const Receipt *receipt);
json_t *receipt_scan_to_json(const Receipt *receipt); /* name, verdict, findings and their count */
json_t *receipt_findings_to_json(const FindingList *findings);
json_t *receipt_limits_to_json(Limits values);

/* As fields_mend, for redact.h. So a new field is masked, unless its row says `as_is`: that is for
 * this program's own words and ids, and for what redact.c masks in a way of its own. */
void receipt_mend_texts(Receipt *receipt, const char *(*mend)(const void *context, Bytes text),
                        const void *context);

/* Sets all but the source and the inputs' contents, in the receipt's own arena. On failure the
 * receipt is partly filled, and good only for freeing. */
bool receipt_from_json(json_t *json, Receipt *receipt, Error *error);
