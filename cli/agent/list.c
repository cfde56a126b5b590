#include "app/agent/review.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "engine/base/text.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_BRANCH = 32, STATE_WIDTH = 9, INDENT = 2 };

static json_t *count_to_json(const AgentStatus *row, size_t count)
{
    return row->fault ? json_null() : json_integer((json_int_t)count);
}

static const char *valid(Arena *arena, const char *text)
{
    return text ? text_valid(arena, bytes_of(text)) : NULL;
}

static void print_json(Arena *arena, const AgentStatus *row)
{
    const Workspace *workspace = row->workspace;
    const Unsaved *unsaved = &row->unsaved;
    output_json(mem_require(json_pack(
        "{ss, ss, ss, ss, ss, sb, ss?, sI, so, so, so, so, ss?}", "branch",
        valid(arena, workspace->branch), "repo", valid(arena, workspace->repo), "default_branch",
        valid(arena, workspace->default_branch), "clone", valid(arena, workspace->clone), "home",
        valid(arena, workspace->home), "running", row->running, "commit", row->pushed.commit,
        "pushed", (json_int_t)row->pushed.ahead, "unpushed",
        count_to_json(row, unsaved->subjects.len), "stashes", count_to_json(row, unsaved->stashes),
        "uncommitted", count_to_json(row, unsaved->changes.len), "worktrees",
        count_to_json(row, unsaved->worktrees), "error", valid(arena, row->fault))));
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
                 : row->pushed.commit ? "nothing new pushed"
                                      : "nothing pushed",
                 unsaved ? ", " : "", text_or_empty(unsaved));
}

Status cmd_agent_list(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    Workspaces all = {0};
    if (!policy_load(args_value(args, "policy"), &policy, error) ||
        !workspace_list(args->arena, &policy, args_value(args, "repo"), &all, error))
        return STATUS_FAILED;
    size_t widest = 0;
    VEC_EACH (workspace, &all)
        widest = MAX(widest, MIN(strlen(workspace->branch), WIDEST_BRANCH));
    VEC_EACH (workspace, &all) {
        AUTO_ARENA Arena arena = {0};
        AgentStatus row = agent_status(&arena, workspace);
        if (args_has(args, "json")) {
            print_json(&arena, &row);
            continue;
        }
        if (workspace == all.items || !text_equal(workspace[-1].repo, workspace->repo))
            output_exact("", bytes_of(workspace->repo));
        print_text(&arena, &row, INDENT + widest + INDENT);
    }
    if (!all.len && !args_has(args, "json"))
        output_prose(
            "No agent has a branch yet. Start one: cagecheck agent start BRANCH -- COMMAND");
    return STATUS_YES;
}
