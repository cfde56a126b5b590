#include "app/scan.h"
#include "cli/batch.h"
#include "engine/base/workers.h"

static bool find_changes(Batch *batch, Error *error)
{
    const Args *args = batch->args;
    if (strings_contain(&args->operands, "-"))
        return error_set(error,
                         "--since compares files with a commit, and standard input has none");
    Baseline *baseline = batch->state;
    if (!scan_baseline(args->arena, args->operands.items[0], args_value(args, "since"),
                       batch->request.policy, batch->workers, baseline, error))
        return false;
    VEC_EACH (path, &baseline->guarded)
        batch_add_unread(batch, *path);
    return true;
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
    Baseline baseline = {0};
    Batch batch = {.args = args,
                   .state = &baseline,
                   .all_as_saved = args_has(args, "since"),
                   .prepare = args_has(args, "since") ? find_changes : NULL,
                   .judge = judge};
    workers_keep_memory();
    Status status = batch_run(&batch, error);
    shared_close(&baseline.shared);
    return status;
}

const Command cmd_scan = {
    .name = "scan",
    .summary = "Only read code: nothing runs, and nothing is recorded",
    .operands = "(PATH... | -)",
    .details =
        "A folder stands for its Python, notebooks and shell scripts. The clean result is CLEAR, "
        "which cannot be approved. Exits by the worst result: 2 not scanned, 1 BLOCKED, 3 "
        "HELD, 0 CLEAR.",
    .kind = ARG_FILE,
    .options =
        OPTIONS(OPTION_JSON, OPTION_SARIF, OPTION_JOBS, OPTION_POLICY,
                {"since", "REF", "only findings that are new since this commit, and not approved"}),
    .run = run,
};
