/* Takes text out of the console: the findings and comments as a prompt, or the code. */
#include "app/query.h"
#include "app/saved_text.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/receipt/redact.h"
#include "tui/review/handlers.h"
#include "tui/term/clipboard.h"
#include "tui/widgets/menu.h"

/* No terminal says whether it took the text, so the file is written either way. */
static void copy(Console *console, const char *what, const char *name, Bytes text)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const Places *places = &console->policy.places;
    const char *path = path_join(&arena, places->data, name);
    Bytes masked = redact_source(&arena, text);
    bool exact = bytes_equal(masked, text);
    bool sent = clipboard_send(text);
    bool saved = folder_make(places->data, &error) && file_save(path, masked, 0600, true, &error);
    if (saved)
        console_notify(console, ROLE_NOTICE,
                       sent ? "sent %s to the clipboard; a copy%s is in %s"
                            : "this terminal's clipboard cannot take %s; a copy%s is in %s",
                       what, exact ? "" : " with its secrets masked",
                       query_short_path(&arena, path));
    else if (sent)
        console_notify(console, ROLE_NOTICE, "sent %s to the clipboard, but %s", what,
                       error.message);
    else
        console_notify(console, ROLE_ERROR, "nothing was copied: %s", error.message);
}

void copy_feedback(Console *console, const Feedback *feedback)
{
    AUTO_BUF Buf prompt = {0};
    feedback_write(feedback, FEEDBACK_FOR_CHAT, &prompt);
    copy(console, "the prompt", SAVED_PROMPT, buf_bytes(&prompt));
    comments_note_sent(&console->comments, feedback->record);
}

enum { COPY_PROMPT, COPY_CODE };

typedef struct {
    const Review *review;
    Bytes code;
} CopyOffer;

static void chosen(Console *console, void *context, size_t index)
{
    AUTO_ARENA Arena arena = {0};
    const CopyOffer *offer = context;
    const Review *review = offer->review;
    if (index == COPY_CODE) {
        copy(console, "the code", SAVED_CODE, offer->code);
    } else if (review->loaded) {
        Feedback feedback = comment_feedback(review, &arena);
        copy_feedback(console, &feedback);
    }
}

void copy_offer(Console *console, const Review *review, Bytes code)
{
    static const char *const plain[] = {"The findings, as a prompt for the AI", "The code"};
    static const char *const commented[] = {"The findings and comments, as a prompt", "The code"};
    static CopyOffer offer; /* one dialog is open at a time */
    AUTO_ARENA Arena arena = {0};
    offer = (CopyOffer){review, code};
    bool has_comments =
        review->loaded && comments_of(&console->comments, &review->record, &arena).len;
    if (has_comments || (review->findings.len && !review->stale))
        menu_open(console, "Copy", has_comments ? commented : plain, ARRAY_LEN(plain), chosen,
                  &offer);
    else
        chosen(console, &offer, COPY_CODE);
}
