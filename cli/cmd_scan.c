#include "app/scan.h"
#include "cli/batch.h"

#include <malloc.h>

static bool find_changes(Batch *batch, Error *error)
{
    const Args *args = batch->args;
    if (strings_contain(&args->operands, "-"))
        return error_set(error,
                         "--since compares files with a commit, and standard input has none");
    return scan_baseline(args->arena, args->operands.items[0], args_value(args, "since"),
                         batch->request.policy, batch->state, error);
}

static bool judge(Batch *batch, Error *error)
{
    Receipt receipt;
    if (!(args_has(batch->args, "since")
              ? scan_file_since(batch->state, &batch->request, &receipt, error)
              : scan_file(&batch->request, &receipt, error)))
        return false;
    batch_show_scan(batch, &receipt);
    receipt_free(&receipt);
    return true;
}

static Status run(const Args *args, Error *error)
{
    Baseline baseline;
    Batch batch = {.args = args,
                   .state = &baseline,
                   .all_as_saved = args_has(args, "since"),
                   .prepare = args_has(args, "since") ? find_changes : NULL,
                   .judge = judge};
    /* Else each file's memory goes back to the kernel, and the next file faults it in again. */
    enum { KEPT = 32 * 1024 * 1024 };
    mallopt(M_TRIM_THRESHOLD, KEPT);
    mallopt(M_MMAP_THRESHOLD, KEPT / 8);
    return batch_run(&batch, error);
}

const Command cmd_scan = {
    .name = "scan",
    .summary = "Only read Python: nothing runs, and nothing is recorded",
    .operands = "(PATH... | -)",
    .details = "A folder stands for its Python files and notebooks. The clean result is CLEAR, "
               "which cannot be approved. Exits by the worst result: 2 not scanned, 1 BLOCKED, 3 "
               "HELD, 0 CLEAR.",
    .kind = ARG_FILE,
    .options = OPTIONS(OPTION_JSON, OPTION_SARIF, OPTION_JOBS, OPTION_POLICY,
                       {"since", "REF", "only findings that are new since this git commit"}),
    .run = run,
};
