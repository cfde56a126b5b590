#include "app/run.h"

#include "engine/receipt/command_receipt.h"

bool run_and_record(Db *db, const RunRequest *request, Relay *relay, Record *record, int *exit,
                    Error *error)
{
    *record = (Record){0};
    CommandRun result = {.exit = RUN_NO_WALL};
    bool ran = run_command(request, relay, &record->receipt.arena, &result, error);
    *exit = result.exit;
    if (!ran) {
        record_free(record);
        return false;
    }
    command_receipt_make(&record->receipt, &result, request->policy);
    return record_add(db, record, (ApprovalPlace){0}, error) ||
           error_set(error, "the command ran, but could not be recorded: %s", error->message);
}
