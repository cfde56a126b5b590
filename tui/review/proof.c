/* Releasing, replaying and forgetting the receipt under review, and verifying the whole record. The
 * review must outlive the dialogs that these open. */
#include "app/forget.h"
#include "app/replay.h"
#include "app/verify.h"
#include "engine/base/text.h"
#include "engine/receipt/compare.h"
#include "tui/review/handlers.h"
#include "tui/widgets/confirm.h"
#include "tui/widgets/menu.h"
#include "tui/widgets/task.h"

#include <errno.h>

static const Refusal *why_not_released(const Review *review)
{
    return review_refusal(review) ? review_refusal(review) : release_refusal(&review->record);
}

static bool release_to(Console *console, Review *review, bool overwrite, Error *error)
{
    errno = 0;
    Db *db = review_is_as_asked(review, error) ? console_db(console, error) : NULL;
    if (!db || release_write(db, &review->record, review->release_path, overwrite, error) !=
                   DECIDE_RECORDED)
        return false;
    console_notify(console, ROLE_NOTICE, "released to %s", review->release_path);
    return true;
}

static void overwrite_confirmed(Console *console, void *review)
{
    AUTO_ERROR Error error = {0};
    if (!release_to(console, review, true, &error))
        console_notify(console, ROLE_ERROR, "not released: %s", error_word(&error, console_terms));
}

static bool path_given(Console *console, void *context, const char *typed, Error *error)
{
    Review *review = context;
    review->release_path =
        places_absolute(&review->record.receipt.arena, console->policy.places.home, typed);
    if (release_to(console, review, false, error))
        return true;
    if (errno != EEXIST)
        return false;
    confirm_overwrite(console, review->release_path, overwrite_confirmed, review);
    return true;
}

static void ask_to_release(Console *console, void *review)
{
    Dialog *dialog =
        prompt_open(console, "Release the approved code", "Path", "Release", path_given, review);
    prompt_prepare(dialog, PROMPT_FILE, "");
    pager_lines(review_ask(review, dialog), 0, ROLE_TEXT,
                "Writes exactly the approved bytes, and records where.");
}

static bool replay(void *context, Buf *answer, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_RECORD Record again = {0};
    const Record *record = &((const Review *)context)->record;
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    if (!db || !replay_record(db, record, NULL, NULL, &again, error)) {
        /* No key supplies a source, so the way out is a command. */
        if (error->remedy == REMEDY_SOURCE)
            error_advise(error, REMEDY_NONE, "%s with `%s --source FILE`", error->message,
                         wording_replay(&arena, &record->receipt));
        return false;
    }
    Comparison result = receipt_compare(&arena, &record->receipt, &again.receipt);
    task_say(answer, result.same ? ROLE_STRONG : ROLE_BLOCKED, "%s: %s",
             result.same ? "SAME" : "DIFFERENT", result.summary);
    VEC_EACH (finding, &result.lost)
        task_say(answer, ROLE_TEXT, "Gone: %s", *finding);
    VEC_EACH (finding, &result.gained)
        task_say(answer, ROLE_TEXT, "New: %s", *finding);
    VEC_EACH (change, &result.changes)
        task_say(answer, ROLE_TEXT, "Changed %s", *change);
    if (!result.same)
        task_say(answer, ROLE_MUTED, "History has the new receipt, %s.", again.receipt.id);
    return true;
}

static bool forget(void *context, Buf *answer, Error *error)
{
    const Record *record = &((const Review *)context)->record;
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    AUTO_FORGETTING Forgetting erased = {0};
    if (!db || !forget_erase(db, record, &erased, error))
        return false;
    AUTO_ARENA Arena arena = {0};
    task_say(answer, ROLE_TEXT, "Erased from %s. No copy is left in the database.",
             text_counted(&arena, erased.checks.len + erased.holders.len, "receipt", "receipts"));
    return true;
}

static void forget_confirmed(Console *console, void *review)
{
    AUTO_ERROR Error error = {0};
    if (review_is_as_asked(review, &error))
        task_open(console, "Forget", "Erasing... If you close this early, forget it once more.",
                  forget, review, NULL);
    else
        console_show_error(console, &error);
}

static void ask_to_forget(Console *console, void *review)
{
    Dialog *dialog =
        confirm_open(console, "Erase this source for good?", "Erase", forget_confirmed, review);
    pager_lines(review_ask(review, dialog), 0, ROLE_TEXT,
                "It erases the source, inputs, output and findings of every check of these bytes, "
                "the notes of decisions on them, its rehearsals' staged files and way back, and "
                "the copies that other checks had, "
                "with those checks' output. Names, hashes, verdicts and decisions stay, and so "
                "does any text in the editor.");
}

static bool verify(void *context, Buf *answer, Error *error)
{
    (void)context;
    AUTO_ARENA Arena arena = {0};
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    Verification result;
    if (!db || !verify_record(db, NULL, &arena, &result, error))
        return false;
    if (result.fault) {
        task_say(answer, ROLE_BLOCKED, "BROKEN: %s", result.message);
        task_say(answer, ROLE_TEXT, "Trust no decision from there on.");
        return true;
    }
    task_say(answer, ROLE_PASSED, "WHOLE: %s", result.message);
    if (result.head) {
        task_say(answer, ROLE_TEXT, "Its head, for `cagecheck verify --head`:");
        task_say(answer, ROLE_ACCENT, "%s", result.head);
        task_say(answer, ROLE_MUTED, VERIFY_LIMITS);
    }
    return true;
}

enum { VERIFY, REPLAY, RELEASE, FORGET };

static const char *const choices[] = {"Verify the whole record", "Replay this receipt",
                                      "Release its code to a file", "Forget its source and output"};

static void chosen(Console *console, void *review, size_t index)
{
    AUTO_ERROR Error error = {0};
    if (index == VERIFY)
        task_open(console, "Verify", "Reading the whole record...", verify, NULL, NULL);
    else if (!review_is_as_asked(review, &error))
        console_show_error(console, &error);
    else if (index == REPLAY)
        task_open(console, "Replay", "Checking it again, with its stored inputs and policy...",
                  replay, review, NULL);
    else if (index == FORGET)
        ask_to_forget(console, review);
    else if (why_not_released(review))
        console_notify(console, ROLE_ERROR, "not released: %s", why_not_released(review)->reason);
    else
        ask_to_release(console, review);
}

static void show_menu(Console *console, void *state)
{
    Review *review = state;
    review->asking = review->loaded;
    menu_open(console, "Proof", choices, review->loaded ? ARRAY_LEN(choices) : 1, chosen, review);
}

void proof_offer(const Review *review, Offers *offers)
{
    bool has_code =
        review->record.current.state == DECISION_APPROVED && !record_is_rehearsal(&review->record);
    const Handler rows[] = {
        {ACT_RELEASE, has_code, ask_to_release, .refusal = why_not_released(review)},
        {ACT_PROOF, true, show_menu},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
}
