#include "app/attempt.h"

#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/text.h"

bool attempt_record(Db *db, const Attempt *attempt, Error *error)
{
    static const char *const states[] = {"read", "listed", "written", "refused", "failed"};
    AUTO_ARENA Arena arena = {0};
    const char *reason = attempt->reason;
    Link link = {.kind = "file",
                 .actor = attempt->origin,
                 .subject = attempt->receipt,
                 .name = chain_storable(&arena, attempt->path),
                 .state = states[attempt->state],
                 .note = chain_storable(
                     &arena, arena_printf(&arena, "%s%s%s in %s", text_or_empty(reason),
                                          reason ? "; " : "", attempt->tool, attempt->root))};
    return transaction_begin(db, DB_WRITE, error) &&
           transaction_end(db, store_event(db, link, NULL, error), error);
}
