#include "app/audit.h"

#include "db/sql.h"
#include "db/store.h"
#include "engine/receipt/command_receipt.h"

bool audit_run(Db *db, const RunRequest *request, Relay *relay, Record *record, int *exit,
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
    run_receipt_make(&record->receipt, &result, request->policy);
    if (sql_begin(db, DB_WRITE, error) && sql_end(db, store_write(db, record, error), error))
        return true;
    record->position = 0;
    return error_set(error, "the command ran, but could not be recorded: %s", error->message);
}
