#include "app/apply.h"

#include "app/branch/merge.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/change/apply/apply.h"
#include "engine/change/apply/choice.h"
#include "engine/change/apply/head_move.h"
#include "engine/change/impacts.h"
#include "engine/change/stage.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Db *db;
    Record *record;
} Subject;

static bool record_side(void *context, const Journal *journal, Error *error)
{
    Subject *subject = context;
    bool is_applied = journal_is_applied(journal, journal->state.side);
    Application before = subject->record->applied;
    if ((before.state == APPLY_DONE) == is_applied ||
        record_application(subject->db, subject->record, is_applied ? APPLY_DONE : APPLY_UNDONE,
                           is_applied ? &journal->only : NULL, error))
        return true;
    /* A commit that failed may or may not stand. */
    AUTO_ERROR Error unread = {0};
    subject->record->applied = before;
    (void)record_catch_up(subject->db, subject->record, &unread);
    return false;
}

/* A database that is gone must not keep the folder from being whole. */
static bool record_recovered(void *context, const Journal *journal, Error *error)
{
    (void)context;
    if (access(journal->database, F_OK) < 0 && errno == ENOENT)
        return true;
    AUTO_DB Db *db = db_open(journal->database, DB_WRITE, error);
    AUTO_RECORD Record record = {0};
    return db && record_load(db, journal->id, &record, error) &&
           record_side(&(Subject){db, &record}, journal, error);
}

static const char *way_out(Arena *arena, const char *id)
{
    return arena_printf(arena,
                        "No file is lost, and each command tries again. To give it up, save what "
                        "you need from %s and remove %s",
                        stage_path(arena, id, "held"), stage_path(arena, STAGE_UNFINISHED, id));
}

static Strings recover_all(Arena *arena)
{
    Strings ids = {0}, said = {0};
    const char *unfinished = stage_path(arena, STAGE_UNFINISHED, "");
    AUTO_FOLDER DIR *journals = opendir(unfinished);
    FOLDER_EACH (entry, journals)
        VEC_PUSH(arena, &ids, arena_strdup(arena, entry->d_name));
    VEC_EACH (id, &ids) {
        AUTO_ERROR Error error = {0};
        Journal journal = {arena, *id};
        Crossing result = apply_recover(&journal, (ApplyRecorder){record_recovered}, &error);
        if (result != CROSSING_UNFINISHED)
            head_move_unlock(*id);
        const char *outcome =
            result == CROSSING_UNFINISHED
                ? arena_printf(arena, "is unfinished: %s. %s", error.message, way_out(arena, *id))
            : result == CROSSING_DONE ? "is now finished"
            : error.message           ? arena_printf(arena, "was rolled back: %s", error.message)
                                      : "was rolled back";
        strings_printf(arena, &said, "the %s of %s was cut short, and %s",
                       journal_is_applied(&journal, journal.goal) ? "apply" : "undo", *id, outcome);
    }
    (void)rmdir(unfinished);
    return said;
}

Strings apply_catch_up(Arena *arena)
{
    /* Whoever has the lock is still at work. */
    AUTO_CLOSE int lock = stage_tidy() ? stage_lock(false) : -1;
    return lock < 0 ? (Strings){0} : recover_all(arena);
}

/* Under the lock, with the record as it stands now. */
static bool begin(Subject subject, int lock, Journal *journal, Error *error)
{
    if (lock < 0 && errno != ENOENT)
        return error_set(error, "cannot lock %s: %m", stage_path(journal->arena, "", ""));
    journal->id = arena_strdup(journal->arena, subject.record->receipt.id);
    journal->database = db_path(subject.db);
    (void)recover_all(journal->arena);
    return stage_is_unfinished(journal->id)
               ? error_set(error, "an earlier apply or undo of it is unfinished")
               : record_catch_up(subject.db, subject.record, error);
}

static DecideResult end(const Journal *journal, Crossing crossing, size_t *count, Error *error)
{
    *count = journal->changes;
    if (crossing == CROSSING_UNFINISHED)
        error_set(error, "%s. %s", error->message, way_out(journal->arena, journal->id));
    return crossing == CROSSING_DONE      ? DECIDE_RECORDED
           : crossing == CROSSING_REFUSED ? DECIDE_REFUSED
                                          : DECIDE_FAILED;
}

/* The copy that made a removal harmless may have gone since, or be left out. */
static bool loses_no_more(const Changes *whole, const bool *chosen, const Record *record,
                          Error *error)
{
    Changes part = {whole->arena};
    bool rests_on_copies = false;
    VEC_EACH (change, &whole->list) {
        rests_on_copies |= change->is_spared;
        if (!chosen || chosen[change - whole->list.items])
            VEC_PUSH(whole->arena, &part.list, *change);
    }
    CLEANUP(policy_free) Policy policy = {0};
    return (!rests_on_copies && part.list.len == whole->list.len) ||
           (policy_load(NULL, &policy, error) &&
            impacts_judge_part(whole, &part, &record->receipt.rehearsal->folders, &policy, error));
}

/* With no choice of its own, an apply takes that of the approval. */
static bool is_approved(const Changes *changes, const Record *record, const bool **chosen,
                        Error *error)
{
    const bool *approved = choice_from_text(changes, record->current.left_out);
    *chosen = *chosen ? *chosen : approved;
    for (size_t at = 0; approved && at < changes->list.len; at++)
        if ((*chosen)[at] && !approved[at])
            return error_set(error, "its approval left out %s; a person must approve it again",
                             change_path(changes->arena, &changes->list.items[at]));
    return true;
}

static DecideResult merge(Subject *subject, bool undoes, Journal *journal, size_t *count,
                          Error *error)
{
    if (journal->only.len)
        return decide_refuse(error, "a commit is merged whole; leave --only out");
    return end(journal,
               branch_merge(subject->db, subject->record, undoes, journal,
                            (ApplyRecorder){record_side, subject}, error),
               count, error);
}

static DecideResult apply_part(Db *db, Record *record, const Strings *only, const bool *chosen,
                               size_t *count, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int lock = stage_lock(true);
    Subject subject = {db, record};
    Journal journal = {&arena, .only = only ? *only : (Strings){0}};
    DecideResult result = begin(subject, lock, &journal, error)
                              ? decision_allows_apply(db, record, error)
                              : DECIDE_FAILED;
    *count = 0;
    if (result != DECIDE_RECORDED || !rehearsed_count(record->receipt.rehearsal))
        return result;
    if (receipt_branch(&record->receipt))
        return merge(&subject, false, &journal, count, error);
    Changes changes = {&arena};
    if (!apply_may_start(&journal, error) ||
        !stage_load(journal.id, record->receipt.rehearsal->manifest, &changes, NULL, error) ||
        (journal.only.len && !(chosen = choice_make(&changes, &journal.only, error))) ||
        !is_approved(&changes, record, &chosen, error) ||
        !loses_no_more(&changes, chosen, record, error))
        return DECIDE_REFUSED;
    for (size_t at = 0; chosen && !(only && only->len) && at < changes.list.len; at++)
        if (chosen[at])
            VEC_PUSH(&arena, &journal.only, change_path(&arena, &changes.list.items[at]));
    return end(
        &journal,
        apply_changes(&journal, &changes, chosen, (ApplyRecorder){record_side, &subject}, error),
        count, error);
}

DecideResult apply_receipt(Db *db, Record *record, const Strings *only, size_t *count, Error *error)
{
    return apply_part(db, record, only, NULL, count, error);
}

DecideResult apply_chosen(Db *db, Record *record, const bool *chosen, size_t *count, Error *error)
{
    return apply_part(db, record, NULL, chosen, count, error);
}

const bool *apply_last_chosen(const Record *record, const Changes *changes)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unknown = {0};
    Journal journal = {&arena, record->receipt.id};
    if (!record->applied.only.len || !journal_load(&journal, false, &unknown))
        return NULL;
    bool *chosen = arena_alloc(changes->arena, changes->list.len);
    /* A folder that others only pass through stands for no change. */
    VEC_EACH (item, &journal.items)
        if (item->change < changes->list.len &&
            (item->kind != ITEM_STAYS || item->sets_mode || item->sets_group || item->sets_time))
            chosen[item->change] = true;
    return chosen;
}

/* It needs no approval: whoever has revoked one wants the files back. */
DecideResult undo_receipt(Db *db, Record *record, size_t *count, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int lock = stage_lock(true);
    Subject subject = {db, record};
    Journal journal = {&arena};
    *count = 0;
    if (!begin(subject, lock, &journal, error))
        return DECIDE_FAILED;
    if (record->applied.state != APPLY_DONE)
        return decide_refuse(error, "it is not applied");
    if (receipt_branch(&record->receipt))
        return merge(&subject, true, &journal, count, error);
    return end(&journal, apply_undo(&journal, (ApplyRecorder){record_side, &subject}, error), count,
               error);
}
