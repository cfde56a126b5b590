#include "cli/run_report.h"

#include "cli/output.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"

void run_report(const Record *record)
{
    static const struct {
        CommandPart id;
        size_t most;
    } shown[] = {{COMMAND_PART_REFUSED, 10},   {COMMAND_PART_GRANT, 10},
                 {COMMAND_PART_NO_GRANT, 2},   {COMMAND_PART_WITHHELD, 10},
                 {COMMAND_PART_RUNS_LATER, 5}, {COMMAND_PART_SKIPPED, 3}};
    const Receipt *receipt = &record->receipt;
    if (receipt->kind != RECEIPT_COMMAND)
        return;
    AUTO_ARENA Arena arena = {0};
    if (receipt->verdict != VERDICT_REFUSED && !receipt->command->runs_later.len) {
        Section part = command_wording_part(&arena, receipt->command, COMMAND_PART_WITHHELD, 10);
        if (part.lines.len)
            output_message("%s: %s", part.label, part.lines.items[0]);
        return;
    }
    for (size_t at = 0; at < ARRAY_LEN(shown); at++) {
        Section part = command_wording_part(&arena, receipt->command, shown[at].id, shown[at].most);
        if (part.lines.len)
            output_message("%s:", part.label);
        VEC_EACH (line, &part.lines)
            output_message("  %s", *line);
    }
    if (record->position)
        output_message("The whole receipt: cagecheck show %s",
                       wording_short_id(&arena, receipt->id));
}
