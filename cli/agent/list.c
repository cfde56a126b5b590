#include "cli/agent/commands.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/workspace/unsaved.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_BRANCH = 32, STATE_WIDTH = 9, INDENT = 2 };

typedef struct {
    const Workspace *workspace;
    bool running;
    Pushed pushed;
    Unsaved unsaved;
    const char *fault; /* why those two are not known; or NULL */
} Row;

static json_t *count_to_json(const Row *row, size_t count)
{
    return row->fault ? json_null() : json_integer((json_int_t)count);
}

static const char *valid(Arena *arena, const char *text)
{
    return text ? text_valid(arena, bytes_of(text)) : NULL;
}

static void print_json(Arena *arena, const Row *row)
{
    const Workspace *workspace = row->workspace;
    const Unsaved *unsaved = &row->unsaved;
    output_json(mem_require(json_pack(
        "{ss, ss, ss, ss, ss, sb, ss?, sI, so, so, so, so, ss?}", "branch",
        valid(arena, workspace->branch), "repo", valid(arena, workspace->repo), "default_branch",
        valid(arena, workspace->default_branch), "clone", valid(arena, workspace->clone), "home",
        valid(arena, workspace->home), "running", row->running, "commit", row->pushed.commit,
        "pushed", (json_int_t)row->pushed.ahead, "unpushed", count_to_json(row, unsaved->commits),
        "stashes", count_to_json(row, unsaved->stashes), "uncommitted",
        count_to_json(row, unsaved->files), "worktrees", count_to_json(row, unsaved->worktrees),
        "error", valid(arena, row->fault))));
}

static void print_text(Arena *arena, const Row *row, size_t width)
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

static void print_all(const Args *args, const Policy *policy, const Workspaces *all)
{
    size_t widest = 0;
    const char *repo = NULL;
    VEC_EACH (workspace, all)
        widest = MAX(widest, MIN(strlen(workspace->branch), WIDEST_BRANCH));
    VEC_EACH (workspace, all) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error fault = {0};
        Row row = {workspace, workspace_is_used(workspace)};
        if (!pushed_find(&arena, workspace, &row.pushed, &fault) ||
            !unsaved_find(&arena, workspace, policy, &row.unsaved, &fault))
            row.fault = fault.message;
        if (args_has(args, "json")) {
            print_json(&arena, &row);
            continue;
        }
        if (!text_equal(repo, workspace->repo))
            output_exact("", bytes_of(workspace->repo));
        repo = workspace->repo;
        print_text(&arena, &row, INDENT + widest + INDENT);
    }
    if (!all->len && !args_has(args, "json"))
        output_prose(
            "No agent has a branch yet. Start one: cagecheck agent start BRANCH -- COMMAND");
}

Status agent_list(const Args *args, Error *error)
{
    Policy policy;
    if (!policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;
    Workspaces all = {0};
    bool listed = workspace_list(args->arena, &policy, args_value(args, "repo"), &all, error);
    if (listed)
        print_all(args, &policy, &all);
    policy_free(&policy);
    return listed ? STATUS_YES : STATUS_FAILED;
}
