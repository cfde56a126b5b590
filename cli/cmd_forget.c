#include "app/forget.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "engine/base/text.h"

static const char *holders_in_words(Arena *arena, const Forgetting *forgetting)
{
    return arena_printf(
        arena, "the copy that %s had, with the output",
        text_counted(arena, forgetting->holders.len, "other check", "other checks"));
}

static const char *stages_in_words(Arena *arena, const Forgetting *forgetting)
{
    return arena_printf(arena, "the staged files and the way back of %s",
                        text_counted(arena, forgetting->staged, "rehearsal", "rehearsals"));
}

static Status confirm(const Args *args, const Record *record, Forgetting *found, Error *error)
{
    if (!forget_find(args->db, record, found, error) || !ask_about(record, error))
        return STATUS_FAILED;
    size_t count = found->checks.len;
    if (found->holders.len)
        output_prose("This also erases %s.", holders_in_words(args->arena, found));
    if (found->staged)
        output_prose("This also erases %s. After that, nothing of it can be applied or undone.",
                     stages_in_words(args->arena, found));
    const char *question =
        record->receipt.kind == RECEIPT_COMMAND
            ? "Erase the command and its paths for good, in every run of it?"
        : count > 1
            ? arena_printf(args->arena,
                           "Erase its source and output for good, in all %zu checks of it?", count)
            : "Erase its source and output for good?";
    if (ask_yes(args->arena, question))
        return STATUS_YES;
    error_set(error, "nothing was erased");
    return STATUS_NO;
}

static Status run(const Args *args, Error *error)
{
    const Record *record = args->record;
    AUTO_FORGETTING Forgetting erased = {0};
    Status answer = args_has(args, "yes") ? STATUS_YES : confirm(args, record, &erased, error);
    if (answer != STATUS_YES)
        return answer;
    if (!forget_erase(args->db, record, &erased, error))
        return STATUS_FAILED;
    size_t count = erased.checks.len;
    bool is_command = record->receipt.kind == RECEIPT_COMMAND;
    const char *all =
        arena_printf(args->arena, ", in all %zu %s of it", count, is_command ? "runs" : "checks");
    if (count)
        output_prose("Erased the %s of %s%s",
                     is_command ? "command and paths" : "source and output", record->receipt.id,
                     count > 1 ? all : "");
    else
        output_prose("%s was erased already", record->receipt.id);
    if (erased.notes.len)
        output_prose("Erased %s", text_counted(args->arena, erased.notes.len, "decision's note",
                                               "decisions' notes"));
    if (erased.staged)
        output_prose("Erased %s", stages_in_words(args->arena, &erased));
    if (erased.holders.len)
        output_prose("Erased %s", holders_in_words(args->arena, &erased));
    return STATUS_YES;
}

const Command cmd_forget = {
    .name = "forget",
    .summary = "Erase a source and its output, and record the erasure",
    .operands = "ID",
    .details = "It erases the source, inputs, output and findings of every check of those bytes, "
               "the notes of decisions on them, its rehearsals' staged files and way back, and the "
               "copies that other checks had. "
               "Names, hashes, verdicts and decisions stay, and the chain stays whole.",
    .kind = ARG_RECEIPT,
    .options = OPTIONS(OPTION_YES),
    .needs = NEEDS_TO_WRITE | NEEDS_RECORD,
    .run = run,
};
