#include "app/queue.h"

#include "db/decisions.h"
#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"
#include "engine/check/modules/files.h"
#include "engine/finding/unfinished.h"
#include "engine/git/head.h"
#include "engine/git/lineage.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/whereabouts.h"
#include "engine/workspace/agent_origin.h"

#include <errno.h>
#include <unistd.h>

#define FOLDER_STAMP "folder" /* of a rehearsal, which ends only with that */
#define BRANCH_STAMP "branch" /* which also ends with a merge */

enum { MOST_SCANS = 50 }; /* in one tidying */

bool queue_wants(const Record *record)
{
    if (record_is_rehearsal(record))
        return (record->receipt.verdict != VERDICT_BLOCKED || receipt_branch(&record->receipt)) &&
               rehearsed_count(record->receipt.rehearsal);
    return record->receipt.verdict == VERDICT_HELD && !record->current.state &&
           !record->awaits_other;
}

static bool is_unfinished(const Record *record)
{
    return unfinished_only(&record->receipt.findings);
}

const char *queue_part_name(const Record *record)
{
    return !record->queued ? NULL : is_unfinished(record) ? "unfinished" : "judgement";
}

const char *queue_file_series(Arena *arena, const Receipt *receipt, bool of_changes)
{
    const char *kind = of_changes ? "change" : "file";
    /* A caged agent's paths are its own word, and so reach no row but its own. */
    if (agent_origin_read(arena, receipt->origin, &(AgentName){0}))
        return text_is_among(receipt->name, "stdin snippet")
                   ? NULL
                   : arena_printf(arena, "%s %s\n%s", kind, receipt->origin, receipt->name);
    return receipt->path ? arena_printf(arena, "%s %s", kind, receipt->path) : NULL;
}

/* What an agent's tries share that have no file; NULL for a person's. */
static const char *try_series(Arena *arena, const Receipt *receipt)
{
    const Claim *claim = &receipt->claim;
    if (!claim->agent && !text_is_among(receipt->origin, "hook mcp") &&
        !agent_origin_read(arena, receipt->origin, &(AgentName){0}))
        return NULL;
    return arena_printf(arena, "try %s\n%s\n%s", receipt->origin, text_or_empty(claim->agent),
                        text_or_empty(claim->conversation));
}

/* The same bytes among other modules, or rehearsed on another folder, are another piece of work. */
static bool is_same_work(const Receipt *newer, const Receipt *older)
{
    if (newer->kind == RECEIPT_REHEARSAL && older->kind == RECEIPT_REHEARSAL)
        return text_equal(newer->rehearsal->start, older->rehearsal->start);
    return !older->modules.files.len || text_equal(newer->project, older->project);
}

static bool settles_same_bytes(const Record *record, const Record *old)
{
    const Receipt *newer = &record->receipt, *older = &old->receipt;
    /* An approval that waits on the older check names it as the one to decide. */
    if (!is_same_work(newer, older) || record->earlier.state == DECISION_APPROVED ||
        newer->change_only || older->change_only)
        return false;
    if (is_unfinished(old))
        return newer->verdict != VERDICT_BLOCKED;
    /* F5 once more. */
    if (newer->kind == RECEIPT_REHEARSAL && older->kind == RECEIPT_REHEARSAL)
        return queue_wants(record) && text_equal(newer->origin, "console") &&
               text_equal(older->origin, "console") && inputs_equal(&older->inputs, &newer->inputs);
    return newer->verdict == VERDICT_PASSED && newer->kind == RECEIPT_CHECK &&
           older->kind == RECEIPT_CHECK && newer->pytest == older->pytest &&
           (inputs_equal(&older->inputs, &(Inputs){0}) ||
            inputs_equal(&older->inputs, &newer->inputs));
}

typedef enum { RIVAL_VERSION, RIVAL_SOURCE, RIVAL_TRY, RIVAL_BYTES, RIVAL_KINDS } Rival;

static bool replaces(const Record *record, const Record *old, Rival rival)
{
    const Receipt *newer = &record->receipt, *older = &old->receipt;
    if (text_equal(newer->sha256, older->sha256))
        return settles_same_bytes(record, old);
    if (rival == RIVAL_SOURCE)
        return is_same_work(newer, older);
    return rival == RIVAL_VERSION || is_unfinished(old);
}

const char *queue_branch_series(Arena *arena, const ReviewedBranch *branch)
{
    return arena_printf(arena, "branch %d %s\n%s", branch->kind,
                        secrets_mask_text(arena, branch->git_dir),
                        secrets_mask_text(arena, branch->name));
}

/* One with nothing left to merge is no version of the branch's work. */
static bool follow_branch(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *series = queue_branch_series(&arena, receipt_branch(&record->receipt));
    Positions older = {0};
    bool ok = waiting_list_series(db, series, &arena, &older, error);
    VEC_EACH (position, &older)
        ok = ok && waiting_remove(db, *position, error);
    return ok && (!queue_wants(record) || waiting_join_series(db, record->position, series, error));
}

bool queue_follow(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (receipt->kind == RECEIPT_COMMAND)
        return true;
    if (receipt_branch(receipt))
        return follow_branch(db, record, error);
    Positions rivals[RIVAL_KINDS] = {0};
    const char *file = queue_file_series(&arena, receipt, receipt->change_only);
    const char *series = file ? file : try_series(&arena, receipt);
    bool ok = waiting_list_bytes(db, receipt->sha256, text_equal(receipt->origin, "console"),
                                 &arena, &rivals[RIVAL_BYTES], error);
    if (ok && series)
        ok = waiting_list_series(db, series, &arena, &rivals[file ? RIVAL_VERSION : RIVAL_TRY],
                                 error) &&
             waiting_join_series(db, record->position, series, error);
    if (ok && receipt->follows && !receipt->change_only)
        ok = waiting_list_bytes(db, receipt->follows, true, &arena, &rivals[RIVAL_SOURCE], error);
    for (Rival rival = 0; rival < RIVAL_KINDS; rival++)
        VEC_EACH (position, &rivals[rival]) {
            AUTO_ERROR Error left_for_a_person = {0};
            AUTO_RECORD Record old = {.position = *position};
            if (ok && store_read(db, &old, &left_for_a_person) && replaces(record, &old, rival))
                ok = waiting_remove(db, *position, error);
        }
    return ok;
}

/* NULL unless it is a regular file, with errno set. Newer ones sort last. */
static const char *stamp_of(Arena *arena, const char *path)
{
    struct stat info;
    errno = 0;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return NULL;
    return arena_printf(arena, "%lld.%ld", (long long)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

bool queue_enter(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    /* A rehearsal's changes outlast its script, and a change that was stopped is in no file. */
    bool is_file = receipt->path && receipt->kind == RECEIPT_CHECK && !receipt->change_only;
    WatchedFile file = {record->position, is_file ? stamp_of(&arena, receipt->path) : NULL,
                        receipt->path};
    if (receipt->kind == RECEIPT_REHEARSAL && folder_exists(receipt->rehearsal->start))
        file =
            (WatchedFile){record->position, receipt_branch(receipt) ? BRANCH_STAMP : FOLDER_STAMP,
                          receipt->rehearsal->start};
    /* An approval that now waits on this check is no longer listed as one. */
    bool suspends = record->earlier.state == DECISION_APPROVED && !record->revocable &&
                    !receipt->modules.files.len;
    return waiting_add(db, record, error) &&
           (!file.stamp || waiting_watch(db, &file, true, error)) &&
           (!suspends || decisions_mark(db, receipt->sha256, DECISION_NONE, error));
}

/* With no newer receipt to show why, the reason is a link of its own. Another process may have
 * taken it out since it was listed. */
static bool leave(Db *db, int64_t position, const char *why, Error *error)
{
    AUTO_RECORD Record record = {.position = position};
    if (!store_read(db, &record, error) || !decisions_read(db, &record, error))
        return false;
    Link link = {"queue", .subject = position, .state = "left", .note = why,
                 .sha256 = record_binding(&record.receipt.arena, &record)};
    return !record.queued ||
           (chain_append(db, link, NULL, error) && waiting_remove(db, position, error));
}

void queue_note_passed(Db **db, const CheckRequest *request)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    if (!request->policy || (!*db && access(request->policy->places.database, W_OK) < 0))
        return;
    CLEANUP(receipt_free)
    Receipt change = {.origin = request->origin,
                      .name = request->name,
                      .project = request->project,
                      .project_file = request->project_file};
    change.path = whereabouts_path(&change.arena, &change);
    const char *series = queue_file_series(&arena, &change, true);
    Positions tries = {0};
    if (!series || (!*db && !(*db = db_open(NULL, DB_WRITE, &error))) ||
        !waiting_list_series(*db, series, &arena, &tries, &error) || !tries.len ||
        !transaction_begin(*db, DB_WRITE, &error))
        return;
    bool ok = true;
    VEC_EACH (position, &tries)
        ok = ok && leave(*db, *position, "a newer change to its file went through", &error);
    (void)transaction_end(*db, ok, &error);
}

/* Only a scan can be repeated unasked, so a hold that the cage or a module brought stays. */
static bool has_lost_its_hold(Db *db, const WatchedFile *file)
{
    AUTO_ERROR Error unknown = {0};
    AUTO_RECORD Record held = {.position = file->position};
    AUTO_BUF Buf bytes = {0};
    CLEANUP(policy_free) Policy policy = {0};
    CLEANUP(receipt_free) Receipt now = {0};
    if (!store_read(db, &held, &unknown) ||
        !module_files_read(path_folder(&held.receipt.arena, file->path), path_base(file->path),
                           &bytes, &unknown) ||
        !policy_load(held.receipt.policy_path, &policy, &unknown))
        return false;
    CheckRequest request = {file->path, "", buf_bytes(&bytes), &policy};
    if (!check_scan(&request, &now, &unknown) || bytes_equal(now.source, held.receipt.source))
        return false;
    RuleSet left = 0;
    VEC_EACH (finding, &now.findings)
        left |= finding->action == ACTION_NOTE ? 0 : RULE_BIT(finding->rule);
    /* What does not parse may hide the rest. */
    if (left & RULE_BIT(RULE_SYNTAX_ERROR))
        return false;
    VEC_EACH (finding, &held.receipt.findings)
        if (finding->action == ACTION_HOLD && !unfinished_rule(rule_get(finding->rule)->id) &&
            (finding->source != SEEN_BY_SCAN || finding->file || (left & RULE_BIT(finding->rule))))
            return false;
    return !is_unfinished(&held) || held.receipt.findings.items->rule == RULE_SYNTAX_ERROR;
}

static bool was_merged(Db *db, const WatchedFile *file)
{
    AUTO_ERROR Error unknown = {0};
    AUTO_RECORD Record record = {.position = file->position};
    Arena *arena = &record.receipt.arena;
    const ReviewedBranch *branch =
        store_read(db, &record, &unknown) ? receipt_branch(&record.receipt) : NULL;
    if (!branch || branch->kind == BRANCH_UNCOMMITTED)
        return false;
    const char *own = git_own_folder(arena, file->path), *head = git_ref(arena, own, "HEAD"),
               *ref = git_head_ref(arena, own);
    GitCall call = stage_git(arena, record.receipt.id);
    Unmerged unmerged;
    return head && ref && !text_equal(head, branch->onto) &&
           text_equal(path_base(ref), path_base(branch->into)) &&
           lineage_unmerged(arena, &call, &(Strings){&head, 1}, branch->commit, &unmerged,
                            &unknown) &&
           !unmerged.commits.len;
}

bool queue_tidy(Db *db)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    WatchedFiles files = {0};
    typedef struct {
        const WatchedFile *file;
        const char *why;
    } Ended;
    VEC(Ended) ended = {0};
    int scans = 0;
    if (!waiting_list_watched(db, &arena, &files, &error))
        return false;
    VEC_EACH (file, &files) {
        bool is_folder = text_is_among(file->stamp, FOLDER_STAMP " " BRANCH_STAMP);
        const char *stamp = file->waits ? stamp_of(&arena, file->path) : NULL;
        if (!file->waits || (!stamp && (errno == ENOENT || errno == ENOTDIR)))
            VEC_PUSH(&arena, &ended,
                     (Ended){file, is_folder ? "its folder is gone" : "its file is gone"});
        else if (text_equal(file->stamp, BRANCH_STAMP) && was_merged(db, file))
            VEC_PUSH(&arena, &ended, (Ended){file, "its branch was merged"});
        else if (stamp && !is_folder && !text_equal(stamp, file->stamp) && scans++ < MOST_SCANS &&
                 has_lost_its_hold(db, file))
            VEC_PUSH(&arena, &ended, (Ended){file, "its file no longer has what held it"});
    }
    if (!ended.len || !transaction_begin(db, DB_WRITE, &error))
        return false;
    VEC_EACH (each, &ended) {
        AUTO_ERROR Error left_for_a_person = {0};
        if (!each->file->waits || leave(db, each->file->position, each->why, &left_for_a_person))
            (void)waiting_watch(db, each->file, false, &left_for_a_person);
    }
    return transaction_end(db, true, &error);
}
