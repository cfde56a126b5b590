#include "cli/batch.h"

#include "app/agent/inside.h"
#include "app/code_files.h"
#include "app/snippet_presets.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/receipt_text.h"
#include "cli/sarif.h"
#include "engine/base/cores.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/base/workers.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

/* An input's outcome is a Verdict, or NO_VERDICT. NOT_KEPT is added where its files were lost. */
enum { NO_VERDICT = VERDICT_COUNT, NOT_KEPT = 0x100 };

typedef struct Runner {
    Batch *batch;
    CodeFiles inputs;  /* a path may also be "-" or a preset's name */
    Bytes given;       /* what that one stands for */
    size_t with_bytes; /* how many of them; the rest are not read */
    Strings roots;     /* for SARIF, one for each operand */
    json_t *sarif;     /* the log, if one was asked for */
    bool as_text;

    const CodeFile *input; /* the one in hand */
    int outcome;
    bool in_worker;

    size_t tally[NO_VERDICT + 1];
    bool printed, not_kept;
} Runner;

bool batch_read(const char *path, Buf *bytes, Error *error)
{
    if (!text_equal(path, "-"))
        return file_read(path, INTAKE_FILE_LIMIT, bytes, error) ||
               (errno == EISDIR &&
                error_set(error, "%s is a folder; name the Python files in it", path));
    if (isatty(STDIN_FILENO))
        output_message("paste the code, then press Ctrl-D on a line of its own");
    if (fd_read_all(STDIN_FILENO, INTAKE_FILE_LIMIT, bytes))
        return true;
    if (errno != EFBIG)
        return error_set(error, "cannot read standard input: %m");
    AUTO_ARENA Arena arena = {0};
    return error_set(error, "standard input is larger than the limit of %s",
                     text_size(&arena, INTAKE_FILE_LIMIT));
}

static const char *name_of(const char *word)
{
    return text_equal(word, "-") ? "stdin" : word;
}

void batch_json_error(const Args *args, const char *word, const Error *error)
{
    if (args_has(args, "json"))
        output_json(json_pack("{ss, ss}", "name", secrets_mask_text(args->arena, name_of(word)),
                              "error", secrets_mask_text(args->arena, error->message)));
}

static void give_sarif(Runner *runner, json_t *part)
{
    if (runner->in_worker)
        output_json(part);
    else
        sarif_add(runner->sarif, part);
}

static const char *root_of(const Runner *runner, const CodeFile *input)
{
    return input->given < runner->roots.len ? runner->roots.items[input->given] : NULL;
}

static void show_failure(Runner *runner, const CodeFile *input, const Error *error)
{
    batch_json_error(runner->batch->args, input->path, error);
    if (runner->sarif)
        give_sarif(runner,
                   sarif_failed_part(root_of(runner, input), name_of(input->path), error->message));
}

/* Returns whether it is still to be printed, as JSON or as text. */
static bool take_verdict(Batch *batch, const Receipt *receipt)
{
    Runner *runner = batch->runner;
    runner->outcome = (int)receipt->verdict;
    if (runner->sarif)
        give_sarif(runner, sarif_part(root_of(runner, runner->input), &batch->request, receipt));
    bool clean = receipt->verdict == VERDICT_CLEAR || receipt->verdict == VERDICT_PASSED;
    VEC_EACH (finding, &receipt->findings)
        clean &= !finding->approval;
    return !runner->sarif && !(runner->as_text && clean && runner->input->from_folder);
}

void batch_show_scan(Batch *batch, const Receipt *receipt)
{
    if (!take_verdict(batch, receipt))
        return;
    if (batch->runner->as_text)
        receipt_text_scan(receipt);
    else
        output_json(receipt_scan_to_json(receipt));
}

void batch_show_record(Batch *batch, const Record *record, const Kept *kept)
{
    bool shown = take_verdict(batch, &record->receipt);
    if (kept && kept->failure)
        batch->runner->outcome |= NOT_KEPT;
    if (shown && batch->runner->as_text) {
        receipt_text_record(record, TEXT_BRIEF);
        if (kept)
            receipt_text_kept(kept);
    } else if (shown) {
        json_t *json = record_to_json(record);
        if (kept)
            json_object_set_new(json, "kept", keep_to_json(kept));
        output_json(json);
    } else if (kept && (kept->files.len || kept->skipped.len)) {
        AUTO_ARENA Arena arena = {0};
        Strings sentences = keep_sentences(&arena, kept);
        output_message("%s: %s", record->receipt.name, text_join_all(&arena, &sentences, " "));
    }
}

static bool open_database(Batch *batch, Error *error)
{
    return !batch->runs_code || inside_is_caged() || batch->db ||
           (batch->db = db_open(NULL, DB_WRITE, error)) != NULL;
}

static void close_database(void *context)
{
    db_close(&((Runner *)context)->batch->db);
}

/* Whoever pipes nothing in, or asks for an empty file to be run, has made a mistake. */
static bool judge_bytes(Runner *runner, Bytes bytes, Error *error)
{
    Batch *batch = runner->batch;
    const char *name = name_of(runner->input->path);
    batch->request.name = name;
    batch->request.path = text_equal(runner->input->path, "-") ? NULL : runner->input->path;
    batch->request.input = bytes;
    /* What a paste would lose is still there to run in a file that stays where it is. */
    batch->request.as_saved =
        batch->all_as_saved || runner->input->from_folder ||
        (!batch->runs_code && codefile_language(name, bytes) == &language_shell) ||
        (runner->sarif && codefile_is(name, bytes) && !text_equal(runner->input->path, "-"));
    bool may_be_blank =
        runner->input->from_folder || (!batch->runs_code && codefile_is_named(name));
    if (!may_be_blank || !codefile_is_blank(name, bytes))
        return open_database(batch, error) && batch->judge(batch, error);
    AUTO_ARENA Arena arena = {0};
    batch_show_scan(batch, &(Receipt){.kind = RECEIPT_SCAN,
                                      .name = secrets_mask_text(&arena, name),
                                      .source = bytes_of(""),
                                      .verdict = VERDICT_CLEAR});
    return true;
}

static bool is_file(const Args *args, const char *word)
{
    return !args_has(args, "preset") && !text_equal(word, "-");
}

static int judge_input(Runner *runner, size_t at)
{
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf saved = {0};
    const CodeFile *input = runner->input = &runner->inputs.list.items[at];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list with a length has items
    bool from_file = at < runner->with_bytes &&
                     (input->from_folder || is_file(runner->batch->args, input->path));
    runner->outcome = NO_VERDICT;
    if (input->fault)
        error_set(&error, "%s", input->fault);
    if (input->fault || (from_file && !batch_read(input->path, &saved, &error)))
        output_message("%s", error.message);
    else if (judge_bytes(runner, from_file ? buf_bytes(&saved) : runner->given, &error))
        return runner->outcome;
    else
        output_message("%s: %s", name_of(input->path), error_word(&error, remedy_flags));
    show_failure(runner, input, &error);
    return NO_VERDICT;
}

static int work(void *context, size_t job)
{
    Runner *runner = context;
    runner->in_worker = true;
    return judge_input(runner, job);
}

/* What a worker printed has been made safe for a terminal already. */
static bool pass_on(Runner *runner, Bytes out)
{
    if (runner->sarif)
        return sarif_add(runner->sarif, json_loadb(out.data, out.size, 0, NULL));
    if (out.size && runner->as_text && runner->printed)
        output_end_line();
    runner->printed |= out.size > 0;
    (void)fwrite(out.data, 1, out.size, stdout);
    return true;
}

static void count_outcome(Runner *runner, int outcome)
{
    runner->tally[outcome & ~NOT_KEPT]++;
    runner->not_kept |= outcome & NOT_KEPT;
}

/* Each result is out as soon as those before it are. main reports a write that failed. */
static bool take(void *context, size_t job, const WorkResult *result)
{
    Runner *runner = context;
    AUTO_ERROR Error unwritten = {0};
    if (result->failure || result->err.size || (result->out.size && !runner->sarif))
        progress_erase();
    bool whole = !result->failure && pass_on(runner, buf_bytes(&result->out));
    bool written = output_flush(&unwritten);
    (void)fwrite(buf_text(&result->err), 1, result->err.size, stderr);
    count_outcome(runner, whole ? result->code : NO_VERDICT);
    if (!whole) {
        AUTO_ERROR Error error = {0};
        const CodeFile *input = &runner->inputs.list.items[job];
        error_set(&error, "no verdict: %s; try this file alone",
                  result->failure ? result->failure : "its worker's result cannot be read");
        output_message("%s: %s", name_of(input->path), error.message);
        show_failure(runner, input, &error);
    }
    return written;
}

static void show_tally(const Runner *runner)
{
    const CodeFiles *inputs = &runner->inputs;
    Arena *arena = runner->batch->args->arena;
    const char *unjudged = runner->batch->runs_code ? "not checked" : "not scanned";
    Strings counts = {0}, left_out = {0};
    for (int outcome = NO_VERDICT; outcome >= 0; outcome--)
        if (runner->tally[outcome])
            VEC_PUSH(
                arena, &counts,
                arena_printf(arena, "%zu %s", runner->tally[outcome],
                             outcome == NO_VERDICT ? unjudged : verdict_name((Verdict)outcome)));
    if (inputs->environments)
        VEC_PUSH(arena, &left_out,
                 text_counted(arena, inputs->environments, "virtual environment",
                              "virtual environments"));
    if (inputs->folder_links)
        VEC_PUSH(arena, &left_out,
                 text_counted(arena, inputs->folder_links, "link to a folder", "links to folders"));
    const char *line = arena_printf(
        arena, "%s%s%s%s%s", text_counted(arena, runner->batch->count, "file", "files"),
        counts.len ? ": " : "", text_join_all(arena, &counts, ", "),
        left_out.len ? "; left out " : "", text_join_all(arena, &left_out, " and "));
    if (!runner->as_text) {
        output_message("%s", line);
        return;
    }
    if (runner->printed)
        output_end_line();
    output_prose("%s", line);
    if (runner->inputs.has_folder && runner->tally[VERDICT_PASSED])
        output_prose("Their receipts: cagecheck log");
}

static Status judge_all(Runner *runner)
{
    size_t count = runner->batch->count;
    if (count == 1 && !runner->inputs.has_folder) {
        count_outcome(runner, judge_input(runner, 0));
    } else {
        close_database(runner);
        /* Workers print to files, so they must inherit what output knows of the terminal. */
        (void)output_is_terminal();
        progress_start(count);
        bool all =
            workers_run(&(Work){count, MIN(runner->batch->workers, count), runner, .work = work,
                                .leave = close_database, .take = take, .tick = progress_show});
        progress_erase();
        if (!all)
            return STATUS_FAILED;
        show_tally(runner);
    }
    if (runner->tally[NO_VERDICT] || runner->not_kept)
        return STATUS_FAILED;
    if (runner->tally[VERDICT_BLOCKED])
        return STATUS_NO;
    return runner->tally[VERDICT_HELD] ? STATUS_HELD : STATUS_YES;
}

static bool choose_words(const Args *args, Strings *words, Error *error)
{
    Strings presets = args_values(args, "preset");
    *words = presets.len ? presets : args->operands;
    if (presets.len && args->operands.len)
        return error_set(error, "give either --preset or paths, not both");
    if (!words->len && args->passed_on.len)
        return error_set(error, "nothing to check, since what follows -- is given to the code; "
                                "write a name that starts with a dash as ./-name.py");
    if (!words->len)
        return error_set(error, "nothing to check; give a path, - for standard input, or "
                                "--preset NAME");
    size_t piped = 0;
    VEC_EACH (word, words)
        piped += text_equal(*word, "-");
    return piped <= 1 || error_set(error, "standard input can be read only once; give - once");
}

static void find_inputs(Runner *runner, const Strings *words, const Policy *policy)
{
    const Args *args = runner->batch->args;
    Strings known = {0};
    if (args_has(args, "preset"))
        VEC_PUSH(args->arena, &runner->inputs.list, (CodeFile){words->items[0]});
    else
        runner->inputs =
            code_files_find(args->arena, words, &policy->secret_paths, runner->batch->runs_code);
    /* There is at most one input that is no file, and it is read before any worker starts. */
    for (size_t at = 0; at < runner->inputs.list.len; at++) {
        CodeFile *input = &runner->inputs.list.items[at];
        if (input->from_folder || is_file(args, input->path))
            continue;
        AUTO_BUF Buf piped = {0};
        AUTO_ERROR Error error = {0};
        if (args_has(args, "preset")) {
            const SnippetPreset *preset = snippet_preset_find(input->path, &error);
            runner->given = bytes_of(preset ? preset->source : "");
        } else if (batch_read(input->path, &piped, &error)) {
            runner->given = arena_bytes(args->arena, buf_bytes(&piped));
        }
        input->fault = arena_strdup(args->arena, error.message);
    }
    VEC_EACH (word, words)
        if (runner->sarif)
            VEC_PUSH(args->arena, &runner->roots,
                     is_file(args, *word) ? sarif_root(args->arena, *word, &known) : NULL);
    VEC_EACH (warning, &runner->inputs.warnings)
        output_message("%s", *warning);
    runner->batch->count = runner->with_bytes = runner->inputs.list.len;
}

void batch_add_unread(Batch *batch, const char *path)
{
    VEC_PUSH(batch->args->arena, &batch->runner->inputs.list, (CodeFile){path});
    batch->count++;
}

Status batch_run(Batch *batch, Error *error)
{
    const Args *args = batch->args;
    bool json = args_has(args, "json"), sarif = args_has(args, "sarif");
    Strings words;
    size_t workers = SIZE_MAX;
    if (!args_either(args, "json", "sarif", error) || !choose_words(args, &words, error) ||
        !args_number(args, "jobs", 1, &workers, error))
        return STATUS_FAILED;
    /* More runs than cores would only take more memory. */
    batch->workers =
        batch->runs_code || !args_has(args, "jobs") ? MIN(workers, cores_usable()) : workers;
    Runner runner = {batch, .sarif = sarif ? sarif_log() : NULL, .as_text = !json && !sarif};
    CLEANUP(policy_free) Policy policy = {0};
    bool loaded = inside_policy_load(args_value(args, "policy"), &policy, error);
    batch->runner = &runner;
    batch->request.policy = &policy;
    batch->request.origin = "cli";
    batch->request.folder = ".";
    if (loaded)
        find_inputs(&runner, &words, &policy);
    Status status = STATUS_FAILED;
    if (loaded && (!batch->prepare || batch->prepare(batch, error)) && open_database(batch, error))
        status = judge_all(&runner);
    else
        VEC_EACH (word, &words)
            show_failure(&runner, &(CodeFile){*word, .given = SIZE_MAX}, error);
    db_close(&batch->db);
    if (sarif)
        output_json(runner.sarif);
    batch->runner = NULL;
    batch->request.policy = NULL;
    return status;
}
