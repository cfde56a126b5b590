#include "app/finding_approval.h"

#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/agent_origin.h"

#include <sys/param.h>

enum { MOST_OF_A_FILE = 256, MOST_OF_A_REPOSITORY = 1000 * 1000, KEY_DIGITS = 24 };

static bool file_of(Arena *arena, const Receipt *receipt, RepositoryFile *file)
{
    bool is_change = receipt->change_only || receipt->kind == RECEIPT_SCAN;
    AgentName agent;
    if (receipt->kind == RECEIPT_REHEARSAL ||
        (is_change ? !receipt->project || !receipt->project_file : !receipt->path))
        return false;
    if (agent_origin_read(arena, receipt->origin, &agent)) {
        *file = (RepositoryFile){agent.repo, receipt->project_file};
        return is_change;
    }
    const char *path =
        is_change ? path_join(arena, receipt->project, receipt->project_file) : receipt->path;
    const char *root =
        git_nearest_root(arena, is_change ? receipt->project : path_folder(arena, path));
    if (!root || !root[1] || !path_within(path, root) || !path[strlen(root)])
        return false;
    *file = (RepositoryFile){root, path + strlen(root) + 1};
    return true;
}

static const char *key_of(Arena *arena, RepositoryFile file)
{
    AUTO_ERROR Error gone = {0};
    const char *common =
        folder_exists(path_join(arena, file.root, ".git"))
            ? ".git"
            : git_line(arena, file.root, GIT_WORDS("rev-parse", "--git-common-dir"), &gone);
    const char *real = common ? file_real_path(arena, path_join(arena, file.root, common)) : NULL;
    return arena_printf(arena, "%.*s:%.*s", KEY_DIGITS,
                        digest_sha256(arena, bytes_of(real ? real : file.root)), KEY_DIGITS,
                        file.path ? digest_sha256(arena, bytes_of(file.path)) : "");
}

static int count_holds(const Receipt *receipt, const char *fingerprint)
{
    int count = 0;
    VEC_EACH (finding, &receipt->findings)
        count += finding->action == ACTION_HOLD && finding->fingerprint &&
                 (!fingerprint || text_equal(finding->fingerprint, fingerprint));
    return count;
}

bool finding_approval_applies(Arena *arena, const Receipt *receipt, RepositoryFile *file)
{
    return count_holds(receipt, NULL) && file_of(arena, receipt, file);
}

bool finding_approval_record(Db *db, const Receipt *receipt, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    RepositoryFile file;
    return !finding_approval_applies(&arena, receipt, &file) ||
           decisions_file_newest(db, key_of(&arena, file), error);
}

bool finding_approval_list(Db *db, RepositoryFile file, Arena *arena, FiledDecisions *decisions,
                           Error *error)
{
    const char *key = key_of(arena, file);
    size_t most = file.path ? MOST_OF_A_FILE : MOST_OF_A_REPOSITORY;
    return transaction_begin(db, DB_READ, error) &&
           transaction_end(db, decisions_list_filed(db, key, most, arena, decisions, error), error);
}

SharedFiles finding_approval_describe(Arena *arena, const Receipt *receipt, const char *path)
{
    SharedFiles files = {0};
    Map seen = {0};
    const char *source = digest_sha256(arena, receipt->source);
    VEC_EACH (hold, &receipt->findings)
        if (hold->action == ACTION_HOLD && hold->fingerprint &&
            map_add(arena, &seen, bytes_of(hold->fingerprint)))
            VEC_PUSH(arena, &files,
                     (SharedFile){.path = path,
                                  .rule = rule_get(hold->rule)->id,
                                  .target = arena_strdup(arena, hold->target),
                                  .fingerprint = arena_strdup(arena, hold->fingerprint),
                                  .count = count_holds(receipt, hold->fingerprint),
                                  .alike = hold->alike,
                                  .source = source,
                                  .receipt = arena_strdup(arena, receipt->id)});
    return files;
}

/* What speaks for and against the findings that have one fingerprint. */
typedef struct {
    SharedFile wanted;
    int count, alike;
    Decision approval, rejection;
    const char *fault;
    bool is_revoked;
} Case;

typedef struct {
    Db *db;
    Shared *shared;
    ApprovalPlace place;
    Arena *arena;
    const char *path;
    VEC(Case) cases;
} Hearing;

static Case *case_of(const Hearing *hearing, const char *fingerprint)
{
    VEC_EACH (each, &hearing->cases)
        if (text_equal(each->wanted.fingerprint, fingerprint))
            return each;
    return NULL;
}

/* Two approvals of one and the same occurrence add up in `count`, and not in `alike`. */
static void admit(Case *heard, const SharedFile *approved, Decision decision)
{
    heard->count += MIN(approved->count, FINDINGS_PER_RULE);
    if (approved->alike > heard->alike)
        heard->approval = decision;
    heard->alike = MAX(heard->alike, approved->alike);
}

static bool is_won(const Case *heard)
{
    return heard->count >= heard->wanted.count && heard->alike >= heard->wanted.alike;
}

/* A receipt that cannot be read approves nothing. */
static bool hear_decision(Hearing *hearing, const FiledDecision *filed, Error *error)
{
    AUTO_RECORD Record record = {.position = filed->decision.subject};
    AUTO_ERROR Error unread = {0};
    Db *db = hearing->db;
    if (!transaction_begin(db, DB_READ, error))
        return false;
    if (!transaction_end(db, store_read(db, &record, &unread), &unread))
        return true;
    SharedFiles held =
        finding_approval_describe(&record.receipt.arena, &record.receipt, hearing->path);
    bool is_reviewed = false;
    VEC_EACH (approved, &held) {
        Case *heard = case_of(hearing, approved->fingerprint);
        if (!heard || heard->rejection.state)
            continue;
        if (filed->decision.state == DECISION_REJECTED) {
            heard->rejection = filed->decision;
            continue;
        }
        if (!is_reviewed && !approval_review(db, &record, hearing->place, error))
            return false;
        is_reviewed = true;
        if (filed->has_ended || record.current.state != DECISION_APPROVED)
            continue;
        approved->decision = filed->decision.position;
        const char *revoked = shared_revocation(hearing->shared, *approved);
        if (revoked)
            heard->fault = arena_printf(hearing->arena, "its approval %s", revoked);
        else
            admit(heard, approved, filed->decision);
        heard->is_revoked |= revoked != NULL;
    }
    return true;
}

/* One's own approval that has ended here is not brought back by its shared copy. */
static bool is_overruled(const Case *heard, const SharedFile *approved, const FiledDecisions *filed)
{
    VEC_EACH (each, filed)
        if (each->decision.position == approved->decision &&
            text_equal(each->decision.receipt, approved->receipt))
            return true;
    return heard->rejection.state && strcmp(approved->at, heard->rejection.at) <= 0;
}

static void hear_shared(Hearing *hearing, Case *heard, const FiledDecisions *filed)
{
    SharedAnswer answer = shared_find(hearing->shared, &heard->wanted);
    VEC_EACH (approved, &answer.standing) {
        bool overruled = is_overruled(heard, approved, filed);
        if (!overruled)
            admit(heard, approved,
                  (Decision){DECISION_APPROVED, approved->by, approved->at, approved->note,
                             approved->receipt});
        heard->is_revoked |= overruled && heard->rejection.state;
    }
    heard->is_revoked |= answer.is_revoked;
    heard->fault = heard->fault ? heard->fault : answer.fault;
}

/* What another person signed may hold anything. */
static const char *kept(const Hearing *hearing, const char *text)
{
    Arena *arena = &hearing->shared->arena;
    if (!text)
        return NULL;
    const char *masked = map_get(&hearing->shared->masked, bytes_of(text));
    if (!masked)
        masked = *map_put(arena, &hearing->shared->masked, arena_bytes(arena, bytes_of(text))) =
            (void *)secrets_mask_text(arena, text);
    return arena_strdup(hearing->arena, masked);
}

static void pass_judgement(const Hearing *hearing, Finding *hold, Excused *excused)
{
    Arena *arena = hearing->arena;
    const Case *heard = hold->action == ACTION_HOLD ? case_of(hearing, hold->fingerprint) : NULL;
    if (heard && is_won(heard)) {
        const Decision *won = &heard->approval;
        excused->decision = (Decision){won->state, kept(hearing, won->by), kept(hearing, won->at),
                                       kept(hearing, won->note), kept(hearing, won->receipt)};
        hold->action = ACTION_NOTE;
        hold->approval = decision_text(arena, &excused->decision);
    } else if (heard) {
        excused->is_revoked |= heard->is_revoked;
        hold->approval =
            heard->count ? "it is approved, but the file has it more often than was seen"
            : heard->rejection.state && !heard->fault
                ? arena_printf(arena, "it was %s", decision_text(arena, &heard->rejection))
                : kept(hearing, heard->fault);
    }
}

bool finding_approval_excuse(Db *db, Shared *shared, ApprovalPlace place, Receipt *receipt,
                             Excused *excused, Error *error)
{
    Arena *arena = &receipt->arena;
    RepositoryFile file;
    *excused = (Excused){0};
    if (!place.policy->approve_held || !finding_approval_applies(arena, receipt, &file))
        return true;
    shared->root = shared->root ? shared->root : arena_strdup(&shared->arena, file.root);
    place.path = place.git ? file.path : path_join(arena, receipt->project, receipt->project_file);
    Hearing hearing = {db, shared, place, arena, file.path};
    SharedFiles held = finding_approval_describe(arena, receipt, file.path);
    VEC_EACH (wanted, &held)
        VEC_PUSH(arena, &hearing.cases, (Case){*wanted});
    FiledDecisions filed = {0};
    if (db && !finding_approval_list(db, file, arena, &filed, error))
        return false;
    VEC_EACH (each, &filed)
        if (!hear_decision(&hearing, each, error))
            return false;
    VEC_EACH (heard, &hearing.cases)
        if (!is_won(heard))
            hear_shared(&hearing, heard, &filed);
    VEC_EACH (finding, &receipt->findings)
        pass_judgement(&hearing, finding, excused);
    findings_sort(&receipt->findings);
    receipt->verdict = findings_verdict(&receipt->findings, VERDICT_CLEAR);
    return true;
}
