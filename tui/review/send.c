/* Sends the review back to whoever wrote the code: to its caged agent, or else to the clipboard. */
#include "app/agent/inbox.h"
#include "engine/workspace/agent_origin.h"
#include "tui/review/handlers.h"
#include "tui/widgets/prompt.h"

static bool copy(Console *console, void *review, const char *note, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!review_is_as_asked(review, error))
        return false;
    Feedback feedback = comment_feedback(review, &arena);
    feedback.note = note;
    copy_feedback(console, &feedback);
    return true;
}

static bool send(Console *console, void *review, const char *note, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Workspace workspace;
    Db *db = review_is_as_asked(review, error) ? console_db(console, error) : NULL;
    if (!db)
        return false;
    Feedback feedback = comment_feedback(review, &arena);
    feedback.note = note;
    if (!inbox_addressee(&arena, &console->policy, &feedback.record->receipt, &workspace))
        return error_set(error, "its agent was removed meanwhile");
    if (!inbox_send(db, &workspace, &feedback, error))
        return false;
    comments_note_sent(&console->comments, feedback.record);
    console_notify(console, ROLE_NOTICE, "%s", inbox_sent_words(&arena, &workspace, &feedback));
    return true;
}

bool send_is_likely(const Review *review)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &review->record.receipt;
    return receipt->source.size && agent_origin_read(&arena, receipt->origin, &(AgentName){0});
}

void send_ask(Console *console, void *state)
{
    AUTO_ARENA Arena arena = {0};
    Review *review = state;
    Workspace workspace;
    Feedback feedback = comment_feedback(review, &arena);
    const char *contents = feedback_contents(&arena, &feedback);
    bool is_caged = inbox_addressee(&arena, &console->policy, &review->record.receipt, &workspace);
    Dialog *dialog = prompt_open(console, "Send it back", "Note", is_caged ? "Send" : "Copy",
                                 is_caged ? send : copy, review);
    Pager *body = review_ask(review, dialog);
    pager_begin(body, 0, ROLE_TEXT, "The message has %s, and any note.",
                contents ? contents : "no comment or finding");
    if (is_caged)
        pager_begin(body, 0, ROLE_MUTED,
                    "The agent on %s reads it with `cagecheck agent inbox`, and is told so at each "
                    "push and start. For the clipboard, use %s instead.",
                    workspace.branch, actions_key_name(&arena, ACT_COPY, true));
    else
        pager_lines(body, 0, ROLE_MUTED, "No caged agent made this, so it goes to the clipboard.");
    VEC_EACH (comment, &feedback.comments) {
        pager_begin(body, 2, ROLE_ACCENT, "%s: ", comments_place_name(&arena, comment->place));
        pager_add(body, ROLE_TEXT, comment->text);
    }
}
