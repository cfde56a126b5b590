#include "app/apply.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"

static Status run(const Args *args, Error *error)
{
    bool undoes = args->command == &cmd_undo;
    Record *record = args->record;
    const char *id = arena_strdup(args->arena, record->receipt.id);
    Strings only = args_values(args, "only");
    size_t count;
    DecideResult result = undoes ? undo_receipt(args->db, record, &count, error)
                                 : apply_receipt(args->db, record, &only, &count, error);
    if (result == DECIDE_REFUSED)
        error_set(error, "%s was not %s: %s", id, undoes ? "undone" : "applied", error->message);
    if (result != DECIDE_RECORDED)
        return status_of_decision(result);
    uint64_t all = record->receipt.rehearsal ? rehearsed_count(record->receipt.rehearsal) : count;
    const char *changes = text_counted(args->arena, all, "change", "changes");
    if (count < all)
        changes = arena_printf(args->arena, "%zu of the %s", count, changes);
    const ReviewedBranch *branch = receipt_branch(&record->receipt);
    if (branch && count)
        output_prose("%s %s at %.12s. Nothing was pushed.",
                     undoes ? "Undid the merge of" : "Merged", branch->name, branch->commit);
    else
        output_prose("%s %s of %s.", undoes ? "Undid" : "Applied", changes, id);
    if (!undoes && count)
        output_prose("To undo, within %d days: cagecheck undo %.8s", STAGE_DAYS, id);
    return STATUS_YES;
}

const Command cmd_apply = {
    .name = "apply",
    .summary = "Make an approved rehearsal's changes, or merge an approved branch",
    .operands = "ID",
    .details =
        "It writes the reviewed bytes, all or none, and runs nothing. Exits 0 if it is done, "
        "and 1 if it was refused with nothing changed: the receipt does not stand approved, "
        "or a file is no longer what the rehearsal saw. For a branch it merges the reviewed commit "
        "into the checked-out one, runs no hook and pushes nothing.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"only", "PATH", "only the changes at or under PATH, and those they need",
                        .repeats = true, .kind = ARG_FILE}),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};

const Command cmd_undo = {
    .name = "undo",
    .summary = "Take an applied rehearsal's changes back, or a merge",
    .operands = "ID",
    .details = "It brings back bytes, modes, times and links, all or none. Exits 0 if it is done, "
               "and 1 if it was refused with nothing changed, as when a file was edited since.",
    .kind = ARG_RECEIPT,
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};
