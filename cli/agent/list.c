#include "app/agent/review.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "engine/base/text.h"

#include <sys/param.h>

enum { WIDEST_BRANCH = 32, STATE_WIDTH = 9, INDENT = 2 };

typedef struct {
    const Workspace *workspace;
    bool running;
    Pushed pushed;
    Unsaved unsaved;
    const char *fault; /* why those two are not known; or NULL */
} AgentStatus;

static json_t *review_to_json(const Pushed *pushed)
{
    const Record *record = &pushed->review;
    return !record->position
               ? json_null()
               : json_pack("{ss, ss, sb, sb}", "receipt", record->receipt.id, "verdict",
                           verdict_name(record->receipt.verdict), "stale", pushed->is_stale,
                           "applied", record->applied.state == APPLY_DONE);
}

static json_t *count_to_json(const AgentStatus *row, size_t count)
{
    return row->fault ? json_null() : json_integer((json_int_t)count);
}

static void print_json(const AgentStatus *row)
{
    const Workspace *workspace = row->workspace;
    const Unsaved *unsaved = &row->unsaved;
    output_json(mem_require(json_pack(
        "{so, so, so, so, so, sb, ss?, sI, so, so, so, so, so, sb, so, so}", "branch",
        json_from_text(workspace->branch), "repo", json_from_text(workspace->repo),
        "default_branch", json_from_text(workspace->default_branch), "clone",
        json_from_text(workspace->clone), "home", json_from_text(workspace->home), "running",
        row->running, "commit", row->pushed.subject.branch.commit, "pushed",
        (json_int_t)row->pushed.ahead, "unpushed", count_to_json(row, unsaved->subjects.len),
        "stashes", count_to_json(row, unsaved->stashes), "uncommitted",
        count_to_json(row, unsaved->changes.len), "worktrees",
        count_to_json(row, unsaved->worktrees), "error", json_from_text(row->fault), "merged",
        row->pushed.is_merged, "review", review_to_json(&row->pushed), "decision",
        decision_to_json(&row->pushed.review.current))));
}

static void print_text(Arena *arena, const AgentStatus *row, size_t width)
{
    size_t ahead = row->pushed.ahead;
    const char *unsaved = row->fault ? arena_printf(arena, "unpushed work unknown (%s)", row->fault)
                                     : unsaved_words(arena, &row->unsaved);
    output_pad(INDENT);
    output_text(STYLE_STRONG, "%s", row->workspace->branch);
    output_pad(width);
    output_text(row->running ? STYLE_GOOD : STYLE_FAINT, "%s",
                row->running ? "running" : "stopped");
    output_pad(width + STATE_WIDTH);
    output_prose("%s%s%s",
                 ahead ? text_counted(arena, ahead, "commit pushed", "commits pushed")
                 : row->pushed.is_merged             ? "merged"
                 : row->pushed.subject.branch.commit ? "nothing new pushed"
                                                     : "nothing pushed",
                 unsaved ? ", " : "", text_or_empty(unsaved));
    if (!row->pushed.review.position)
        return;
    output_pad(width + STATE_WIDTH);
    output_prose("%s", agent_pushed_decision(arena, &row->pushed));
}

Status cmd_agent_list(const Args *args, Error *error)
{
    Workspaces all = {0};
    if (!workspace_list(args->arena, args->policy, args_value(args, "repo"), &all, error))
        return STATUS_FAILED;
    size_t widest = 0;
    VEC_EACH (workspace, &all)
        widest = MAX(widest, MIN(strlen(workspace->branch), WIDEST_BRANCH));
    VEC_EACH (workspace, &all) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error fault = {0};
        AgentStatus row = {workspace, workspace_is_used(workspace)};
        if (!agent_pushed(&arena, workspace, &row.pushed, &fault) ||
            !unsaved_find(&arena, workspace, &row.unsaved, &fault))
            row.fault = fault.message;
        if (args_has(args, "json")) {
            print_json(&row);
        } else {
            if (workspace == all.items || !text_equal(workspace[-1].repo, workspace->repo))
                output_line("%s", workspace->repo);
            print_text(&arena, &row, INDENT + widest + INDENT);
        }
        agent_pushed_free(&row.pushed);
    }
    if (!all.len && !args_has(args, "json"))
        output_prose(
            "No agent has a branch yet. Start one: cagecheck agent start BRANCH -- COMMAND");
    return STATUS_YES;
}
