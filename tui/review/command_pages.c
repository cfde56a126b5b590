#include "tui/review/command_pages.h"

#include "engine/receipt/command_wording.h"

enum { INDENT = 2 };
enum { ADVICE, REFUSALS, BOUNDARY, SELF_TEST };

static const struct {
    const char *name;
    RunPartId first, last;
} pages[PAGE_COUNT] = {
    [ADVICE] = {"Advice", RUN_PART_OUTCOME, RUN_PART_RECOMMENDATION},
    [REFUSALS] = {"Refusals", RUN_PART_REFUSED, RUN_PART_RUNS_LATER},
    [BOUNDARY] = {"Boundary", RUN_PART_BOUNDARY, RUN_PART_SKIPPED},
    [SELF_TEST] = {"Self-test", RUN_PART_WALLS, RUN_PART_WALLS},
};

const char *command_pages_name(Page page)
{
    return pages[page].name;
}

Page command_pages_first(const CommandRun *command)
{
    return (Page)(command->refusals.len || command->runs_later.len ? REFUSALS : ADVICE);
}

void command_pages_write(Page page, const Receipt *receipt, Pager *pager)
{
    AUTO_ARENA Arena arena = {0};
    for (RunPartId id = pages[page].first; id <= pages[page].last; id++) {
        RunPart part = run_wording_part(&arena, receipt, id, SIZE_MAX);
        /* Rows are scarce, so one sentence follows its heading. */
        bool inline_text = !part.verbatim && part.lines.len == 1;
        if (part.lines.len) {
            pager_paragraph(pager, INDENT);
            pager_printf(pager, ROLE_STRONG, "%s: ", part.title);
        }
        VEC_EACH (line, &part.lines) {
            if (!inline_text) {
                pager_paragraph(pager, 2 * INDENT);
                pager_printf(pager, ROLE_TEXT, "%*s", INDENT, "");
            }
            pager_add(pager, ROLE_TEXT, *line);
        }
    }
    if (!pager->text.size)
        pager_sentence(pager, 0, ROLE_MUTED, run_wording_summary(&arena, receipt->command));
}
