#include "app/history.h"
#include "app/queue.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/agent_origin.h"

#include <stdio.h>

enum { DECISION_COLUMN = 36, NAME_COLUMN = 46 };

static bool read_filter(const Args *args, HistoryFilter *filter, Error *error)
{
    enum { HASH_DIGITS = 64 };
    const char *verdict_word = args_value(args, "verdict"),
               *state_word = args_value(args, "decision");
    const char *from = args_value(args, "from"), *to = args_value(args, "to");
    const char *rule_word = args_value(args, "rule"), *hash = args_value(args, "sha256");
    Verdict verdict = 0;
    DecisionState state = 0;
    RuleId rule;
    if (verdict_word && (!verdict_find(verdict_word, &verdict) || verdict == VERDICT_CLEAR))
        return error_set(error,
                         "--verdict takes PASSED, HELD or BLOCKED, or for a command CAGED, REFUSED "
                         "or UNCAGED, not '%s'",
                         verdict_word);
    if (state_word && !decision_state_find(state_word, &state))
        return error_set(error,
                         "--decision takes approved, rejected, dismissed or undecided, not '%s'",
                         state_word);
    if (rule_word && !rule_find(rule_word, &rule))
        return error_set(error, "there is no rule '%s'; `cagecheck rules` lists them", rule_word);
    if (from && !clock_is_day(from))
        return error_set(error, "--from takes a day such as 2026-01-31, not '%s'", from);
    if (to && !clock_is_day(to))
        return error_set(error, "--to takes a day such as 2026-01-31, not '%s'", to);
    if (from && to && strcmp(from, to) > 0)
        return error_set(error, "--from %s is after --to %s; swap them", from, to);
    if (hash && (strspn(hash, "0123456789abcdef") != HASH_DIGITS || hash[HASH_DIGITS]))
        return error_set(error, "--sha256 takes a whole hash as `sha256sum` prints it, not '%s'",
                         hash);
    *filter = (HistoryFilter){.verdict = verdict_word ? verdict_name(verdict) : NULL,
                              .decision = state_word ? decision_state_name(state) : NULL,
                              .rule = rule_word,
                              .since = from,
                              .until = to,
                              .sha256 = hash,
                              .origin = args_value(args, "origin"),
                              .search = args_value(args, "search"),
                              .name = args_value(args, "name"),
                              .events = args_has(args, "decisions"),
                              .files = args_has(args, "files"),
                              .queue = args_has(args, "queue")};
    return true;
}

static void print_row(Arena *arena, const HistoryRow *row)
{
    char *time = arena_printf(arena, "%.16s", row->at), *parting = strchr(time, 'T');
    if (parting)
        *parting = ' ';
    output_text(STYLE_PLAIN, "%s  %s  ",
                wording_short_id(arena, *row->receipt ? row->receipt : row->id), time);
    if (!row->has_verdict) {
        output_cell(STYLE_PLAIN, row->state, NAME_COLUMN);
        output_clipped(arena_printf(arena, "%s: by %s%s%s", row->name, row->origin,
                                    *row->title ? ": " : "", history_event_note(arena, row)));
        return;
    }
    output_cell(output_verdict_style(row->verdict), verdict_name(row->verdict), DECISION_COLUMN);
    output_cell(STYLE_PLAIN, *history_row_standing(row) ? history_row_standing(row) : "-",
                NAME_COLUMN);
    if (verdict_is_command(row->verdict))
        output_clipped(*row->title ? row->title : arena_printf(arena, "%s (erased)", row->name));
    else
        output_clipped(arena_printf(arena, "%s%s: %s", row->is_rehearsal ? "try " : "", row->name,
                                    *row->rules ? row->rules : row->title));
}

typedef struct {
    Db *db;
    bool json, any, unread;
    size_t count;
    const char *heading; /* before the next row */
} Listing;

/* One receipt that cannot be read does not hide the others. main reports a failed write. */
static bool print(const HistoryRow *row, Arena *arena, void *context)
{
    Listing *listing = context;
    AUTO_ERROR Error error = {0};
    AUTO_RECORD Record record = {.position = row->position};
    if (listing->heading && !listing->json) {
        output_text(STYLE_PLAIN, "%s", listing->heading);
        output_end_line();
    }
    listing->heading = NULL;
    listing->any = true;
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
    bool known = history_origins(db, arena, &origins, &error);
    bool has_agents = strings_contain(&origins, "mcp") || strings_contain(&origins, AGENT_ORIGIN);
    if (known && !origins.len)
        output_message("no receipts yet; try `cagecheck check FILE`");
    else if (known && filter->origin && !strings_contain(&origins, filter->origin))
        output_message("no receipt matches; the origins so far are: %s",
                       text_join_all(arena, &origins, ", "));
    else
        output_message("no receipt matches%s",
                       known && has_agents && !filter->files
                           ? "; --files lists agents' attempts on files and events too"
                           : "");
}

static bool list_all(Listing *listing, HistoryFilter filter, size_t limit, Error *error)
{
    if (filter.queue && !filter.part)
        queue_tidy(listing->db);
    return history_each(listing->db, filter, limit - listing->count, print, listing, error);
}

static bool list_parts(Listing *listing, HistoryFilter filter, size_t limit, Error *error)
{
    queue_tidy(listing->db);
    filter.part = QUEUE_JUDGEMENT;
    if (!list_all(listing, filter, limit, error))
        return false;
    filter.part = QUEUE_UNFINISHED;
    listing->heading = QUEUE_UNFINISHED_HEADING ":";
    return list_all(listing, filter, limit, error);
}

static Status run(const Args *args, Error *error)
{
    HistoryFilter filter = {0};
    size_t left = SIZE_MAX;
    if (!read_filter(args, &filter, error) || !args_number(args, "limit", 1, &left, error))
        return STATUS_FAILED;
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    Listing listing = {db, args_has(args, "json")};
    if (!db ||
        !(filter.queue && !listing.json ? list_parts : list_all)(&listing, filter, left, error))
        return STATUS_FAILED;
    if (!listing.any && !listing.json)
        explain_no_match(args->arena, db, &filter);
    return listing.unread ? STATUS_FAILED : STATUS_YES;
}

const Command cmd_log = {
    .name = "log",
    .summary = "List receipts, newest first",
    .details =
        "Every filter that is given must hold. Times are in UTC. With --decision approved or "
        "rejected, --from and --to go by the day of that decision.",
    .options = OPTIONS(
        OPTION_JSON,
        {"verdict", "VERDICT", "PASSED, HELD, BLOCKED, CAGED, REFUSED or UNCAGED",
         .kind = ARG_VERDICT},
        {"search", "TEXT", "words in the name, code, findings or output"},
        {"rule", "RULE", "blocked, held or refused under this rule", .kind = ARG_RULE},
        {"decision", "STATE", "approved, rejected, dismissed or undecided", .kind = ARG_DECISION},
        {"origin", "ORIGIN", "where it was checked, such as cli or console", .kind = ARG_ORIGIN},
        {"name", "NAME", "checked under this path or name", .kind = ARG_FILE},
        {"sha256", "HASH", "of exactly these bytes"},
        {"from", "DAY", "on or after this day, written as 2026-01-31"},
        {"to", "DAY", "on or before this day"},
        {"queue", NULL, "holds and rehearsals that wait for review"},
        {"decisions", NULL, "list decisions, applies and other events too"},
        {"files", NULL, "list agents' attempts on files and caged agents' events too"},
        {"limit", "N", "at most N receipts", 'n'}),
    .run = run,
};
