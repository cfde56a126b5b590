#include "app/verify.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <string.h>

static bool read_head(const Args *args, const char **head, Error *error)
{
    enum { DIGITS = 64 };
    const char *given = *head = args_value(args, "head");
    if (!given)
        return true;
    const char *start = given + strspn(given, " \t\r\n");
    size_t size = strspn(start, "0123456789abcdefABCDEF");
    if (size != DIGITS || start[size + strspn(start + size, " \t\r\n")])
        return error_set(error, "--head takes the 64 digits that `verify` printed, not '%s'",
                         given);
    *head = text_lower(args->arena, (Bytes){start, size});
    return true;
}

static void print_json(const Verification *result)
{
    json_t *fault =
        result->fault
            ? json_pack("{ss, sI, ss?, ss}", "kind", verify_fault_name(result->fault), "position",
                        (json_int_t)result->position, "id", result->id, "message", result->message)
            : json_null();
    output_json(json_pack("{sb, sI, ss?, so}", "whole", !result->fault, "records",
                          (json_int_t)result->records, "head", result->fault ? NULL : result->head,
                          "fault", fault));
}

static void print_broken(const Verification *result)
{
    output_text(STYLE_BAD, "%-10s", "BROKEN");
    output_exact("", bytes_of(result->message));
    receipt_text_label("Next");
    output_prose("%sRestore the database from a backup, or move it aside and check the code again.",
                 result->fault == FAULT_CUT_OFF ? "" : "Trust no decision from there on. ");
}

static void print_whole(const Verification *result)
{
    output_text(STYLE_GOOD, "%-10s", "WHOLE");
    output_prose("%s", result->message);
    if (result->earlier) {
        receipt_text_label("Earlier");
        output_prose("That head is record %" PRId64 ", so nothing up to there has changed.",
                     result->earlier);
    }
    if (!result->head)
        return;
    receipt_text_exact("Head", result->head);
    receipt_text_label("Limits");
    output_prose(VERIFY_LIMITS " Keep this one, and give it to --head next time.");
}

static Status run(const Args *args, Error *error)
{
    const char *head;
    if (!read_head(args, &head, error))
        return STATUS_FAILED;
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    Verification result;
    if (!db || !verify_record(db, head, args->arena, &result, error))
        return STATUS_FAILED;
    if (args_has(args, "json"))
        print_json(&result);
    else
        (result.fault ? print_broken : print_whole)(&result);
    return result.fault ? STATUS_NO : STATUS_YES;
}

const Command cmd_verify = {
    .name = "verify",
    .summary = "Check the record's hash chain, and print its head",
    .details = "It names the first record that is changed, missing or out of order. Exits 0 if the "
               "chain is whole, and 1 if not. " VERIFY_LIMITS,
    .options = OPTIONS(OPTION_JSON, {"head", "HASH", "an earlier head, which must still be there"}),
    .run = run,
};
