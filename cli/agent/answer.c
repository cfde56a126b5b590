/* `agent allow`, `send` and `inbox`: what a person tells an agent while it works. */
#include "app/agent/allow.h"
#include "app/agent/inbox.h"
#include "app/agent/inside.h"
#include "app/branch/comment.h"
#include "app/branch/review.h"
#include "cli/agent/commands.h"
#include "cli/output.h"
#include "engine/base/cores.h"
#include "engine/base/text.h"

Status cmd_agent_allow(const Args *args, Error *error)
{
    Workspace workspace;
    if (!cmd_agent_find(args, &workspace, error))
        return STATUS_FAILED;
    Allowance allowance = {&workspace, runs_find(args->arena, &workspace), args->operands.items[1],
                           args_has(args, "always") ? ALLOW_FOR_GOOD : ALLOW_FOR_RUN};
    const char *own = allowance_policy_path(args->arena, &allowance);
    if (allowance.span == ALLOW_FOR_GOOD && args_has(args, "policy") &&
        !text_equal(own, args->policy->path))
        return status_fail(error, "the agent runs under %s, and not under %s; leave out --policy",
                           own, args->policy->path);
    DecideResult result = agent_allow(args->db, args->arena, &allowance, error);
    if (result == DECIDE_REFUSED && !allowance.runs.len && allowance.span == ALLOW_FOR_RUN)
        error_set(error, "%s with --always", error->message);
    if (result != DECIDE_RECORDED)
        return status_of_decision(result);
    output_prose("A%s.", allowance_words(args->arena, &allowance) + 1);
    return STATUS_YES;
}

static bool deliver(const Args *args, Db *db, const Workspace *agent, const Feedback *feedback,
                    Error *error)
{
    if (args_has(args, "print")) {
        AUTO_BUF Buf text = {0};
        feedback_write(feedback, agent ? FEEDBACK_FOR_AGENT : FEEDBACK_FOR_CHAT, &text);
        output_lines(buf_text(&text));
        return true;
    }
    if (!inbox_send(db, agent, feedback, error))
        return false;
    output_prose(
        "%s. It is told so at each push and start, and reads it with `cagecheck agent inbox`.",
        inbox_sent_words(args->arena, agent, feedback));
    return true;
}

Status cmd_agent_send(const Args *args, Error *error)
{
    CLEANUP(comments_free) Comments comments = {0};
    AUTO_RECORD Record record = {0};
    AUTO_ERROR Error no_agent = {0};
    Workspace workspace;
    BranchSubject pushed = {0};
    bool is_agents = cmd_agent_find(args, &workspace, &no_agent);
    if (!is_agents && !args_has(args, "print"))
        return status_fail(error, "%s. For any other branch, --print gives the message",
                           error_word(&no_agent, remedy_flags));
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    if (!db ||
        (is_agents && !branch_subject_of_agent(args->arena, &workspace, NULL, &pushed, error)))
        return STATUS_FAILED;
    Feedback feedback = {.note = args_value(args, "note")};
    Strings given = args_values(args, "comment");
    if (!is_agents || pushed.branch.commit || given.len) {
        BranchRequest request = {args->policy, "cli", cmd_agent_repo(args), args_operand(args),
                                 .workers = cores_usable()};
        if (!branch_review(db, &request, &record, error))
            return STATUS_FAILED;
        VEC_EACH (comment, &given)
            if (!branch_comment(&comments, &record, *comment, error))
                return STATUS_FAILED;
        feedback = (Feedback){&record, wording_findings(args->arena, &record.receipt, remedy_flags),
                              comments_of(&comments, &record, args->arena), feedback.note};
    }
    return deliver(args, db, is_agents ? &workspace : NULL, &feedback, error) ? STATUS_YES
                                                                              : STATUS_FAILED;
}

/* A person's look marks nothing as read. */
static bool read_outside(const Args *args, Buf *text, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    Workspace workspace;
    if (!args->operands.len)
        return error_set(error, "outside an agent's cage, name its branch");
    if (!policy_load(NULL, &policy, error) ||
        !workspace_find(args->arena, &policy, cmd_agent_repo(args), args_operand(args), &workspace,
                        error) ||
        (args_has(args, "wait") && !inbox_wait(&workspace, -1, error)))
        return false;
    Strings files = inbox_list(args->arena, &workspace, args_has(args, "again"));
    return inbox_read(&files, text, error);
}

Status cmd_agent_inbox(const Args *args, Error *error)
{
    AUTO_BUF Buf text = {0};
    bool all = args_has(args, "again");
    if (inside_is_caged()
            ? !inside_inbox(args_operand(args), all, args_has(args, "wait"), &text, error)
            : !read_outside(args, &text, error))
        return STATUS_FAILED;
    if (text.size) {
        output_lines(buf_text(&text));
        return STATUS_YES;
    }
    error_set(error,
              all ? "the reviewer has sent no message"
                  : "there is no new message; --wait waits for one, and --again shows the old");
    return STATUS_NO;
}
