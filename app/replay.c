#include "app/replay.h"

#include "app/check.h"
#include "db/chain.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/compare.h"

#include <unistd.h>

static bool check_again(Db *db, const CheckRequest *request, const Record *first, Record *again,
                        Error *error)
{
    AUTO_ARENA Arena arena = {0};
    *again = (Record){0};
    if (!check_run(request, &again->receipt, error))
        return false;
    /* Its policy is the stored one, which may no longer be in force. */
    if (!receipt_compare(&arena, &first->receipt, &again->receipt).same)
        return check_record(db, again, (ApprovalPlace){0}, error);
    Link link = {"replay", .subject = first->position, .sha256 = record_binding(&arena, first),
                 .state = "same"};
    if (transaction_begin(db, DB_WRITE, error) &&
        transaction_end(db, chain_append(db, link, NULL, error), error))
        return true;
    record_free(again);
    return error_set(error, "no verdict, since it could not be recorded: %s", error->message);
}

static bool replay_source(Arena *arena, const Record *record, const Bytes *original, Bytes *bytes,
                          Error *error)
{
    const Receipt *receipt = &record->receipt;
    if (record_is_erased(record))
        return error_set(error, "receipt %s was erased, so nothing is left to run", receipt->id);
    if (record->trimmed)
        return error_set(error, "part of receipt %s was erased; check its code again", receipt->id);
    if (!original) {
        *bytes = receipt->source;
        return !receipt->source_masked ||
               error_advise(error, REMEDY_SOURCE,
                            "the source held a secret and is stored masked; give the original");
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

bool replay_record(Db *db, const Record *record, const Bytes *original, const char *python,
                   Record *again, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (!decision_is_snippet(record, error))
        return false;
    if (!python && receipt->run && access(receipt->run->python, X_OK) == 0)
        python = receipt->run->python;
    if (receipt->project && !receipt->change_only && access(receipt->project, F_OK) < 0)
        return error_advise(
            error, REMEDY_PROJECT,
            "its project, %s, is gone (%m), and a receipt holds no copy of that; put "
            "it back, or check the code again",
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
    bool ok = check_again(db, &request, record, again, error);
    policy_free(&policy);
    return ok;
}
