#include "app/history.h"
#include "app/query.h"
#include "app/queue.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "db/policies.h"
#include "engine/base/text.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/agent_origin.h"

#include <stdio.h>

enum { DECISION_COLUMN = 36, NAME_COLUMN = 46, MOST_ORIGINS = 64 };

static void print_row(Arena *arena, const HistoryRow *row)
{
    char *time = arena_printf(arena, "%.16s", row->at), *parting = strchr(time, 'T');
    if (parting)
        *parting = ' ';
    output_text(STYLE_PLAIN, "%s  %s  ",
                wording_short_id(arena, *row->receipt ? row->receipt : row->id), time);
    if (!row->has_verdict) {
        output_cell(STYLE_PLAIN, row->state, NAME_COLUMN);
        bool is_policy = text_equal(row->kind, KIND_POLICY);
        const char *note = is_policy ? "" : history_event_note(arena, row);
        output_clipped(arena_printf(arena, "%s: %sby %s%s%s", row->name,
                                    is_policy ? "first used " : "", row->origin, *note ? ": " : "",
                                    note));
        Strings diff = text_words(arena, is_policy ? row->title : "", "\n");
        VEC_EACH (line, &diff) {
            output_pad(FIELD_COLUMN);
            output_styled(**line == '+' ? STYLE_ADDED : STYLE_REMOVED, "", bytes_of(*line));
        }
        return;
    }
    output_cell(output_verdict_style(row->verdict), verdict_name(row->verdict), DECISION_COLUMN);
    output_cell(STYLE_PLAIN, *history_row_standing(row) ? history_row_standing(row) : "-",
                NAME_COLUMN);
    const char *about = *row->rules ? row->rules : row->title;
    if (verdict_is_command(row->verdict))
        output_clipped(*row->title ? row->title : arena_printf(arena, "%s (erased)", row->name));
    else
        output_clipped(arena_printf(arena, "%s%s%s%s", row->is_rehearsal ? "try " : "", row->name,
                                    *about ? ": " : "", about));
}

typedef struct {
    Db *db;
    bool json, unread;
    size_t count;
    const char *heading; /* before the next row */
} Listing;

/* One receipt that cannot be read does not hide the others. main reports a failed write. */
static bool print(const HistoryRow *row, Arena *arena, void *context)
{
    Listing *listing = context;
    AUTO_ERROR Error error = {0};
    AUTO_RECORD Record record = {.position = row->position};
    if (listing->heading)
        output_line("%s", listing->heading);
    listing->heading = NULL;
    listing->count++;
    if (!listing->json) {
        HistoryRow reviewed = *row;
        history_review_row(listing->db, &reviewed);
        print_row(arena, &reviewed);
    } else if (!text_equal(row->kind, "receipt")) {
        output_json(history_event_to_json(row));
    } else if (approval_read(listing->db, &record, &error)) {
        output_json(record_to_json(&record));
    } else {
        output_message("%s", error.message);
        listing->unread = true;
    }
    return !ferror(stdout) || output_flush(&error);
}

/* Origins are not a fixed list, so a misspelt one shows only as no match. */
static void explain_no_match(Arena *arena, Db *db, const HistoryFilter *filter)
{
    AUTO_ERROR Error error = {0};
    Strings origins = {0};
    bool known = history_values(db, "origin", "", false, MOST_ORIGINS, arena, &origins, &error);
    Strings agents = query_values(db, arena, "agent", "");
    bool has_agents = strings_contain(&origins, "mcp") || strings_contain(&origins, AGENT_ORIGIN);
    if (known && !origins.len)
        output_message("no receipts yet; try `cagecheck check FILE`");
    else if (known && filter->origin && !strings_contain(&origins, filter->origin))
        output_message("no receipt matches; the origins so far are: %s",
                       text_join_all(arena, &origins, ", "));
    else if (filter->agent && agents.len && !strings_contain(&agents, filter->agent))
        output_message("no receipt matches; the agents so far are: %s",
                       text_join_all(arena, &agents, ", "));
    else
        output_message("no receipt matches%s",
                       known && has_agents && !filter->files
                           ? "; --files lists agents' attempts on files and events too"
                           : "");
}

static bool list(Listing *listing, HistoryFilter filter, QueuePart part, size_t limit, Error *error)
{
    filter.part = part;
    listing->heading = part == QUEUE_UNFINISHED ? QUEUE_UNFINISHED_HEADING ":" : NULL;
    return history_each(listing->db, filter, limit - listing->count, print, listing, error);
}

static Status run(const Args *args, Error *error)
{
    HistoryFilter filter = {.events = args_has(args, "decisions"),
                            .queue = args_has(args, "queue")};
    size_t limit = SIZE_MAX;
    if (!filters_read(args, &filter, error) || !args_number(args, "limit", 1, &limit, error))
        return STATUS_FAILED;
    /* What an agent was refused has no receipt, and answers a question about a target too. */
    filter.files = args_has(args, "files") || filter.target || filter.stopped;
    Listing listing = {args->db, args_has(args, "json")};
    bool in_parts = filter.queue && !listing.json;
    if (filter.queue)
        queue_tidy(args->db);
    if (!list(&listing, filter, in_parts ? QUEUE_JUDGEMENT : QUEUE_WHOLE, limit, error) ||
        (in_parts && !list(&listing, filter, QUEUE_UNFINISHED, limit, error)))
        return STATUS_FAILED;
    if (!listing.count && !listing.json)
        explain_no_match(args->arena, args->db, &filter);
    return listing.unread ? STATUS_FAILED : STATUS_YES;
}

const Command cmd_log = {
    .name = "log",
    .summary = "List receipts, newest first",
    .details = "Every filter that is given must hold. Times and dates are in UTC, and a day in "
               "words is local. With --decision approved or "
               "rejected, --from and --to go by the day of that decision.",
    .options = OPTIONS(
        OPTION_JSON,
        {"verdict", "VERDICT", "PASSED, HELD, BLOCKED, CAGED, REFUSED or UNCAGED",
         .kind = ARG_FILTER},
        OPTION_SEARCH,
        {"target", "PATH|HOST", "a finding, refusal or change at or below it", .kind = ARG_FILTER},
        {"agent", "NAME", "asked for by this agent, such as claude-code", .kind = ARG_FILTER},
        OPTION_REPO, {"rule", "RULE", "blocked, held or refused under this rule", .kind = ARG_RULE},
        {"decision", "STATE", "approved, rejected, dismissed or undecided", .kind = ARG_FILTER},
        {"origin", "ORIGIN", "where it was checked, such as cli or console", .kind = ARG_FILTER},
        {"name", "NAME", "checked under this path or name", .kind = ARG_FILE},
        {"sha256", "HASH", "of exactly these bytes"}, OPTION_FROM, OPTION_TO,
        {"queue", NULL, "holds and rehearsals that wait for review"},
        {"decisions", NULL, "list decisions, applies and changes of policy too"},
        {"files", NULL, "list agents' attempts on files and caged agents' events too"},
        {"limit", "N", "at most N receipts", 'n'}),
    .needs = NEEDS_TO_READ,
    .run = run,
};
