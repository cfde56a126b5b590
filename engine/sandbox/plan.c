#include "engine/sandbox/plan.h"

#include "engine/base/path.h"

bool plan_is_apart(const Plan *plan)
{
    return plan->kind == PLAN_CHECK || plan->kind == PLAN_REHEARSAL;
}

bool plan_is_writable(const Plan *plan, const char *path)
{
    return path_within_any(path, &plan->writable);
}

bool plan_is_secret(const Plan *plan, const char *path)
{
    size_t depth = path_deepest(path, &plan->secrets);
    return depth && depth >= path_deepest(path, &plan->readable);
}

bool plan_is_readable(const Plan *plan, const char *path)
{
    return !plan_is_secret(plan, path) &&
           (plan_is_writable(plan, path) ||
            path_deepest(path, &plan->readable) > path_deepest(path, &plan->closed));
}

bool plan_reads_all(const Plan *plan)
{
    return strings_contain(&plan->readable, "/") && !plan->closed.len && !plan->secrets.len;
}
