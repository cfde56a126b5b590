#include "app/agent/push_review.h"

#include "app/agent_log.h"
#include "app/file_gate.h"
#include "engine/base/text.h"
#include "engine/change/from_git.h"
#include "engine/git/objects.h"

enum { MOST_TOLD = 16 * 1024 };

typedef struct {
    Db *db;
    const Workspace *workspace;
    Buf *message;
    size_t held, blocked;
} Review;

static bool note_unread(Review *review, const char *what, const char *why, Error *error)
{
    AUTO_FREE char *reason = mem_printf("it was pushed with its Python unscanned: %s", why);
    if (review->message->size < MOST_TOLD) {
        AUTO_FREE char *line = mem_printf("cagecheck: %s: %s", what, reason);
        text_add_visible(review->message, bytes_of(line), false);
        buf_add_char(review->message, '\n');
    }
    return agent_log_record(review->db, review->workspace,
                            &(AgentEvent){false, "unscanned", "review", what, reason}, error);
}

static bool review_file(Review *review, const JudgedFile *file, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error cause = {0};
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (!file_gate_judge(&review->db, file, &file_gate, &cause))
        return note_unread(review, file->request.name, cause.message, error);
    if (file_gate.passes)
        return true;
    if (review->message->size < MOST_TOLD)
        buf_printf(review->message, "%s\n", file_gate_report(&arena, &file_gate, remedy_flags));
    AgentEvent rejected = {.act = "review",
                           file->request.name,
                           "it was pushed although these very bytes stand rejected"};
    if (file_gate.gate.state == GATE_REJECTED)
        return agent_log_record(review->db, review->workspace, &rejected, error);
    ++*(file_gate.record.receipt.verdict == VERDICT_HELD ? &review->held : &review->blocked);
    return true;
}

bool push_review(Db *db, const Workspace *workspace, const Push *push, Buf *message, Error *error)
{
    AUTO_ERROR Error cause = {0};
    Review review = {db, workspace, message};
    AUTO_ARENA Arena arena = {0};
    Changes changes = {&arena, push->call};
    JudgedFiles files = {0};
    bool recorded = true;
    /* What the branch had is old, and so is what the default one had where the two part. */
    const char *base = objects_base(&arena, &push->call, "HEAD", push->after, &cause);
    if (!base ||
        !changes_of_commits(&changes, workspace->repo, push->before ? push->before : base,
                            push->before ? base : NULL, push->after, &cause) ||
        !changes_judge(&changes, workspace->policy, agent_origin(&arena, workspace), &files,
                       &cause))
        recorded = note_unread(&review, push->event.target, cause.message, error);
    VEC_EACH (file, &files)
        recorded &= review_file(&review, file, error);
    if (review.held || review.blocked)
        buf_printf(message,
                   "cagecheck: pushed. For the reviewer: %zu held in the Queue, and %zu blocked, "
                   "which cannot be approved.\n",
                   review.held, review.blocked);
    return recorded;
}
