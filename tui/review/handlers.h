/* What can be done with the receipt under review, in any view that shows one. A `void *` is that
 * view's state, and the review must outlive the dialogs that these open. */
#pragma once

#include "app/feedback.h"
#include "tui/review/review.h"
#include "tui/widgets/prompt.h"

/* After the view's own rows. The first adds those of the next two. */
void review_offer(const Review *review, Offers *offers);
void decide_offer(const Review *review, Offers *offers);
void proof_offer(const Review *review, Offers *offers);
void branch_offer(const Review *review, Offers *offers);

/* Whether the Changes page shows a diff alone, which Esc would leave. */
bool changes_in_diff(const Review *review);

/* decide.c */

/* A rejection that waits for its reason. `describe` says what would be rejected. */
typedef struct {
    void (*describe)(void *context, Pager *body);
    PromptAnswered *reject;
    void *context;
    RuleSet found; /* in what is rejected, for the stock reasons */
} Rejection;

/* Asks for a stock reason or a typed one, and hands it to `reject`. */
void decide_ask_why_rejected(Console *console, Rejection rejection);

/* reasons.c */

RuleSet reasons_rules(const WordedFindings *findings);
Strings reasons_to_approve(Arena *arena, RuleSet found, bool is_rehearsal);
Strings reasons_to_reject(Arena *arena, RuleSet found);

/* set_aside.c: both ask first. */

void set_aside_dismiss(Console *console, void *state);
void set_aside_take_back(Console *console, void *state);

/* apply.c */

/* Whether it has changes that are not applied. */
bool apply_is_due(const Review *review);

/* Those that are not left out, once it stands approved. It says how that went. */
void apply_now(Console *console, void *review);
void apply_ask_to_undo(Console *console, void *state);

/* For a question: what would change, and what is left out. */
void apply_describe(const Review *review, Pager *body);

/* branch.c */

/* Reviews it, and shows that in the Queue or History. The second asks for any branch of the
 * console's folder. */
void branch_show_review(Console *console, const char *repo, const char *name, bool runs_tests);
void branch_ask(Console *console);

/* comment.c */

/* Asks for a new one, or a change to the one that is there. It copies the place. */
void comment_ask(Review *review, CommentPlace place);

/* The same for a line of the receipt's own code as it is shown, counted from 1. */
void comment_ask_on_code(Review *review, int line, const Document *shown);

/* NULL if there is none. The second is for SourceLook.remark. */
const char *comment_find(const Review *review, CommentPlace place);
const char *comment_on_line(const void *review, int line);

/* Its findings and comments. The review must be loaded. */
Feedback comment_feedback(const Review *review, Arena *arena);

/* copy.c and send.c */

void copy_feedback(Console *console, const Feedback *feedback);

/* Asks which, if there is a prompt to be had. The code must outlive the question. */
void copy_offer(Console *console, const Review *review, Bytes code);

bool send_is_likely(const Review *review); /* as it is an agent's work */
void send_ask(Console *console, void *state);

/* explain.c: asks before it first sends to an address. With no model, it shows the rules' words. */
void explain_open(Console *console, void *review);

/* viewer.c: for the selected picture. */

bool viewer_can_show(const ChangesPage *page);
void viewer_open(Console *console, void *state);

/* share.c */

/* After a decision: words to end its notice with, if it is one that can be shared, or else "". */
const char *share_offer(Arena *arena, const Record *record);

/* Shows what would be signed, and asks for the key. It is for the repository that was last offered,
 * or else that of the working folder. */
void share_ask(Console *console);
