#include "app/audit.h"

#include "db/chain.h"
#include "db/decision.h"
#include "db/sql.h"
#include "db/store.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/compare.h"

#include <unistd.h>

static bool write_replay(Db *db, const Record *replayed, Error *error)
{
    Link link = {.kind = "replay",
                 .subject = replayed->position,
                 .sha256 = replayed->receipt.sha256,
                 .state = "same"};
    int64_t position;
    return chain_append(db, link, &position, error);
}

static bool check_and_record(Db *db, const CheckRequest *request, const Record *replayed,
                             Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Record made = {0};
    if (!check_run(request, &made.receipt, error))
        return false;
    bool repeat = replayed && receipt_compare(&arena, &replayed->receipt, &made.receipt).same;
    if (!sql_begin(db, DB_WRITE, error) ||
        !sql_end(db, repeat ? write_replay(db, replayed, error) : store_write(db, &made, error),
                 error)) {
        record_free(&made);
        return error_set(error, "no verdict, since it could not be recorded: %s", error->message);
    }
    *record = made;
    return true;
}

bool audit_check(Db *db, const CheckRequest *request, Record *record, Error *error)
{
    return check_and_record(db, request, NULL, record, error);
}

static bool replay_source(Arena *arena, const Record *record, const Bytes *original, Bytes *bytes,
                          Error *error)
{
    const Receipt *receipt = &record->receipt;
    if (record->erased)
        return error_set(error, "receipt %s was erased, so nothing is left to run", receipt->id);
    if (record->trimmed)
        return error_set(error, "an input of receipt %s was erased; check its code again",
                         receipt->id);
    if (!original) {
        *bytes = receipt->source;
        return !receipt->source_masked ||
               error_set(error, "the source held a secret and is stored masked; give the original "
                                "with --source FILE");
    }
    /* A receipt does not say whether its input was taken as saved or as a paste. */
    AUTO_ERROR Error unsaved = {0};
    Source source;
    bool as_saved = intake_read_saved(arena, receipt->name, *original, &source, &unsaved) &&
                    text_equal(digest_sha256(arena, source.bytes), receipt->sha256);
    if (!as_saved && !intake_read(arena, receipt->name, *original, &source, error))
        return false;
    *bytes = source.bytes;
    return text_equal(digest_sha256(arena, source.bytes), receipt->sha256) ||
           error_set(error, "that is not the source of receipt %s, whose SHA-256 is %s",
                     receipt->id, receipt->sha256);
}

bool audit_replay(Db *db, const Record *record, const Bytes *original, const char *python,
                  Record *again, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (!decision_is_snippet(record, error))
        return false;
    if (!python && receipt->run && access(receipt->run->python, X_OK) == 0)
        python = receipt->run->python;
    if (receipt->project && !receipt->change_only && access(receipt->project, F_OK) < 0)
        return error_set(error,
                         "its project, %s, is gone (%m), and a receipt holds no copy of that; put "
                         "it back, or check the code again with --project",
                         receipt->project);
    Policy policy;
    CheckRequest request = {.name = receipt->name,
                            .origin = "replay",
                            .policy = &policy,
                            .project = receipt->project,
                            .project_file = receipt->project_file,
                            .pytest = receipt->pytest,
                            .python = python,
                            .observe = receipt->observe,
                            .as_saved = true,
                            .inputs = receipt->inputs};
    FindingList existing = {0};
    VEC_EACH (finding, &receipt->findings)
        if (finding->existing)
            VEC_PUSH(&arena, &existing, *finding);
    request.existing = receipt->change_only ? &existing : NULL;
    if (!replay_source(&arena, record, original, &request.input, error) ||
        !policy_parse(receipt->policy_text, receipt->policy_path, &policy, error))
        return false;
    policy.name = receipt->policy_name;
    /* A front end may have lengthened a limit for that one run. */
    policy.limits = receipt->limits;
    bool ok = check_and_record(db, &request, record, again, error);
    policy_free(&policy);
    return ok;
}
