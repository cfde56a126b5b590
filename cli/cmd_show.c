#include "app/agent/inside.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/receipt_markdown.h"
#include "cli/receipt_text.h"

static bool load(const char *id, Record *record, Error *error)
{
    if (inside_is_caged())
        return inside_show(id, record, error);
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    return db && record_load(db, id, record, error);
}

static Status run(const Args *args, Error *error)
{
    AUTO_RECORD Record record = {0};
    if (!args_either(args, "json", "markdown", error) ||
        !load(args->operands.items[0], &record, error))
        return STATUS_FAILED;
    if (args_has(args, "json")) {
        output_json(record_to_json(&record));
    } else if (args_has(args, "markdown")) {
        receipt_markdown(&record, args_has(args, "source"));
    } else {
        if (args_has(args, "source") && !record_is_erased(&record)) {
            receipt_text_source(&record.receipt);
            output_end_line();
        }
        receipt_text_record(&record, TEXT_WHOLE);
    }
    return STATUS_YES;
}

const Command cmd_show = {
    .name = "show",
    .summary = "Print a whole receipt, with its current decision",
    .operands = "ID",
    .details = "ID may be any unique prefix.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS(OPTION_JSON, {"markdown", NULL, "print it for a pull request"},
                       {"source", NULL, "print the code too, with line numbers"}),
    .run = run,
};
