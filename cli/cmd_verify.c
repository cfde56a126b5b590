#include "app/verify.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/text.h"

#include <inttypes.h>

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

static void print_text(const Verification *result)
{
    output_text(result->fault ? STYLE_BAD : STYLE_GOOD, "%-10s",
                result->fault ? "BROKEN" : "WHOLE");
    if (result->fault) {
        output_line("%s", result->message);
        output_field(
            "Next",
            "%sRestore the database from a backup, or move it aside and check the code again.",
            result->fault == FAULT_CUT_OFF ? "" : "Trust no decision from there on. ");
        return;
    }
    output_prose("%s", result->message);
    if (result->earlier)
        output_field("Earlier",
                     "That head is record %" PRId64 ", so nothing up to there has changed.",
                     result->earlier);
    if (result->head) {
        output_field_exact("Head", "%s", result->head);
        output_field("Limits", VERIFY_LIMITS " Keep this one, and give it to --head next time.");
    }
}

static Status run(const Args *args, Error *error)
{
    enum { HASH_DIGITS = 64 };
    const char *given = args_value(args, "head");
    const char *head =
        given ? text_lower(args->arena, bytes_of(text_trim(args->arena, given))) : NULL;
    if (head && (strspn(head, "0123456789abcdef") != HASH_DIGITS || head[HASH_DIGITS]))
        return status_fail(error, "--head takes the 64 digits that `verify` printed, not '%s'",
                           given);
    Verification result;
    if (!verify_record(args->db, head, args->arena, &result, error))
        return STATUS_FAILED;
    (args_has(args, "json") ? print_json : print_text)(&result);
    return result.fault ? STATUS_NO : STATUS_YES;
}

const Command cmd_verify = {
    .name = "verify",
    .summary = "Check the record's hash chain, and print its head",
    .details = "It names the first record that is changed, missing or out of order. Exits 0 if the "
               "chain is whole, and 1 if not. " VERIFY_LIMITS,
    .options = OPTIONS(OPTION_JSON, {"head", "HASH", "an earlier head, which must still be there"}),
    .needs = NEEDS_TO_READ,
    .run = run,
};
