#include "app/agent/review.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/text.h"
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
    for (const char *line = masked.data, *end = line + masked.size; line < end;) {
        const char *stop = memchr(line, '\n', (size_t)(end - line));
        size_t size = (size_t)((stop ? stop : end) - line);
        bool has_sign = *line == '+' || *line == '-' || *line == ' ';
        if (has_sign)
            output_text(*line == '+'   ? STYLE_GOOD
                        : *line == '-' ? STYLE_BAD
                                       : STYLE_PLAIN,
                        "%c", *line);
        output_exact("", (Bytes){line + has_sign, size - has_sign});
        line += size + 1;
    }
}

static void print_file_findings(const JudgedFile *file)
{
    AUTO_ERROR Error fault = {0};
    Receipt receipt;
    if (!judged_scan(file, &receipt, &fault)) {
        output_field("Unscanned", "%s: %s", file->request.name, fault.message);
        return;
    }
    if (receipt.verdict != VERDICT_CLEAR) {
        output_end_line();
        receipt_text_scan(&receipt);
    }
    receipt_free(&receipt);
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
    CLEANUP(policy_free) Policy policy = {0};
    Workspace workspace;
    Pushed pushed;
    if (!cmd_agent_find(args, &policy, &workspace, error) ||
        !pushed_find(args->arena, &workspace, &pushed, error))
        return STATUS_FAILED;
    Arena *arena = args->arena;
    output_text(STYLE_STRONG, "%s", workspace.branch);
    output_text(STYLE_PLAIN, " has pushed %s that %s lacks",
                pushed.ahead ? text_counted(arena, pushed.ahead, "commit", "commits") : "nothing",
                workspace.default_branch);
    output_end_line();
    PushedWork work = {0};
    bool whole = !pushed.ahead || agent_pushed_work(arena, &workspace, pushed.commit, &work, error);
    print_list(arena, &work.subjects);
    print_patch(work.patch);
    VEC_EACH (file, &work.files)
        print_file_findings(file);
    if (whole)
        print_unsaved(arena, &workspace);
    return whole ? STATUS_YES : STATUS_FAILED;
}
