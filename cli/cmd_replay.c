#include "app/replay.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "engine/receipt/compare.h"

static bool report(Arena *arena, const Receipt *first, const Receipt *second)
{
    Comparison comparison = receipt_compare(arena, first, second);
    output_text(comparison.same ? STYLE_STRONG : STYLE_BAD, "%-10s",
                comparison.same ? "SAME" : "DIFFERENT");
    output_prose("%s", comparison.summary);
    VEC_EACH (finding, &comparison.lost)
        output_field_exact("Gone", "%s", *finding);
    VEC_EACH (finding, &comparison.gained)
        output_field_exact("New", "%s", *finding);
    VEC_EACH (change, &comparison.changes)
        output_field("Changed", "%s", *change);
    if (!comparison.same)
        output_field("Receipt", "cagecheck show %s", second->id);
    return comparison.same;
}

static Status run(const Args *args, Error *error)
{
    const char *path = args_value(args, "source");
    AUTO_BUF Buf source = {0};
    if (path && !batch_read(path, &source, error))
        return STATUS_FAILED;
    Bytes original = buf_bytes(&source);
    AUTO_RECORD Record again = {0};
    if (!replay_record(args->db, args->record, path ? &original : NULL, args_value(args, "python"),
                       &again, error))
        return STATUS_FAILED;
    return report(args->arena, &args->record->receipt, &again.receipt) ? STATUS_YES : STATUS_NO;
}

const Command cmd_replay = {
    .name = "replay",
    .summary = "Check a receipt's code again, with its stored inputs and policy",
    .operands = "ID",
    .details =
        "Exits 0 if the verdict and findings are the same. If not, it shows how they differ, "
        "records a new receipt and exits 1. A rehearsal runs on its folders as they are now, and "
        "its changes must be the same too.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS(
        {"source", "FILE", "the original, where the stored source is masked", .kind = ARG_FILE},
        {"python", "PATH", "another interpreter than the receipt's", .kind = ARG_FILE}),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};
