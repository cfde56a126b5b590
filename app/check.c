#include "app/check.h"

#include "engine/check/modules/modules.h"

bool check_record(Db *db, Record *record, ApprovalPlace place, Error *error)
{
    if (record_add(db, record, place, error))
        return true;
    record_free(record);
    return error_set(error, "no verdict, since it could not be recorded: %s", error->message);
}

bool check_and_record(Db *db, const CheckRequest *request, Record *record, Error *error)
{
    *record = (Record){0};
    if (!check_run(request, &record->receipt, error))
        return false;
    modules_note_written(&record->receipt, request->policy);
    return check_record(db, record, (ApprovalPlace){request->policy}, error);
}
