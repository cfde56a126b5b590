#include "cli/agent/commands.h"
#include "cli/agent/named.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"
#include "engine/change/judge.h"
#include "engine/git/objects.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/branch_changes.h"
#include "engine/workspace/unsaved.h"

#include <string.h>

enum { LONGEST_PATCH = 64 * 1024 * 1024, MOST_LISTED = 50, INDENT = 2 };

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

static void print_patch(Arena *arena, Bytes patch)
{
    Bytes masked = secrets_mask(arena, patch);
    for (const char *line = masked.data, *end = line + masked.size; line < end;) {
        const char *stop = memchr(line, '\n', (size_t)(end - line));
        size_t size = (size_t)((stop ? stop : end) - line);
        if (*line == '+' || *line == '-' || *line == ' ') {
            output_text(*line == '+'   ? STYLE_GOOD
                        : *line == '-' ? STYLE_BAD
                                       : STYLE_PLAIN,
                        "%c", *line);
            output_exact("", (Bytes){line + 1, size - 1});
        } else {
            output_exact("", (Bytes){line, size});
        }
        line += size + 1;
    }
}

static void print_file_findings(const JudgedFile *file)
{
    AUTO_ERROR Error fault = {0};
    Receipt receipt;
    if (!judged_scan(file, &receipt, &fault)) {
        receipt_text_label("Unscanned");
        output_prose("%s: %s", file->request.name, fault.message);
        return;
    }
    if (receipt.verdict != VERDICT_CLEAR) {
        output_end_line();
        receipt_text_scan(&receipt);
    }
    receipt_free(&receipt);
}

static bool print_findings(const GitCall *call, const Policy *policy, const Workspace *workspace,
                           const char *commit, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Changes changes = {&arena, *call};
    JudgedFiles files = {0};
    bool read = branch_changes(workspace, NULL, commit, &changes, error) &&
                changes_judge(&changes, policy, "cli", &files, error);
    VEC_EACH (file, &files)
        print_file_findings(file);
    return read;
}

/* From the supervisor's repository, where no attribute or setting of the agent's can hide a line.
 */
static bool print_pushed(Arena *arena, const Policy *policy, const Workspace *workspace,
                         const Pushed *pushed, Error *error)
{
    GitCall call = {.git_dir = workspace->origin};
    git_call_set(arena, &call, "core.attributesFile", "/dev/null");
    git_call_set(arena, &call, "attr.tree", "");
    AUTO_GIT_ANSWER GitAnswer patch = {0};
    const char *commit = pushed->commit;
    const char *base = objects_base(arena, &call, "HEAD", commit, error);
    Bytes log =
        base
            ? git_call_text(arena, &call,
                            GIT_WORDS("rev-list", "--oneline", "--ignore-missing", commit, "^HEAD"),
                            error)
            : (Bytes){0};
    if (!log.data || !git_call(&call,
                               GIT_WORDS("diff-tree", "-r", "-M", "--stat=80", "--patch",
                                         "--ignore-submodules=none", base, commit),
                               bytes_of(""), LONGEST_PATCH, &patch, error))
        return error_set(error, "cannot compare %s with %s: %s; fetch the branch, and use git diff",
                         workspace->branch, workspace->default_branch, error->message);
    Strings subjects = text_split(arena, log, '\n');
    print_list(arena, &subjects);
    output_end_line();
    print_patch(arena, buf_bytes(&patch.out));
    return print_findings(&call, policy, workspace, commit, error);
}

static void print_unsaved(Arena *arena, const Policy *policy, const Workspace *workspace)
{
    AUTO_ERROR Error fault = {0};
    Unsaved unsaved;
    if (!unsaved_find(arena, workspace, policy, &unsaved, &fault)) {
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
    AUTO_BUF Buf patch = {0};
    if (!unsaved_patch(arena, workspace, policy, &unsaved, &patch, &fault))
        output_prose("Their lines cannot be shown: %s", fault.message);
    if (patch.size) {
        output_end_line();
        print_patch(arena, buf_bytes(&patch));
    }
}

static Status show(const Args *args, const Policy *policy, Workspace *workspace, Error *error)
{
    Pushed pushed;
    if (!pushed_find(args->arena, workspace, &pushed, error))
        return STATUS_FAILED;
    output_text(STYLE_STRONG, "%s", workspace->branch);
    if (pushed.ahead)
        output_text(STYLE_PLAIN, " has pushed %s that %s lacks",
                    text_counted(args->arena, pushed.ahead, "commit", "commits"),
                    workspace->default_branch);
    else
        output_text(STYLE_PLAIN, " has pushed nothing that %s lacks", workspace->default_branch);
    output_end_line();
    if (pushed.ahead && !print_pushed(args->arena, policy, workspace, &pushed, error))
        return STATUS_FAILED;
    print_unsaved(args->arena, policy, workspace);
    return STATUS_YES;
}

Status agent_diff(const Args *args, Error *error)
{
    return with_named_workspace(args, show, error);
}
