#include "cli/run_report.h"

#include "cli/output.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"

void run_report(const Record *record)
{
    static const struct {
        RunPartId id;
        size_t most;
    } shown[] = {{RUN_PART_REFUSED, 10},  {RUN_PART_GRANT, 10},     {RUN_PART_NO_GRANT, 2},
                 {RUN_PART_WITHHELD, 10}, {RUN_PART_RUNS_LATER, 5}, {RUN_PART_SKIPPED, 3}};
    const Receipt *receipt = &record->receipt;
    if (!receipt->command)
        return;
    AUTO_ARENA Arena arena = {0};
    if (receipt->verdict != VERDICT_REFUSED && !receipt->command->runs_later.len) {
        RunPart part = run_wording_part(&arena, receipt, RUN_PART_WITHHELD, 10);
        if (part.lines.len)
            output_message("%s: %s", part.title, part.lines.items[0]);
        return;
    }
    for (size_t at = 0; at < ARRAY_LEN(shown); at++) {
        RunPart part = run_wording_part(&arena, receipt, shown[at].id, shown[at].most);
        if (part.lines.len)
            output_message("%s:", part.title);
        VEC_EACH (line, &part.lines)
            output_message("  %s", *line);
    }
    if (record->position)
        output_message("The whole receipt: cagecheck show %s",
                       wording_short_id(&arena, receipt->id));
}
