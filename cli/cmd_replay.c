#include "app/replay.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/receipt/compare.h"

static void print_findings(const char *label, const Strings *findings)
{
    VEC_EACH (finding, findings)
        receipt_text_exact(label, *finding);
}

static bool report(Arena *arena, const Receipt *first, const Receipt *second)
{
    Comparison comparison = receipt_compare(arena, first, second);
    output_text(comparison.same ? STYLE_STRONG : STYLE_BAD, "%-10s",
                comparison.same ? "SAME" : "DIFFERENT");
    output_prose("%s", comparison.summary);
    print_findings("Gone", &comparison.lost);
    print_findings("New", &comparison.gained);
    VEC_EACH (change, &comparison.changes)
        receipt_text_field("Changed", *change);
    if (!comparison.same) {
        receipt_text_label("Receipt");
        output_prose("cagecheck show %s", second->id);
    }
    return comparison.same;
}

static Status run(const Args *args, Error *error)
{
    const char *path = args_value(args, "source");
    AUTO_BUF Buf source = {0};
    if (path && !batch_read(path, &source, error))
        return STATUS_FAILED;
    Bytes original = buf_bytes(&source);

    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    AUTO_RECORD Record record = {0};
    AUTO_RECORD Record again = {0};
    if (!db || !record_load(db, args->operands.items[0], &record, error) ||
        !replay_record(db, &record, path ? &original : NULL, args_value(args, "python"), &again,
                       error))
        return STATUS_FAILED;
    return report(args->arena, &record.receipt, &again.receipt) ? STATUS_YES : STATUS_NO;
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
    .run = run,
};
