/* Comments on the lines of the receipt under review. They last as long as the console, and go into
 * the message that is sent back or copied. */
#include "engine/base/text.h"
#include "engine/receipt/redact.h"
#include "tui/review/handlers.h"
#include "tui/widgets/prompt.h"

enum { LONGEST_QUOTE = 400 };

typedef struct {
    Review *review;
    CommentPlace place;
} AskedComment;

static bool answered(Console *console, void *context, const char *text, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const AskedComment *question = context;
    if (!review_is_as_asked(question->review, error))
        return false;
    const Record *record = &question->review->record;
    comments_set(&console->comments, record, question->place, text);
    size_t count = comments_of(&console->comments, record, &arena).len;
    bool is_agents = send_is_likely(question->review);
    if (count)
        console_notify(console, ROLE_NOTICE,
                       is_agents ? "%s; %s sends %s back to the agent"
                                 : "%s; %s copies %s for the model",
                       text_counted(&arena, count, "comment", "comments"),
                       actions_key_name(&arena, is_agents ? ACT_SEND_BACK : ACT_COPY, true),
                       count == 1 ? "it" : "them");
    return true;
}

void comment_ask(Review *review, CommentPlace place)
{
    Arena *arena = &review->console->comments.arena;
    const char *code = text_or_empty(place.code);
    place.file = arena_strdup(arena, place.file);
    place.code = text_trim(arena, text_valid(arena, (Bytes){code, strnlen(code, LONGEST_QUOTE)}));
    AskedComment *question = ARENA_NEW(arena, AskedComment);
    *question = (AskedComment){review, place};
    const char *old = comment_find(review, place);
    Dialog *dialog = prompt_open(review->console, "Comment for the model", "Comment", "Keep",
                                 answered, question);
    pager_begin(&dialog->body, 0, ROLE_STRONG, "On %s", comments_place_name(arena, place));
    pager_lines(&dialog->body, 2, ROLE_ACCENT, place.code);
    if (old)
        pager_lines(&dialog->body, 0, ROLE_MUTED, "Left empty, it is removed.");
    prompt_prepare(dialog, PROMPT_TEXT, text_or_empty(old));
    review->asking = true;
}

/* An editor's text is not masked, and some secrets are known only by the lines round them. */
void comment_ask_on_code(Review *review, int line, const Document *shown)
{
    AUTO_ARENA Arena arena = {0};
    Bytes text = buf_bytes(&shown->text);
    const char *at = wording_source(
        &arena, review->record.receipt.source_masked ? redact_source(&arena, text) : text);
    for (int passed = 1; passed < line && *at; passed++) {
        at = strchrnul(at, '\n');
        at += *at == '\n';
    }
    comment_ask(review,
                (CommentPlace){.line = line, .code = arena_copy(&arena, at, strcspn(at, "\n"))});
}

const char *comment_find(const Review *review, CommentPlace place)
{
    return review->loaded && !review->stale
               ? comments_find(&review->console->comments, &review->record, place)
               : NULL;
}

Feedback comment_feedback(const Review *review, Arena *arena)
{
    return (Feedback){&review->record, review->findings,
                      comments_of(&review->console->comments, &review->record, arena)};
}

const char *comment_on_line(const void *review, int line)
{
    return comment_find(review, (CommentPlace){.line = line});
}
