#include "app/grants.h"
#include "app/try.h"
#include "cli/ask.h"
#include "cli/batch.h"
#include "cli/live_output.h"
#include "cli/output.h"
#include "cli/receipt_text.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/receipt/grant_wording.h"

#include <stdio.h>
#include <unistd.h>

static bool read_code(const Args *args, const Policy *policy, GivenCode *code, Error *error)
{
    const char *command = args_value(args, "command");
    const char *word = args_operand(args);
    *code = (GivenCode){"-c", .python = args_value(args, "python"), .inputs.args = args->passed_on};
    code->pick = args_value(args, "pick");
    code->into = args_value(args, "into");
    if (command && word)
        return error_set(error, "give either -c or a file, not both; arguments go after --");
    if (!command && !word)
        return error_set(error, "nothing to try; give a file, - for standard input, or -c TEXT");
    const char *input = args_value(args, "stdin");
    if (input && !inputs_set_stdin(args->arena, &code->inputs, input, &policy->secret_paths, error))
        return false;
    Strings files = args_values(args, "file");
    if (command && files.len)
        return error_set(error, "-c takes no --file; let it read the file with --read");
    VEC_EACH (path, &files)
        if (!inputs_add_file(args->arena, &code->inputs, *path, &policy->secret_paths, error))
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
    if (code->path && strchr(word, ' ') && access(word, F_OK) < 0)
        return error_set(error, "there is no file \"%s\"; put -c before a command", word);
    AUTO_BUF Buf bytes = {0};
    if (!batch_read(word, &bytes, error))
        return false;
    code->bytes = arena_bytes(args->arena, buf_bytes(&bytes));
    return true;
}

/* Code that was piped in has used standard input up, and the person is still there. */
static bool can_ask(const GivenCode *code)
{
    bool was_piped = !code->path && !code->is_command && !isatty(STDIN_FILENO);
    if (!isatty(STDOUT_FILENO) || !isatty(STDERR_FILENO) ||
        (was_piped && !freopen("/dev/tty", "re", stdin)) || !isatty(STDIN_FILENO))
        return false;
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

/* As `cagecheck COMMAND ID`. */
static Status hand_to(const Command *command, Arena *arena, const Record *record, Error *error)
{
    Args args = {arena, command};
    VEC_PUSH(arena, &args.operands, record->receipt.id);
    return command_run(args, error);
}

static bool is_wanted(Arena *arena, const Record *record)
{
    const char *writes = grant_wording_writes(arena, &record->receipt.rehearsal->traffic);
    if (writes)
        output_prose("%s. This answer is only about the files.", writes);
    const char *question =
        arena_printf(arena, "%s, %s. Apply? [y]es, [d]iff to look closer, [N]o:",
                     verdict_name(record->receipt.verdict), record->receipt.rehearsal->totals);
    for (;;) {
        AUTO_ERROR Error error = {0};
        output_end_line();
        if (!output_flush(&error))
            return false;
        const char *answer =
            text_lower(arena, bytes_of(text_trim(arena, ask_line(arena, question))));
        if (!*answer || text_is_among(answer, "y yes n no q"))
            return *answer == 'y';
        if (text_is_among(answer, "d diff") &&
            hand_to(&cmd_diff, arena, record, &error) != STATUS_YES)
            output_message("%s", error.message);
    }
}

/* False only if the person said yes, and it could not be done. */
static bool offer(Arena *arena, Db *db, Record *record, Error *error)
{
    AUTO_ERROR Error said_by_the_receipt = {0};
    if (decision_try_approval(db, record, NULL, &said_by_the_receipt) != DECIDE_RECORDED)
        return true;
    bool wanted = is_wanted(arena, record), needs_note = decision_needs_note(record);
    const char *note = wanted && needs_note ? ask_line(arena, "It is HELD. Why is it safe?") : NULL;
    if (!wanted || (needs_note && !decision_is_note(note))) {
        output_prose("%sNothing was changed. It waits for %d days.",
                     wanted ? "That takes a note. " : "", STAGE_DAYS);
        return true;
    }
    if (decision_answer(db, record, DECISION_APPROVED, note, NULL, error) != DECIDE_RECORDED)
        return error_set(error, "it was not approved, and nothing was changed: %s", error->message);
    return hand_to(&cmd_apply, arena, record, error) == STATUS_YES;
}

/* Models invent names, and others register them. */
static void confirm_packages(Arena *arena, TryRequest *request)
{
    Strings named = try_packages_to_confirm(arena, request);
    if (!named.len || !grants_are_possible() || !can_ask(&request->code))
        return;
    output_message("the code asks for these packages from your index:");
    VEC_EACH (package, &named)
        output_message("  %s", *package);
    output_message("models invent names, and others register them, so check each");
    if (ask_yes(arena, "Install them in a cage, for this rehearsal?"))
        VEC_EACH (package, &named)
            grant_add(arena, &request->grants, (Grant){GRANT_WITH, *package});
}

/* An agent that is hooked may rehearse only with --json, so no saved grant serves one. */
static bool read_grants(const Args *args, TryRequest *request, Error *error)
{
    Arena *arena = args->arena;
    GrantList given = {0}, own = {0};
    for (GrantKind kind = 0; kind < GRANT_KIND_COUNT; kind++) {
        Strings values = args_values(args, grant_kind_name(kind));
        VEC_EACH (value, &values)
            VEC_PUSH(arena, &given, (Grant){kind, *value});
    }
    bool saves = args_has(args, "save");
    bool is_watched = !args_has(args, "json") && isatty(STDERR_FILENO);
    if (saves && !given.len)
        return error_set(error, "there is no grant to save; give one, such as --net HOST");
    const char *folder = try_start(arena, request, error);
    if (!folder ||
        !grants_settle(arena, request->policy, folder, &given, is_watched, &request->grants, error))
        return false;
    VEC_EACH (grant, &request->grants) {
        if (grant->kind == GRANT_SEND && isatty(STDERR_FILENO))
            output_message("what it sends to %s really happens, and cannot be undone",
                           grant->value);
        if (!grant->is_saved)
            VEC_PUSH(arena, &own, *grant);
    }
    if (is_watched)
        confirm_packages(arena, request);
    return !saves || grants_save(folder, &own, error);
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
                 read_grants(args, &request, error) && (db = db_open(NULL, DB_WRITE, error));
    if (ready && (!as_json || isatty(STDERR_FILENO)))
        request.onlooker = live_output_start(&live, request.code.bytes, &args->passed_on);
    grant_learn_secrets(&live.lines.known, &request.grants);
    if (!ready || !try_and_record(db, &request, &record, error)) {
        batch_json_error(args, args->operands.len ? args->operands.items[0] : "-c", error);
        return STATUS_FAILED;
    }
    if (as_json)
        output_json(record_to_json(&record));
    else
        receipt_text_record(&record, TEXT_BRIEF);
    if (!as_json && rehearsed_count(record.receipt.rehearsal) && can_ask(&request.code) &&
        !offer(args->arena, db, &record, error))
        return STATUS_FAILED;
    return status_of_verdict(record.receipt.verdict);
}

const Command cmd_try = {
    .name = "try",
    .summary = "Rehearse code on your files, and show what it would change",
    .operands = "(FILE | - | --command TEXT)",
    .details = "The code may be Python, bash, JavaScript, a diff or a chat answer. It works on a "
               "private view of the folders, and nothing real changes until you apply it; at a "
               "terminal it asks. What follows -- is given to the code as its arguments. Exits 2 "
               "not rehearsed, 1 "
               "BLOCKED, 3 HELD, 0 PASSED.",
    .kind = ARG_FILE,
    .passes_on = ARG_FILE,
    .options = OPTIONS(
        {"in", "DIR", "a folder that it may change; it starts in the first (default: this one)",
         .repeats = true, .kind = ARG_FOLDER},
        {"command", "TEXT", "rehearse TEXT as bash", 'c'},
        {"pick", "BLOCK", "of an answer, take this block, by its number or file name"},
        {"into", "PATH", "put its code into this file, or with . save the files that it names",
         .kind = ARG_FILE},
        {"file", "FILE", "let it read a copy of FILE in its working folder", .repeats = true,
         .kind = ARG_FILE},
        {"stdin", "FILE", "give it FILE as standard input", .kind = ARG_FILE},
        {"read", "PATH", "let it read PATH, but no secret", .repeats = true, .kind = ARG_FILE},
        {"net", "HOST",
         "let it GET, HEAD and fetch from HOST[:PORT]; other requests are only shown",
         .repeats = true},
        {"send", "HOST", "let it send anything to HOST[:PORT], for real: that cannot be undone",
         .repeats = true},
        {"secret", "NAME",
         "give it placeholders for VAR[=HOST] or a .env file, or another file as it is",
         .repeats = true, .kind = ARG_FILE},
        {"with", "PACKAGE", "give its Python this package, installed in a cage and cached",
         .repeats = true},
        {"save", NULL, "keep these grants for this folder"}, OPTION_JSON, OPTION_POLICY,
        OPTION_PYTHON),
    .run = run,
};
