#include "app/approved_file.h"
#include "app/history.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "engine/git/diff.h"
#include "engine/receipt/wording.h"

#include <stdio.h>

enum { PATH_COLUMN = 21 };

typedef struct {
    Db *db;
    bool json, diff, any;
} Approvals;

static void print_diff(Db *db, const HistoryRow *row, Arena *arena)
{
    AUTO_ERROR Error unread = {0};
    AUTO_RECORD Record record = {0};
    const char *now = approved_file_code_now(arena, row);
    if (!now || !record_load(db, row->receipt, &record, &unread))
        return;
    Diff diff =
        diff_lines(arena, bytes_of(wording_source(arena, record.receipt.source)), bytes_of(now));
    VEC_EACH (line, &diff) {
        bool added = line->kind == DIFF_ADDED;
        if (line->kind == DIFF_SAME)
            continue;
        output_text(STYLE_FAINT, "%*d ", FIELD_COLUMN + 3, line->number);
        output_text(added ? STYLE_ADDED : STYLE_REMOVED, added ? "+ " : "- ");
        output_styled(added ? STYLE_ADDED : STYLE_REMOVED, "",
                      (Bytes){line->text.data, strcspn(line->text.data, "\n")});
    }
}

static bool print(const HistoryRow *listed, Arena *arena, void *context)
{
    static const TextStyle styles[] = {
        [CODE_GONE] = STYLE_FAINT, [CODE_CHANGED] = STYLE_WARN, [CODE_UNCHANGED] = STYLE_GOOD};
    Approvals *approvals = context;
    HistoryRow row = *listed;
    approvals->any = true;
    approved_file_review(approvals->db, &row, arena);
    if (approvals->json) {
        output_json(approved_file_to_json(&row));
        return !ferror(stdout);
    }
    output_cell(STYLE_PLAIN, wording_short_id(arena, row.receipt), FIELD_COLUMN);
    output_cell(styles[row.code], approved_file_state_name(row.code), PATH_COLUMN);
    output_line("%s%s", *row.path ? row.path : row.name, *row.path ? "" : " (in no known file)");
    output_field("", "%sby %s at %s%s%s%s%s", row.has_lapsed ? "LAPSED; " : "", row.decided_by,
                 row.at, *row.rules ? ", for " : "", row.rules, *row.note ? ": " : "", row.note);
    if (approvals->diff)
        print_diff(approvals->db, &row, arena);
    return !ferror(stdout);
}

static Status run(const Args *args, Error *error)
{
    HistoryFilter filter = {.standing = true};
    if (!args_either(args, "json", "diff", error) || !filters_read(args, &filter, error))
        return STATUS_FAILED;
    Approvals approvals = {args->db, args_has(args, "json"), args_has(args, "diff")};
    if (!history_each(args->db, filter, SIZE_MAX, print, &approvals, error))
        return STATUS_FAILED;
    if (!approvals.any && !approvals.json)
        output_message("no approval stands%s", args->options.len ? " that matches" : "");
    return STATUS_YES;
}

const Command cmd_approvals = {
    .name = "approvals",
    .summary = "List the approvals that stand, and where their code is now",
    .details =
        "Each is unchanged, changed or gone, by the file that held it. `cagecheck reject ID` "
        "revokes one, and `cagecheck show ID` says why one has lapsed.",
    .options = OPTIONS(OPTION_JSON, OPTION_REPO, OPTION_SEARCH,
                       {"diff", NULL, "show the lines that have changed since"}),
    .needs = NEEDS_TO_READ,
    .run = run,
};
