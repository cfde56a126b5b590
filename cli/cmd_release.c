#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/text.h"

#include <errno.h>

static Status run(const Args *args, Error *error)
{
    const char *path = args_value(args, "output");
    if (!path || text_equal(path, "-"))
        return status_fail(error, "name the file to write, with -o FILE");
    const Record *record = args->record;
    const char *id = record->receipt.id;
    DecideResult result = release_write(args->db, record, path, args_has(args, "force"), error);
    if (result == DECIDE_RECORDED) {
        output_whole(STYLE_PLAIN, "Released %s to %s", id, path);
        return STATUS_YES;
    }
    const char *advice = "";
    if (result == DECIDE_FAILED && errno == EEXIST)
        advice = "; add --force to replace it";
    if (result == DECIDE_REFUSED && !decision_refusal(record, NULL) && !record->lapse &&
        !record_is_rehearsal(record) && !record->receipt.source_masked &&
        !approval_is_partial(record))
        advice =
            arena_printf(args->arena, "; a person approves it with `cagecheck approve %s`", id);
    error_set(error, "%s was not released: %s%s", id, error->message, advice);
    return status_of_decision(result);
}

const Command cmd_release = {
    .name = "release",
    .summary = "Write exactly the approved bytes to a file",
    .operands = "ID -o FILE",
    .details = "The file appears whole or not at all, and the release is recorded. Exits 0 if it "
               "was written, and 1 if these bytes do not stand approved.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"output", "FILE", "the file to write", 'o', .kind = ARG_FILE},
                       {"force", NULL, "replace FILE if it exists", 'f'}),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};
