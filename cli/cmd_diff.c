#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/change/to_patch.h"

static void print_line(PatchLine kind, Bytes line)
{
    static const TextStyle styles[] = {[PATCH_NOTE] = STYLE_STRONG,
                                       [PATCH_HEADER] = STYLE_STRONG,
                                       [PATCH_RANGE] = STYLE_FAINT,
                                       [PATCH_REMOVED] = STYLE_REMOVED,
                                       [PATCH_ADDED] = STYLE_ADDED};
    output_data(styles[kind], line);
}

static void tell_of_gap(Arena *arena, size_t count, const char *why)
{
    if (count)
        output_message("git apply would leave out %s, shown after #: %s",
                       text_counted(arena, count, "change", "changes"), why);
}

static bool print_changes(Arena *arena, const Record *record, Error *error)
{
    const Receipt *receipt = &record->receipt;
    Changes changes = {arena};
    if (!record_is_rehearsal(record))
        return error_set(error, "it is no rehearsal, and so has no changes; `try` makes one");
    if (record_is_erased(record))
        return error_set(error, "it was erased, with its changes");
    if (!rehearsed_count(receipt->rehearsal)) {
        output_message("it changed nothing");
        return true;
    }
    if (!receipt->rehearsal->manifest)
        return error_set(error, "its changes were not kept");
    if (!stage_load(receipt->id, receipt->rehearsal->manifest, &changes, NULL, error))
        return error_set(error, "%s. `show` still has their summary", error->message);
    stage_find_old_bytes(receipt->id, &changes, 0, changes.list.len);
    PatchGaps gaps = changes_to_patch(&changes, receipt->rehearsal, print_line);
    tell_of_gap(arena, gaps.masked, "a mask stands in the place of a secret");
    tell_of_gap(arena, gaps.stale, "a file is no longer as the rehearsal saw it");
    if (!output_is_terminal())
        tell_of_gap(arena, gaps.others, "a patch holds only text, outside .git");
    return true;
}

static Status run(const Args *args, Error *error)
{
    return print_changes(args->arena, args->record, error)
               ? STATUS_YES
               : status_fail(error, "no diff of %s: %s", args->record->receipt.id, error->message);
}

const Command cmd_diff = {
    .name = "diff",
    .summary = "Print all that a rehearsal changes",
    .operands = "ID",
    .details = "Text is a patch that `git apply` takes in the rehearsed folder. All else, and text "
               "in which a secret is masked, is on lines that start with #, which git skips.",
    .kind = ARG_RECEIPT,
    .needs = NEEDS_TO_READ | NEEDS_RECORD,
    .run = run,
};
