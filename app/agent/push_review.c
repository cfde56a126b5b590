#include "app/agent/push_review.h"

#include "app/agent_log.h"
#include "app/file_gate.h"

bool push_review(Db *db, Arena *arena, const Workspace *workspace, const Push *push,
                 BranchDraft *draft, Buf *message, Error *error)
{
    AUTO_ERROR Error cause = {0};
    BranchSubject subject;
    BranchRequest request = {workspace->policy, .git_variables = push->call.variables};
    if (!branch_subject_of_agent(arena, workspace, push->after, &subject, &cause) ||
        !branch_draft(db, &request, subject, draft, &cause)) {
        branch_draft_free(draft);
        buf_add_text(message, "cagecheck: pushed, but it could not be reviewed. Tell the user.\n");
        const char *reason = arena_printf(arena, "it was pushed unreviewed: %s", cause.message);
        return agent_log_record(
            db, workspace, &(AgentEvent){false, "unscanned", "review", push->event.target, reason},
            error);
    }
    const Receipt *receipt = &draft->record.receipt;
    if (!rehearsed_count(receipt->rehearsal))
        return true;
    file_gate_add_findings(arena, receipt, remedy_flags, message);
    buf_printf(message, "cagecheck: pushed. The branch waits in the Queue as %s%s.\n",
               verdict_name(receipt->verdict),
               receipt->verdict == VERDICT_BLOCKED ? ", and cannot be merged until that is mended"
                                                   : "");
    return true;
}
