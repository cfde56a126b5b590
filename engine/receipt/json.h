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

/* Sets all but the source and the inputs' contents, in the receipt's own arena. On failure the
 * receipt is partly filled, and good only for freeing. */
bool receipt_from_json(json_t *json, Receipt *receipt, Error *error);
