#include "app/agent/review.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/change/to_patch.h"
#include "engine/policy/secrets/secrets.h"

enum { MOST_LISTED = 50, INDENT = 2 };

static void print_list(Arena *arena, const Strings *lines)
{
    for (size_t at = 0; at < lines->len && at < MOST_LISTED; at++) {
        output_pad(INDENT);
        output_exact("", secrets_mask(arena, bytes_of(lines->items[at])));
    }
    if (lines->len > MOST_LISTED) {
        output_pad(INDENT);
        output_prose("and %zu more", lines->len - MOST_LISTED);
    }
}

static void print_patch(Bytes masked)
{
    if (masked.size)
        output_end_line();
    for (Bytes line; line_next(&masked, &line);) {
        char sign = *line.data;
        if (line_take(&line, "+") || line_take(&line, "-") || line_take(&line, " "))
            output_text(sign == '+'   ? STYLE_GOOD
                        : sign == '-' ? STYLE_BAD
                                      : STYLE_PLAIN,
                        "%c", sign);
        output_exact("", line);
    }
}

/* It is for a person, so what git would have to skip is shown like the rest. */
static void print_line(PatchLine kind, Bytes line)
{
    if (kind != PATCH_NOTE)
        (void)line_take(&line, "# ");
    output_styled(kind == PATCH_ADDED     ? STYLE_ADDED
                  : kind == PATCH_REMOVED ? STYLE_REMOVED
                                          : STYLE_PLAIN,
                  "", line);
}

static bool print_pushed(Arena *arena, const Pushed *pushed, Error *error)
{
    AUTO_BRANCH_DRAFT BranchDraft draft = {0};
    Strings subjects = {0};
    if (!agent_pushed_work(pushed, &draft, error))
        return false;
    Receipt receipt = draft.record.receipt;
    VEC_EACH (commit, &receipt_branch(&receipt)->commits)
        strings_printf(arena, &subjects, "%.8s %.*s", commit->id,
                       (int)strcspn(commit->message, "\n"), commit->message);
    print_list(arena, &subjects);
    output_end_line();
    (void)changes_to_patch(&draft.changes, receipt.rehearsal, print_line);
    receipt.kind = RECEIPT_SCAN;
    if (receipt.verdict != VERDICT_PASSED) {
        output_end_line();
        receipt_text_scan(&receipt);
    }
    return true;
}

static void print_unsaved(Arena *arena, const Workspace *workspace)
{
    AUTO_ERROR Error fault = {0};
    Unsaved unsaved;
    if (!unsaved_find(arena, workspace, &unsaved, &fault)) {
        output_end_line();
        output_prose("The clone may hold work that is not shown: %s", fault.message);
        return;
    }
    const char *words = unsaved_words(arena, &unsaved);
    if (!words)
        return;
    output_end_line();
    output_text(STYLE_WARN, "Not pushed, and so not scanned: ");
    output_prose("%s", words);
    print_list(arena, &unsaved.subjects);
    print_list(arena, &unsaved.changes);
    Bytes patch;
    if (unsaved_patch(arena, workspace, &unsaved, &patch, &fault))
        print_patch(patch);
    else
        output_prose("Their lines cannot be shown: %s", fault.message);
}

Status cmd_agent_diff(const Args *args, Error *error)
{
    Workspace workspace;
    AUTO_PUSHED Pushed pushed = {0};
    Arena *arena = args->arena;
    if (!cmd_agent_find(args, &workspace, error) ||
        !agent_pushed(arena, &workspace, &pushed, error))
        return STATUS_FAILED;
    output_text(STYLE_STRONG, "%s", workspace.branch);
    output_line(" %shas pushed %s that %s lacks", pushed.is_merged ? "is merged, and " : "",
                pushed.ahead ? text_counted(arena, pushed.ahead, "commit", "commits") : "nothing",
                workspace.default_branch);
    if (pushed.review.position)
        output_field("Review", "%s", agent_pushed_decision(arena, &pushed));
    bool whole = !pushed.ahead || print_pushed(arena, &pushed, error);
    if (whole)
        print_unsaved(arena, &workspace);
    return whole ? STATUS_YES : STATUS_FAILED;
}
