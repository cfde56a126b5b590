#include "app/try.h"
#include "cli/ask.h"
#include "cli/batch.h"
#include "cli/live_output.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"

#include <unistd.h>

static bool read_code(const Args *args, const Policy *policy, GivenCode *code, Error *error)
{
    const char *command = args_value(args, "command");
    const char *word = args->operands.len ? args->operands.items[0] : NULL;
    *code = (GivenCode){"-c", .python = args_value(args, "python"), .inputs.args = args->passed_on};
    if (command && word)
        return error_set(error, "give either -c or a file, not both; arguments go after --");
    if (!command && !word)
        return error_set(error, "nothing to try; give a file, - for standard input, or -c TEXT");
    const char *input = args_value(args, "stdin");
    if (input && !inputs_set_stdin(args->arena, &code->inputs, input, &policy->secret_paths, error))
        return false;
    if (command) {
        code->bytes = bytes_of(command);
        code->is_command = true;
        return true;
    }
    code->path = text_equal(word, "-") ? NULL : word;
    code->name = code->path ? word : "stdin";
    const char *real = code->path ? file_real_path(args->arena, word) : NULL;
    if (real && secrets_is_path(real, &policy->secret_paths))
        return error_set(error, "%s holds secrets, and is not read; name the code", word);
    if (real && folder_exists(real))
        return error_set(error, "%s is a folder; name the code, and the folder with --in", word);
    AUTO_BUF Buf bytes = {0};
    if (!batch_read(word, &bytes, error))
        return false;
    code->bytes = arena_bytes(args->arena, buf_bytes(&bytes));
    return true;
}

static Status run(const Args *args, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    CLEANUP(live_output_free) LiveOutput live = {0};
    AUTO_DB Db *db = NULL;
    AUTO_RECORD Record record = {0};
    TryRequest request = {.origin = "cli", &policy, args_values(args, "in")};
    bool as_json = args_has(args, "json");
    bool ready = policy_load(args_value(args, "policy"), &policy, error) &&
                 read_code(args, &policy, &request.code, error) &&
                 (db = db_open(NULL, DB_WRITE, error));
    if (ready && (!as_json || isatty(STDERR_FILENO)))
        request.onlooker = live_output_start(&live, request.code.bytes, &args->passed_on);
    if (!ready || !try_and_record(db, &request, &record, error)) {
        batch_json_error(args, args->operands.len ? args->operands.items[0] : "-c", error);
        return STATUS_FAILED;
    }
    if (as_json)
        output_json(record_to_json(&record));
    else
        receipt_text_record(&record, TEXT_BRIEF);
    Verdict verdict = record.receipt.verdict;
    return verdict == VERDICT_BLOCKED ? STATUS_NO
           : verdict == VERDICT_HELD  ? STATUS_HELD
                                      : STATUS_YES;
}

const Command cmd_try = {
    .name = "try",
    .summary = "Rehearse code on your files, and show what it would change",
    .operands = "(FILE | - | --command TEXT)",
    .details = "The code may be Python, bash, JavaScript, a diff or a chat answer. It works on a "
               "private view of the folders, and nothing real changes until you apply it. What "
               "follows -- is given to the code as its arguments. Exits 2 not rehearsed, 1 "
               "BLOCKED, 3 HELD, 0 PASSED.",
    .kind = ARG_FILE,
    .passes_on = ARG_FILE,
    .options = OPTIONS({"in", "DIR",
                        "a folder that it may change; it starts in the first (default: this one)",
                        .repeats = true, .kind = ARG_FOLDER},
                       {"command", "TEXT", "rehearse TEXT as bash", 'c'},
                       {"stdin", "FILE", "give it FILE as standard input", .kind = ARG_FILE},
                       OPTION_JSON, OPTION_POLICY, OPTION_PYTHON),
    .run = run,
};
