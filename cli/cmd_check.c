#include "app/agent/inside.h"
#include "app/check.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "engine/check/cage/interpreter.h"

static bool prepare(Batch *batch, Error *error)
{
    const Args *args = batch->args;
    CheckRequest *request = &batch->request;
    const Strings *secrets = &request->policy->secret_paths;
    request->python = args_value(args, "python");
    request->observe = args_has(args, "observe");
    request->inputs.args = args->passed_on;
    request->pick = args_value(args, "pick");
    request->pytest = args_has(args, "pytest");
    request->keep = args_has(args, "keep");
    if (request->keep && !keep_can_use(args_value(args, "keep"), error))
        return false;
    const char *project = args_value(args, "project");
    if (project && !(request->project = project_root(args->arena, request->policy, project, error)))
        return false;

    Strings files = args_values(args, "file");
    VEC_EACH (path, &files)
        if (!inputs_add_file(args->arena, &request->inputs, *path, secrets, error))
            return false;
    /* Getting past a version manager's shim starts a Python of its own, so a batch does it once. If
     * that fails, each check that needs an interpreter says why. */
    AUTO_ERROR Error later = {0};
    Interpreter python;
    if (batch->count > 1 && !request->project && !inside_is_caged() &&
        interpreter_find(args->arena, request->python, request->policy->places.home, NULL, &python,
                         &later))
        request->python = python.path;
    const char *piped = args_value(args, "stdin");
    return !piped || inputs_set_stdin(args->arena, &request->inputs, piped, secrets, error);
}

static bool judge(Batch *batch, Error *error)
{
    AUTO_RECORD Record record = {0};
    if (!(inside_is_caged() ? inside_check(&batch->request, &record, error)
                            : check_and_record(batch->db, &batch->request, &record, error)))
        return false;
    AUTO_ARENA Arena arena = {0};
    const char *folder = args_value(batch->args, "keep");
    Kept kept = {0};
    if (folder)
        kept = keep_files(&arena, batch->request.policy, &record.receipt, folder);
    batch_show_record(batch, &record, folder ? &kept : NULL);
    if (kept.failure)
        output_message("%s: cannot keep all its files in %s: %s; make room or name another folder, "
                       "and check it again",
                       record.receipt.name, kept.folder, kept.failure);
    return true;
}

static Status run(const Args *args, Error *error)
{
    Batch batch = {.args = args, .runs_code = true, .prepare = prepare, .judge = judge};
    return batch_run(&batch, error);
}

const Command cmd_check = {
    .name = "check",
    .summary = "Scan Python, run it in the cage, and record the verdict",
    .operands = "(PATH... | - | --preset NAME)",
    .details =
        "The input may be a program, a chat answer, a transcript, a notebook or a folder. "
        "What follows -- is given to the code as its arguments. Exits by the worst result: 2 not "
        "checked or not kept, 1 BLOCKED, 3 HELD, 0 PASSED.",
    .kind = ARG_FILE,
    .passes_on = ARG_FILE,
    .options = OPTIONS(
        OPTION_JSON, OPTION_SARIF, OPTION_JOBS,
        {"observe", NULL, "run it in the cage even if the scan blocks it"}, OPTION_POLICY,
        OPTION_PYTHON, OPTION_PROJECT,
        {"pytest", NULL, "run its tests with pytest, which gets what follows --"},
        {"pick", "BLOCK", "of an answer, take this block, by its number or file name"},
        {"keep", "DIR", "copy the files that it makes into DIR", .kind = ARG_FOLDER},
        {"file", "FILE", "copy FILE into its working folder", .repeats = true, .kind = ARG_FILE},
        {"stdin", "FILE", "give it FILE as standard input", .kind = ARG_FILE},
        {"preset", "NAME", "check one of `cagecheck presets`", .kind = ARG_SNIPPET}),
    .run = run,
};
