#include "app/forget.h"

#include "app/agent/inbox.h"
#include "app/copies.h"
#include "app/saved_text.h"
#include "db/decisions.h"
#include "db/store.h"
#include "db/transaction.h"
#include "db/waiting.h"
#include "engine/base/text.h"
#include "engine/change/stage.h"

static void add_holder(Forgetting *found, int64_t position)
{
    if (!VEC_HAS(&found->holders, position))
        VEC_PUSH(&found->arena, &found->holders, position);
}

static bool find_inputs(Db *db, const Receipt *forgotten, int64_t after, Forgetting *found,
                        Error *error)
{
    Arena *arena = &found->arena;
    for (const char *sha256 = ""; sha256;) {
        AUTO_ARENA Arena scratch = {0};
        Bytes content;
        if (!erase_next_input(db, after, arena, &sha256, &scratch, &content, error))
            return false;
        if (sha256 && !strings_contain(&found->copies, sha256) &&
            copies_in_text(content, forgotten))
            VEC_PUSH(arena, &found->copies, sha256);
    }
    Positions users = {0};
    VEC_EACH (copy, &found->copies)
        if (!erase_list_users(db, forgotten->sha256, *copy, arena, &users, error))
            return false;
    VEC_EACH (user, &users)
        add_holder(found, *user);
    return true;
}

static void add_stage(Forgetting *found, const char *id)
{
    if (strings_contain(&found->stages, id))
        return;
    VEC_PUSH(&found->arena, &found->stages, arena_strdup(&found->arena, id));
    found->staged += stage_exists(id);
}

/* A receipt that was trimmed before has nothing left of its modules, and a damaged one cannot be
 * stored anew. */
static bool find_mentions(Db *db, const Receipt *forgotten, int64_t after, Forgetting *found,
                          Error *error)
{
    Arena *arena = &found->arena;
    Positions mentions = {0};
    if (!erase_list_mentions(db, forgotten->sha256, copies_word(arena, forgotten->source), after,
                             arena, &mentions, error))
        return false;
    VEC_EACH (position, &mentions) {
        AUTO_ERROR Error unread = {0};
        AUTO_RECORD Record other = {.position = *position};
        if (!store_read(db, &other, &unread) && !other.altered)
            return error_set(error, "%s", unread.message);
        bool imports = false;
        VEC_EACH (module, &other.receipt.modules.files)
            imports |= !other.trimmed && text_equal(module->sha256, forgotten->sha256);
        if (other.altered || !(imports || copies_in_run(&other.receipt, forgotten)))
            continue;
        add_holder(found, *position);
        if (!decisions_read(db, &other, error))
            return false;
        /* The way back of another script's rehearsal may be the last copy of the user's files. */
        if (record_is_rehearsal(&other) && other.applied.state != APPLY_DONE)
            add_stage(found, other.receipt.id);
    }
    return true;
}

bool forget_find(Db *db, const Record *record, Forgetting *found, Error *error)
{
    AUTO_ARENA Arena scratch = {0};
    const Receipt *forgotten = &record->receipt;
    bool is_code = !verdict_is_command(forgotten->verdict);
    int64_t after = found->searched;
    StoredNotes notes = {0};
    Strings rehearsals = {0};
    found->checks.len = found->notes.len = 0;
    if (!db_head(db, &found->searched, error) ||
        (is_code && !(find_inputs(db, forgotten, after, found, error) &&
                      find_mentions(db, forgotten, after, found, error))) ||
        !erase_list_checks(db, forgotten->sha256, &found->arena, &found->checks, error) ||
        !erase_list_notes(db, &found->arena, &notes, error) ||
        !erase_list_rehearsals(db, forgotten->sha256, &scratch, &rehearsals, error))
        return false;
    VEC_EACH (id, &rehearsals)
        add_stage(found, *id);
    const char *word = is_code ? copies_word(&scratch, forgotten->source) : NULL;
    VEC_EACH (note, &notes)
        if (text_starts(note->sha256, forgotten->sha256) ||
            VEC_HAS(&found->holders, note->subject) ||
            (word && strstr(note->text, word) && copies_in_text(bytes_of(note->text), forgotten)))
            VEC_PUSH(&found->arena, &found->notes, *note);
    return true;
}

/* What is left of it is not enough to review, so it leaves the queue. */
static bool trim(Db *db, int64_t position, const Receipt *forgotten, const Strings *copies,
                 Error *error)
{
    AUTO_RECORD Record holder = {.position = position};
    if (!store_read(db, &holder, error))
        return false;
    if (record_is_erased(&holder))
        return true;
    /* A command's line is its source. */
    if (holder.receipt.kind == RECEIPT_COMMAND)
        return erase_text(db, position, error);
    copies_remove(&holder.receipt, forgotten, copies);
    return store_trim(db, &holder, error) && waiting_remove(db, position, error);
}

static bool erase_all(Db *db, const Record *record, Forgetting *found, Error *error)
{
    bool ok = forget_find(db, record, found, error);
    VEC_EACH (position, &found->checks)
        ok = ok && erase_text(db, *position, error);
    VEC_EACH (position, &found->holders)
        ok = ok && trim(db, *position, &record->receipt, &found->copies, error);
    VEC_EACH (note, &found->notes)
        ok = ok && erase_note(db, note, error);
    return ok && ((!found->checks.len && !found->holders.len && !found->notes.len) ||
                  erase_finish(db, &found->copies, error));
}

static bool erase_stages(const Forgetting *found, Error *error)
{
    VEC_EACH (id, &found->stages)
        if (!stage_erase(*id, error))
            return false;
    return true;
}

bool forget_erase(Db *db, const Record *record, Forgetting *found, Error *error)
{
    /* The console's copies go first: afterwards there is no source to know them by. */
    if (!saved_text_forget(&record->receipt, error) || !inbox_forget(&record->receipt, error))
        return false;
    /* The long search comes first, so that little of it is left to do under the lock. */
    if (!forget_find(db, record, found, error) || !erase_stages(found, error) ||
        !transaction_begin(db, DB_WRITE, error) ||
        !transaction_end(db, erase_all(db, record, found, error), error))
        return error_set(error, "nothing was erased%s: %s", found->staged ? " from the record" : "",
                         error->message);
    /* A rehearsal may have been recorded meanwhile. */
    return (erase_stages(found, error) && erase_scrub(db, error)) ||
           error_set(error,
                     "it is off the record, but the database's files may hold a copy until you "
                     "forget it once more: %s",
                     error->message);
}

void forget_free(Forgetting *found)
{
    arena_free(&found->arena);
}
