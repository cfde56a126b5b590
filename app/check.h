/* Checks and records. Every front end gets its verdicts here, so none is seen unrecorded. */
#pragma once

#include "app/record.h"
#include "engine/check/check.h"

/* On failure there is no verdict, and nothing to free. */
bool check_and_record(Db *db, const CheckRequest *request, Record *record, Error *error);

/* Its second half, for a record with a new receipt. On failure it frees that. */
bool check_record(Db *db, Record *record, ApprovalPlace place, Error *error);
