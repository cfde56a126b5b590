#include "cli/decide.h"

static Status run(const Args *args, Error *error)
{
    return decide_run(args, DECISION_APPROVED, error);
}

const Command cmd_approve = {
    .name = "approve",
    .summary = "Approve a check's exact bytes, or a rehearsal's changes",
    .operands = "ID",
    .details = "HELD takes a note, and BLOCKED is never approved. ID may be any unique prefix. "
               "Exits 0 if it was approved and 1 if not.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why it is safe"}, OPTION_YES),
    .run = run,
};
