#include "app/export.h"
#include "cli/command.h"
#include "cli/output.h"

#include <sys/param.h>

static Status run(const Args *args, Error *error)
{
    size_t after = 0;
    if (!args_number(args, "after", 0, &after, error))
        return STATUS_FAILED;
    int64_t position = (int64_t)MIN(after, INT64_MAX);
    /* One receipt that cannot be read does not hide the others. main reports a failed write. */
    Status status = STATUS_YES;
    AUTO_ERROR Error unwritten = {0};
    for (int64_t before = -1; before != position && output_flush(&unwritten);) {
        AUTO_ERROR Error unread = {0};
        json_t *json;
        before = position;
        if (!export_next(args->db, &position, &json, &unread)) {
            output_message("%s", unread.message);
            status = STATUS_FAILED;
        } else if (json) {
            output_json(json);
        }
    }
    return status;
}

const Command cmd_export = {
    .name = "export",
    .summary = "Print the whole record as JSON Lines, oldest first",
    .details = "Each receipt, decision, replay, release, apply, undo and erasure is one line, with "
               "its position and hash in the chain.",
    .options = OPTIONS({"after", "POSITION", "only what is newer than this record"}),
    .needs = NEEDS_TO_READ,
    .run = run,
};
