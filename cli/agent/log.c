#include "app/agent/history.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/receipt/wording.h"

#include <stdio.h>

enum { TARGET_COLUMN = 38 };

typedef struct {
    const Args *args;
    const char *last; /* the origin of the row before */
} Listing;

static void print_json(const HistoryRow *row, const AgentName *name, const AgentEvent *event)
{
    output_json(json_pack("{ss, ss, ss, ss, sb, ss?, ss, ss?, ss?, ss?, ss?}", "at", row->at,
                          "branch", name->branch, "repo", name->repo, "act", event->act, "refused",
                          event->refused, "rule", event->rule, "target", event->target, "reason",
                          event->reason, "receipt", *row->receipt ? row->receipt : NULL, "verdict",
                          row->has_verdict ? row->state : NULL, "decision",
                          row->decision ? decision_state_name(row->decision) : NULL));
}

static void print_text(Arena *arena, const HistoryRow *row, const AgentEvent *event)
{
    output_text(STYLE_FAINT, "%.10s %.8s  ", row->at, strlen(row->at) > 11 ? row->at + 11 : "");
    if (row->has_verdict)
        output_text(output_verdict_style(row->verdict), "check %s", row->state);
    else
        output_text(event->refused ? STYLE_WARN : STYLE_PLAIN, "%s%s", event->act,
                    event->refused ? " refused" : "");
    output_pad(TARGET_COLUMN);
    output_line("%s", event->target);
    const char *reason = event->reason;
    if (row->has_verdict)
        reason = arena_printf(arena, "receipt %s%s%s", wording_short_id(arena, row->id),
                              row->decision ? ", " : "",
                              row->decision ? decision_state_name(row->decision) : "");
    if (!event->rule && !reason)
        return;
    output_pad(strlen("2026-01-31 09:30:00  "));
    output_prose("%s%s%s", text_or_empty(event->rule), event->rule && reason ? ": " : "",
                 text_or_empty(reason));
}

static bool print_row(AgentHistory *history, const HistoryRow *row, AgentName name,
                      AgentEvent event)
{
    Listing *listing = history->context;
    AUTO_ARENA Arena arena = {0};
    if (args_has(listing->args, "json")) {
        print_json(row, &name, &event);
        return !ferror(stdout);
    }
    if (!text_equal(row->origin, listing->last)) {
        if (listing->last)
            output_end_line();
        output_text(STYLE_STRONG, "%s", name.branch);
        output_exact("", bytes_of(arena_printf(&arena, " in %s", name.repo)));
        listing->last = arena_strdup(listing->args->arena, row->origin);
    }
    print_text(&arena, row, &event);
    return !ferror(stdout);
}

Status cmd_agent_log(const Args *args, Error *error)
{
    Listing listing = {args};
    AgentHistory history = {args_value(args, "repo"), args_operand(args), print_row, &listing};
    if (!agent_history(args->arena, &history, error))
        return STATUS_FAILED;
    if (!listing.last && !args_has(args, "json"))
        output_message(
            "no agent has run%s%s%s; `cagecheck agent start BRANCH -- COMMAND` starts one",
            history.branch ? " on " : "", text_or_empty(history.branch),
            history.repos.len ? " in this repository" : "");
    return STATUS_YES;
}
