#include "cli/decide.h"

static Status run(const Args *args, Error *error)
{
    return decide_run(args, DECISION_REJECTED, error);
}

const Command cmd_reject = {
    .name = "reject",
    .summary = "Reject a receipt's bytes, which revokes any approval",
    .operands = "ID",
    .details = "ID may be any unique prefix.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"note", "TEXT", "why"}, OPTION_YES),
    .run = run,
};
