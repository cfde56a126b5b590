#include "cli/agent/named.h"

Status with_named_workspace(const Args *args, WorkspaceUse *use, Error *error)
{
    Policy policy;
    if (!policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;
    const char *repo = args_value(args, "repo");
    Workspace workspace = {.lock = -1};
    Status status = STATUS_FAILED;
    if (workspace_find(args->arena, &policy, repo ? repo : ".", args->operands.items[0], &workspace,
                       error))
        status = use(args, &policy, &workspace, error);
    workspace_close(&workspace);
    policy_free(&policy);
    return status;
}
