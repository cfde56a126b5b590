/* What the console does with the receipt of a branch, beyond what it does with a rehearsal's. */
#include "app/branch/review.h"
#include "app/branch/seen.h"
#include "engine/base/cores.h"
#include "engine/base/text.h"
#include "engine/receipt/branch_wording.h"
#include "tui/review/handlers.h"
#include "tui/widgets/prompt.h"
#include "tui/widgets/task.h"

/* Its reply is the receipt's id. */
static bool review_in_job(void *request, Buf *reply, Error *error)
{
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    AUTO_RECORD Record record = {0};
    if (!db || !branch_review(db, request, &record, error))
        return false;
    buf_add_text(reply, record.receipt.id);
    return true;
}

static void show_reviewed(Console *console, const char *id)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_RECORD Record record = {0};
    const Receipt *receipt = &record.receipt;
    Db *db = console_db(console, &error);
    if (!db || !record_load(db, id, &record, &error)) {
        console_show_error(console, &error);
        return;
    }
    browser_show(console, record.queued ? &queue_view : &history_view, record.position);
    console_notify(console, ROLE_NOTICE, "%s: %s; tests %s", receipt->name,
                   branch_wording_outcome(&arena, receipt), branch_wording_tests(&arena, receipt));
}

void branch_show_review(Console *console, const char *repo, const char *name, bool runs_tests)
{
    AUTO_ERROR Error error = {0};
    BranchRequest request = {
        &console->policy,         "console", repo, name, .runs_tests = runs_tests,
        .workers = cores_usable()};
    if (!console_reload_policy(console, &error))
        console_show_error(console, &error);
    else
        task_open(console, runs_tests ? "Tests" : "Review",
                  runs_tests ? "Running the tests in a cage." : "Reading the branch.",
                  review_in_job, &request, show_reviewed);
}

static void review_again(void *state, Act act)
{
    Review *review = state;
    const Receipt *receipt = &review->record.receipt;
    const ReviewedBranch *branch = receipt_branch(receipt);
    branch_show_review(review->console, receipt->rehearsal->start,
                       branch->kind == BRANCH_UNCOMMITTED ? NULL : branch->name,
                       act == ACT_RUN_TESTS);
}

static bool review_named(Console *console, void *context, const char *text, Error *error)
{
    (void)context, (void)error;
    AUTO_ARENA Arena arena = {0};
    const Strings *folders = &console->options->folders;
    branch_show_review(console, folders->len ? folders->items[0] : ".",
                       text_or_null(text_trim(&arena, text)), false);
    return true;
}

void branch_ask(Console *console)
{
    Dialog *dialog =
        prompt_open(console, "Review a branch", "Branch", "Review", review_named, NULL);
    pager_lines(&dialog->body, 0, ROLE_TEXT,
                "An agent's or your own, or a range such as main..fix. With none, the work that is "
                "not committed.");
}

static void mark_seen(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    Review *review = state;
    ChangesPage *page = review->page_of_changes;
    changes_page_act(page, ACT_MARK_SEEN);
    if (!branch_seen_save(review->record.receipt.id, &page->changes, page->seen, &error))
        console_show_error(console, &error);
    review_refresh(review);
}

void branch_offer(const Review *review, Offers *offers)
{
    bool is_branch = receipt_branch(&review->record.receipt);
    const Handler rows[] = {
        {ACT_RUN_TESTS, is_branch, .run_act = review_again},
        {ACT_CHECK_AGAIN, is_branch, .run_act = review_again},
        {ACT_MARK_SEEN, is_branch && review_shown_changes(review), mark_seen},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
}
