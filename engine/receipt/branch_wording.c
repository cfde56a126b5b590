#include "engine/receipt/branch_wording.h"

#include "engine/base/text.h"
#include "engine/git/head.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_NAMED = 8, BRIEF_ITEMS = 20, BRIEF_LINES = 6 };

const char *branch_wording_outcome(Arena *arena, const Receipt *receipt)
{
    const ReviewedBranch *branch = receipt_branch(receipt);
    if (branch->kind == BRANCH_UNCOMMITTED)
        return arena_printf(arena, "what is not committed to %s", branch->into);
    if (!rehearsed_count(receipt->rehearsal))
        return arena_printf(arena, "at %.12s, it has nothing that %s lacks", branch->commit,
                            branch->into);
    return arena_printf(
        arena, "%s%s up to %.12s, for %s",
        text_counted(arena, branch->commits.len + branch->commits_omitted, "commit", "commits"),
        branch->since ? " more" : "", branch->commit, branch->into);
}

const char *branch_wording_tests(Arena *arena, const Receipt *receipt)
{
    const Run *run = receipt->run;
    if (!run)
        return "not run";
    return arena_printf(arena, "%s: %s",
                        run->ended_by_cage ? "stopped by the cage"
                        : run->exit        ? arena_printf(arena, "failed with exit %d", run->exit)
                                           : "passed",
                        receipt_branch(receipt)->test_command);
}

const char *branch_wording_again(Arena *arena, const Receipt *receipt)
{
    const ReviewedBranch *branch = receipt_branch(receipt);
    return branch->kind == BRANCH_UNCOMMITTED ? "cagecheck agent review"
                                              : arena_printf(arena, "cagecheck agent review %s",
                                                             text_shell_word(arena, branch->name));
}

const char *branch_wording_stale(Arena *arena, const Receipt *receipt)
{
    const ReviewedBranch *branch = receipt_branch(receipt);
    const char *now = branch && branch->ref ? git_ref(arena, branch->git_dir, branch->ref) : NULL;
    return now && !text_equal(now, branch->commit)
               ? arena_printf(
                     arena, "the review is stale, since %s has moved on to %.12s; review that: %s",
                     branch->name, now, branch_wording_again(arena, receipt))
               : NULL;
}

static Strings and_more(Arena *arena, Strings lines, uint64_t left)
{
    if (left)
        strings_printf(arena, &lines, "and %" PRIu64 " more", left);
    return lines;
}

static Strings commit_lines(Arena *arena, const ReviewedBranch *branch, bool is_brief)
{
    Strings all = {0};
    size_t count = MIN(branch->commits.len, is_brief ? BRIEF_ITEMS : SIZE_MAX);
    for (const ListedCommit *commit = branch->commits.items; commit < branch->commits.items + count;
         commit++) {
        Strings lines = text_words(arena, commit->message, "\n");
        strings_printf(arena, &all, "%.8s %s (%s)", commit->id, lines.len ? lines.items[0] : "",
                       commit->author);
        for (size_t at = 1; at < MIN(lines.len, is_brief ? BRIEF_LINES : SIZE_MAX); at++)
            strings_printf(arena, &all, "         %s", lines.items[at]);
    }
    return and_more(arena, all, branch->commits_omitted + branch->commits.len - count);
}

static Strings refusal_lines(Arena *arena, const ReviewedBranch *branch, bool is_brief)
{
    Strings all = {0};
    VEC_EACH (refusal, &branch->refusals)
        if (!is_brief || all.len < BRIEF_ITEMS)
            strings_printf(arena, &all, "%s %s%s%s", refusal->act, refusal->target,
                           refusal->rule ? arena_printf(arena, " (%s)", refusal->rule) : "",
                           refusal->count > 1
                               ? arena_printf(arena, ", %" PRIu64 " times", refusal->count)
                               : "");
    return and_more(arena, all, branch->refusals_omitted + branch->refusals.len - all.len);
}

void branch_wording_sections(Arena *arena, Sections *sections, const Receipt *receipt,
                             bool is_brief)
{
    const ReviewedBranch *branch = receipt_branch(receipt);
    Strings scope = {0};
    if (branch->since)
        strings_printf(arena, &scope,
                       "Only what is new since %.12s, which was approved in receipt %.8s. The "
                       "merge has both.",
                       branch->since_commit, branch->since);
    if (branch->conflicts.len)
        strings_printf(arena, &scope, "It conflicts with %s in %s, and cannot be merged as it is.",
                       branch->into, text_some_of(arena, branch->conflicts, MOST_NAMED));
    sections_add(
        arena, sections,
        (Section){TOPIC_INTAKE, "Commits", LINES_EXACT, commit_lines(arena, branch, is_brief)},
        NULL);
    sections_add(arena, sections, (Section){TOPIC_SCOPE, "Merge", LINES_PROSE, scope}, NULL);
    sections_add(
        arena, sections,
        (Section){TOPIC_SCOPE, "Refused", LINES_EXACT, refusal_lines(arena, branch, is_brief)},
        NULL);
    sections_add(arena, sections, (Section){TOPIC_SCOPE, "Tests", LINES_EXACT},
                 branch_wording_tests(arena, receipt));
}
