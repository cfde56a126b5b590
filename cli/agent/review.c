#include "app/branch/review.h"

#include "cli/agent/commands.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/cores.h"

Status cmd_agent_review(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    AUTO_DB Db *db = NULL;
    AUTO_RECORD Record record = {0};
    BranchRequest request = {&policy,
                             "cli",
                             cmd_agent_repo(args),
                             args_operand(args),
                             .is_whole = args_has(args, "all"),
                             .runs_tests = args_has(args, "test") || args_has(args, "command"),
                             .test_command = args_value(args, "command"),
                             .workers = cores_usable()};
    if (!policy_load(args_value(args, "policy"), &policy, error) ||
        !(db = db_open(NULL, DB_WRITE, error)) || !branch_review(db, &request, &record, error)) {
        batch_json_error(args, request.name ? request.name : ".", error);
        return STATUS_FAILED;
    }
    if (args_has(args, "json"))
        output_json(record_to_json(&record));
    else
        receipt_text_record(&record, TEXT_BRIEF);
    return status_of_verdict(record.receipt.verdict);
}
