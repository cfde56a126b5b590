#include "app/branch/merge.h"

#include "app/branch/earlier.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/signals.h"
#include "engine/base/text.h"
#include "engine/change/apply/head_move.h"
#include "engine/change/stage.h"
#include "engine/git/head.h"
#include "engine/git/lineage.h"
#include "engine/git/objects.h"
#include "engine/receipt/branch_wording.h"
#include "engine/workspace/upstream.h"

#define MERGED "merged" /* in the stage: the ref, and its commits before and after */

enum { MOST_NAMED = 8 };

typedef struct {
    Arena *arena;
    const Receipt *receipt;
    const ReviewedBranch *branch;
    GitHabits habits;
    GitCall call;
    HeadMove move;
} Merging;

static bool find_checked_out(Merging *merging, Error *error)
{
    Arena *arena = merging->arena;
    HeadMove *move = &merging->move;
    const char *own = git_own_folder(arena, move->top);
    Strings under_way =
        text_words(arena, "MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply", " ");
    if (!stage_exists(move->id))
        return error_set(error, "its stage has expired or was erased, as it is after %d days",
                         STAGE_DAYS);
    VEC_EACH (name, &under_way)
        if (folder_has(own, *name))
            return error_set(error, "git is in the middle of a merge or a rebase; end that first");
    if (folder_has(git_common_folder(arena, own), "reftable"))
        return error_set(error, "its refs are kept in tables; merge %.12s with git",
                         merging->branch->commit);
    move->ref = git_head_ref(arena, own);
    move->from = git_ref(arena, own, "HEAD");
    return (move->ref && move->from) ||
           error_set(error, "%s has no branch with a commit checked out; check one out", move->top);
}

static bool is_current(Db *db, const Merging *merging, const Record *record, Error *error)
{
    AUTO_RECORD Record last = {0};
    const char *stale = branch_wording_stale(merging->arena, merging->receipt);
    if (record->applied.state == APPLY_DONE)
        return error_set(error, "it is merged already");
    if (stale)
        return error_set(error, "%s", stale);
    if (!branch_rests_on_approvals(db, record))
        return error_set(error, "it leaves out what is no longer approved; review all of it: %s",
                         branch_wording_again(merging->arena, merging->receipt));
    const ReviewedBranch *newest = branch_last_review(db, merging->branch, &last);
    bool is_blocked = last.receipt.verdict == VERDICT_BLOCKED;
    return !newest || !text_equal(newest->commit, merging->branch->commit) ||
           (!is_blocked && last.current.state != DECISION_REJECTED) ||
           error_set(error, "a later review of that commit, %s, was %s", last.receipt.id,
                     is_blocked ? "BLOCKED" : "rejected");
}

static const char *commit_merge(Merging *merging, const char *tree, Error *error)
{
    Arena *arena = merging->arena;
    GitCall call = stage_git(arena, merging->move.id);
    strings_add_all(arena, &call.settings, &merging->habits.settings);
    for (char **variable = environ; *variable; variable++)
        if (path_matches_any(*variable, "GIT_AUTHOR_* GIT_COMMITTER_*"))
            VEC_PUSH(arena, &call.variables, *variable);
    const char *message = arena_printf(arena, "Merge branch '%s'\n\nCageCheck-Receipt: %s",
                                       merging->branch->name, merging->receipt->id);
    return lineage_commit(arena, &call, tree,
                          GIT_WORDS(merging->move.from, merging->branch->commit), message, error);
}

static bool plan_merge(Merging *merging, Error *error)
{
    Arena *arena = merging->arena;
    const GitCall *call = &merging->call;
    const ReviewedBranch *branch = merging->branch;
    HeadMove *move = &merging->move;
    const char *into = branch_short_name(move->ref), *head = move->from;
    if (lineage_has(call, head, branch->commit))
        return error_set(error, "%s, which is checked out, has that commit already", into);
    /* Those before it may add up to no change, and still hold what nobody has read. */
    const char *start = branch->kind == BRANCH_RANGE
                            ? objects_base(arena, call, branch->onto, branch->commit, error)
                            : head;
    if (!start || !lineage_has(call, head, start))
        return error_set(error, "%s lacks commits from before that range; review the whole branch",
                         into);
    Merged merged = lineage_merge(arena, call, head, branch->commit, error);
    if (!merged.tree)
        return false;
    if (!merged.is_clean)
        return error_set(error, "it conflicts with %s in %s; have %s merged into the branch first",
                         into, text_some_of(arena, merged.conflicts, MOST_NAMED), into);
    Merged reviewed = lineage_replay(arena, call, branch->before, branch->after, head, error);
    if (!reviewed.tree)
        return false;
    if (!reviewed.is_clean || !text_equal(reviewed.tree, merged.tree))
        return error_set(error,
                         "it was reviewed for %s, and would make other changes to %s as that is "
                         "now; pull or check out the right branch, or review it again",
                         branch->into, into);
    bool forwards =
        merging->habits.forwards != FORWARDS_NEVER && lineage_has(call, branch->commit, head);
    if (!forwards && merging->habits.forwards == FORWARDS_ONLY)
        return error_set(error, "your merge.ff is `only`; have the branch rebased on %s first",
                         into);
    move->to = forwards ? branch->commit : commit_merge(merging, merged.tree, error);
    return move->to &&
           file_save(stage_path(arena, move->id, MERGED),
                     bytes_of(arena_printf(arena, "%s\n%s\n%s\n", move->ref, head, move->to)),
                     S_IRUSR | S_IWUSR, true, error);
}

static bool plan_undo(Merging *merging, Error *error)
{
    AUTO_BUF Buf text = {0};
    HeadMove *move = &merging->move;
    if (!file_read(stage_path(merging->arena, move->id, MERGED), UINT16_MAX, &text, error))
        return false;
    Strings lines = text_split(merging->arena, buf_bytes(&text), '\n');
    if (lines.len != 3)
        return error_set(error, "its way back is damaged");
    const char *into = branch_short_name(lines.items[0]);
    move->to = lines.items[1];
    if (!text_equal(move->ref, lines.items[0]))
        return error_set(error, "it was merged into %s; check that out", into);
    return text_equal(move->from, lines.items[2]) ||
           error_set(error,
                     "%s has moved on since the merge, %.12s; undo what came later first, or use "
                     "`git revert`",
                     into, lines.items[2]);
}

Crossing branch_merge(Db *db, const Record *record, bool undoes, Journal *journal,
                      ApplyRecorder recorder, Error *error)
{
    Arena *arena = journal->arena;
    const Receipt *receipt = &record->receipt;
    const char *top = receipt->rehearsal->start;
    Merging merging = {arena,
                       receipt,
                       receipt_branch(receipt),
                       borrowed_habits(arena, top),
                       stage_git(arena, journal->id),
                       {journal->id, top}};
    const HeadMove *move = &merging.move;
    Changes changes = {arena};
    if ((!undoes && !is_current(db, &merging, record, error)) ||
        !find_checked_out(&merging, error) || !(undoes ? plan_undo : plan_merge)(&merging, error) ||
        !head_move_prepare(move, &merging.habits, &changes, error) ||
        (!undoes &&
         !borrowed_hand_over(&merging.call, git_common_folder(arena, git_own_folder(arena, top)),
                             move->to, move->from, error)))
        return CROSSING_REFUSED;
    const char *why =
        arena_printf(arena, "cagecheck %s %s", undoes ? "undo" : "apply", journal->id);
    journal->takes_back = undoes;
    sigset_t signals = signals_block();
    Crossing crossing = head_move_lock(move, error)
                            ? apply_changes(journal, &changes, NULL, recorder, error)
                            : CROSSING_REFUSED;
    if (crossing != CROSSING_UNFINISHED)
        head_move_unlock(move->id);
    if (crossing == CROSSING_DONE)
        head_move_settle(move, &merging.habits, why);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    journal->changes = rehearsed_count(receipt->rehearsal);
    return crossing;
}
