/* `agent log`: what agents did and were refused, oldest first. It outlasts their workspaces. */
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "db/agent_log.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/upstream.h"

#include <string.h>
#include <unistd.h>

enum { PAGE_ROWS = 256, TARGET_COLUMN = 38 };

typedef struct {
    const Args *args;
    Strings repos;    /* as the record names them; none for all */
    const char *last; /* the origin of the row before */
} Listing;

/* Outside a repository it lists every one. A workspace may have been made from another worktree. */
static bool find_repos(const Args *args, Strings *repos, Error *error)
{
    Arena *arena = args->arena;
    const char *given = args_value(args, "repo");
    Policy policy = {.places = places_find(arena)};
    Repository repository = {0};
    AUTO_ERROR Error none = {0};
    if (given && access(given, F_OK) < 0)
        repository.top = places_absolute(arena, policy.places.home, given);
    else if (!repository_find(arena, given ? given : ".", &repository, given ? error : &none))
        return !given;
    Workspaces all = {0};
    VEC_PUSH(arena, repos, secrets_mask_text(arena, repository.top));
    if (!workspace_list(arena, &policy, repository.top, &all, error))
        return false;
    VEC_EACH (workspace, &all)
        VEC_PUSH(arena, repos, secrets_mask_text(arena, workspace->repo));
    return true;
}

/* A check, or another tool's attempt on a file, in the form of the other events. */
static AgentEvent event_of(Arena *arena, const HistoryRow *row)
{
    AgentEvent event = {.target = row->name, .rule = *row->rules ? row->rules : NULL};
    if (agent_log_read(arena, row, &(AgentName){0}, &event))
        return event;
    event.act = row->has_verdict ? "check" : "file";
    event.refused = !row->has_verdict && text_equal(row->state, "refused");
    if (!row->has_verdict)
        event.reason =
            event.refused ? row->title : arena_printf(arena, "%s; %s", row->state, row->title);
    return event;
}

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
    output_exact("", bytes_of(event->target));
    const char *reason = event->reason;
    if (row->has_verdict)
        reason = arena_printf(arena, "receipt %s%s%s", wording_short_id(arena, row->id),
                              row->decision ? ", " : "",
                              row->decision ? decision_state_name(row->decision) : "");
    if (!event->rule && !reason)
        return;
    output_pad(strlen("2026-01-31 09:30:00  "));
    output_prose("%s%s%s", text_or_empty(event->rule), event->rule && reason ? ": " : "",
                 reason ? reason : "");
}

static void print_row(Listing *listing, Arena *arena, const HistoryRow *row)
{
    AgentName name;
    if (!agent_origin_read(arena, row->origin, &name) ||
        (listing->repos.len && !strings_contain(&listing->repos, name.repo)))
        return;
    AgentEvent event = event_of(arena, row);
    bool json = args_has(listing->args, "json");
    if (!text_equal(row->origin, listing->last)) {
        if (!json && listing->last)
            output_end_line();
        if (!json) {
            output_text(STYLE_STRONG, "%s", name.branch);
            output_exact("", bytes_of(arena_printf(arena, " in %s", name.repo)));
        }
        listing->last = arena_strdup(listing->args->arena, row->origin);
    }
    if (json)
        print_json(row, &name, &event);
    else
        print_text(arena, row, &event);
}

Status agent_log(const Args *args, Error *error)
{
    const char *branch = args->operands.len ? args->operands.items[0] : NULL;
    branch = branch && text_starts(branch, BRANCH_REFS) ? branch + strlen(BRANCH_REFS) : branch;
    HistoryFilter filter = {.origin = AGENT_ORIGIN,
                            .branch = secrets_mask_text(args->arena, branch),
                            .files = true,
                            .oldest_first = true};
    Listing listing = {args};
    AUTO_DB Db *db = find_repos(args, &listing.repos, error) ? db_open(NULL, DB_READ, error) : NULL;
    if (!db)
        return STATUS_FAILED;
    AUTO_ERROR Error unwritten = {0};
    for (bool more = true; more && output_flush(&unwritten);) {
        AUTO_ARENA Arena arena = {0};
        HistoryPage page = {0};
        if (!history_list(db, &filter, PAGE_ROWS, &arena, &page, error))
            return STATUS_FAILED;
        VEC_EACH (row, &page) {
            print_row(&listing, &arena, row);
            filter.after = row->position;
        }
        more = page.len == PAGE_ROWS;
    }
    if (!listing.last && !args_has(args, "json"))
        output_message(
            "no agent has run%s%s%s; `cagecheck agent start BRANCH -- COMMAND` starts one",
            branch ? " on " : "", text_or_empty(branch),
            listing.repos.len ? " in this repository" : "");
    return STATUS_YES;
}
