#include "app/replay.h"

#include "app/check.h"
#include "app/try.h"
#include "db/chain.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/base/folder.h"
#include "engine/base/job.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/branch_wording.h"
#include "engine/receipt/compare.h"

#include <unistd.h>

static bool not_its_source(const Receipt *receipt, Error *error)
{
    return error_set(error, "that is not the source of receipt %s, whose SHA-256 is %s",
                     receipt->id, receipt->sha256);
}

/* Its policy is the stored one, which may no longer be in force. The stage of a rehearsal that is
 * the same is dropped with it. */
static bool record_result(Db *db, const Record *first, Record *again, Stage *stage, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!receipt_compare(&arena, &first->receipt, &again->receipt).same)
        return record_is_rehearsal(again) ? try_record(db, NULL, again, stage, error)
                                          : check_record(db, again, (ApprovalPlace){0}, error);
    Link link = {"replay", .subject = first->position, .sha256 = record_binding(&arena, first),
                 .state = "same"};
    return (transaction_begin(db, DB_WRITE, error) &&
            transaction_end(db, chain_append(db, link, NULL, error), error)) ||
           error_set(error, "no verdict, since it could not be recorded: %s", error->message);
}

static bool rehearse_again(Db *db, const CheckRequest *stored, const Record *first, Record *again,
                           Error *error)
{
    const Rehearsed *was = first->receipt.rehearsal;
    VEC_EACH (folder, &was->folders)
        if (!folder_exists(*folder))
            return error_set(error, "its folder, %s, is gone, and a receipt holds no copy of that",
                             *folder);
    GivenCode code = {stored->name,
                      stored->input,
                      was->file,
                      .is_command = !was->file && text_equal(stored->name, "-c"),
                      .has_language = true,
                      was->language,
                      stored->python,
                      stored->inputs,
                      .is_tests = stored->pytest};
    /* The answer that the source was taken from brings its other files along. */
    AUTO_ARENA Arena arena = {0};
    if (!text_equal(digest_sha256(&arena, code.bytes), first->receipt.sha256)) {
        code.inputs.files.len = 0;
        code.pick = stored->answer ? stored->answer->pick : NULL;
        code.into = stored->answer ? stored->answer->into : NULL;
    }
    TryRequest request = {code, stored->origin, stored->policy, was->folders};
    Stage stage = {0};
    job_defer_stop();
    bool done = try_run(&request, &again->receipt, &stage, error) && !job_must_stop() &&
                (text_equal(again->receipt.sha256, first->receipt.sha256) ||
                 not_its_source(&first->receipt, error)) &&
                record_result(db, first, again, &stage, error);
    stage_close(&stage);
    job_allow_stop();
    return done;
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
    /* A rehearsal takes its code in by itself, in any language, and the result is compared. */
    *bytes = *original;
    if (record_is_rehearsal(record))
        return receipt->intake.len || receipt->answer ||
               text_equal(digest_sha256(arena, *bytes), receipt->sha256) ||
               not_its_source(receipt, error);
    /* A receipt does not say whether its input was taken as saved or as a paste. */
    AUTO_ERROR Error unsaved = {0};
    Source source;
    bool as_saved = intake_read_saved(arena, receipt->name, *original, &source, &unsaved) &&
                    text_equal(digest_sha256(arena, source.bytes), receipt->sha256);
    AUTO_PARSED Parsed parsed = {0};
    Paste paste = {receipt->name, *original, receipt->answer ? receipt->answer->pick : NULL,
                   receipt->pytest};
    if (!as_saved && !intake_take(arena, &paste, &source, &parsed, error))
        return false;
    *bytes = source.bytes;
    return text_equal(digest_sha256(arena, source.bytes), receipt->sha256) ||
           not_its_source(receipt, error);
}

bool replay_record(Db *db, const Record *record, const Bytes *original, const char *python,
                   Record *again, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (!decision_is_snippet(record, error))
        return false;
    if (receipt_branch(receipt))
        return error_set(error, "a branch is not replayed; review it again: %s",
                         branch_wording_again(&arena, receipt));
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
                            .inputs = receipt->inputs,
                            .answer = receipt->answer};
    FindingList existing = {0};
    VEC_EACH (finding, &receipt->findings)
        if (finding_is_excused(finding))
            VEC_PUSH(&arena, &existing, *finding);
    request.existing = receipt->change_only ? &existing : NULL;
    if (!replay_source(&arena, record, original, &request.input, error) ||
        !policy_parse(receipt->policy_text, receipt->policy_path, &policy, error))
        return false;
    policy.name = receipt->policy_name;
    /* A front end may have lengthened a limit for that one run. */
    *(record_is_rehearsal(record) ? &policy.rehearsal : &policy.limits) = receipt->limits;
    *again = (Record){0};
    bool is_rehearsal = record_is_rehearsal(record);
    bool ok = is_rehearsal ? rehearse_again(db, &request, record, again, error)
                           : check_run(&request, &again->receipt, error);
    again->receipt.is_in_no_file = receipt->change_only && !receipt->path;
    ok = ok && (is_rehearsal || record_result(db, record, again, NULL, error));
    if (!ok)
        record_free(again);
    policy_free(&policy);
    return ok;
}
