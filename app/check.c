#include "app/check.h"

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
    return check_run(request, &record->receipt, error) &&
           check_record(db, record, (ApprovalPlace){request->policy}, error);
}
