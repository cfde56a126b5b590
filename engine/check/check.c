#include "engine/check/check.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "engine/check/cage/cage.h"
#include "engine/check/fingerprint.h"
#include "engine/check/modules/modules.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/shared_files.h"
#include "engine/receipt/redact.h"

static bool open_project(const CheckRequest *request, Project *project, Findings *findings,
                         Error *error)
{
    findings->place = request->project_file;
    /* A change is judged as its old text was, by itself, but may name its project's files. */
    AUTO_ERROR Error too_wide = {0};
    if (request->project && request->existing)
        findings->top = project_root(findings->arena, request->policy, request->project, &too_wide);
    if (!request->project || request->existing)
        return true;
    if (!project_open(findings->arena, request->policy, &request->inputs, request->project, project,
                      error) ||
        !project_survey(findings->arena, project, error))
        return false;
    project->file = request->project_file
                        ? request->project_file
                        : project_place(findings->arena, project->root, request->name);
    findings->project = project;
    findings->place = project->file;
    return true;
}

static bool has_file(const void *context, const char *name)
{
    const CheckRequest *request = context;
    return inputs_find(&request->inputs, name) ||
           (request->project && folder_has(request->project, name));
}

/* Until a person picks, they may go on to use any of the ways that an answer offers. */
static void scan_other_ways(const ChatAnswer *answer, Findings *findings)
{
    size_t own = findings->list.len;
    VEC_EACH (block, &answer->blocks) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error no_code = {0};
        Source way;
        if ((block->use == USE_OTHER_WAY || block->use == USE_SUPERSEDED) &&
            intake_read(&arena, NULL, bytes_of(block->text), &way, &no_code))
            language_scan(&way, arena_printf(findings->arena, "block %d", block->number), findings);
    }
    /* A part of a program need not parse. */
    FindingList all = findings->list;
    findings->list.len = own;
    for (size_t at = own; at < all.len; at++)
        if (all.items[at].rule != RULE_SYNTAX_ERROR)
            findings->list.items[findings->list.len++] = all.items[at];
}

/* The request gets the files of its answer, and is told to run tests if that has only those. */
static bool read_source(CheckRequest *request, Source *source, Parsed *parsed, Arena *arena,
                        Error *error)
{
    Paste paste = {request->name,   request->input, request->pick,
                   request->pytest, has_file,       request};
    if (request->as_saved)
        return intake_read_saved(arena, request->name, request->input, source, error);
    if (!intake_take(arena, &paste, source, parsed, error))
        return false;
    if (!source->answer)
        return true;
    request->pytest |= source->answer->is_tests;
    request->inputs = inputs_copy(arena, &request->inputs);
    return answer_add_files(arena, source->answer, &request->inputs, error);
}

static bool read_and_scan(CheckRequest *request, Source *source, Findings *findings, Error *error)
{
    AUTO_PARSED Parsed parsed = {0};
    if (!read_source(request, source, &parsed, findings->arena, error))
        return false;
    if (request->existing && shared_files_is_guarded(request->name, true))
        findings_add_within(findings,
                            (Finding){RULE_RUNS_LATER, .target = request->name,
                                      .message = "Changes who may sign approvals, or takes a "
                                                 "revocation back."},
                            ACTION_HOLD, ACTION_BLOCK);
    else
        source->language->scan(source, &parsed, NULL, findings);
    /* A check takes it for Python, but its approval would stand for what a shell does with it. */
    if (source->language == &language_python && bytes_equal(source->bytes, request->input) &&
        codefile_language(request->name, request->input) == &language_shell)
        language_scan(&(Source){&language_shell, source->bytes, source->text}, NULL, findings);
    const ChatAnswer *answer = source->answer ? source->answer : request->answer;
    if (answer && !answer->pick)
        scan_other_ways(answer, findings);
    VEC_EACH (input, &request->inputs.files) {
        if (!text_ends(input->name, ".py") || !input->content.size)
            continue;
        AUTO_ARENA Arena arena = {0};
        Source module;
        if (!intake_decode(&arena, input->content, &module, error))
            return error_set(error, "the input %s: %s", input->name, error->message);
        language_scan(&module, input->name, findings);
    }
    return true;
}

/* What the interpreter compiled is no syntax error, so the fault is the scanner's. */
static void own_up_to_unscanned(Findings *findings)
{
    FindingList all = findings->list;
    findings->list = (FindingList){0};
    VEC_EACH (finding, &all) {
        if (finding->rule == RULE_SYNTAX_ERROR && finding->source == SEEN_BY_SCAN && !finding->file)
            findings_add(findings, (Finding){RULE_UNSCANNED, .line = finding->line});
        else
            VEC_PUSH(findings->arena, &findings->list, *finding);
    }
}

static bool dispatch(const CheckRequest *request, const Source *source, Project *project,
                     Findings *findings, CageResult *ran, Error *error)
{
    Interpreter python;
    if (source->language != &language_python)
        return error_advise(error, REMEDY_TRY, "a check runs only Python; rehearse a shell script");
    if (!interpreter_find(findings->arena, request->python, request->policy->places.home,
                          project->root, &python, error))
        return false;
    CageRequest caged = {source,
                         &request->inputs,
                         &python,
                         request->policy,
                         .project = findings->project,
                         .name = request->name,
                         .folder = request->folder,
                         .pytest = request->pytest,
                         .keep = request->keep};
    if (!cage_run(&caged, findings, ran, error))
        return false;
    if (ran->compiled)
        own_up_to_unscanned(findings);
    return true;
}

static void conclude(const CheckRequest *request, const Source *source, Findings *findings,
                     const CageResult *ran, Receipt *receipt)
{
    const Policy *policy = request->policy;
    findings_sort(&findings->list);
    Strings packages = intake_packages(&receipt->arena, source);
    const char *path = request->path ? file_real_path(&receipt->arena, request->path) : NULL;
    const char *follows = arena_strdup(&receipt->arena, request->follows);
    *receipt = (Receipt){
        .arena = receipt->arena,
        .version = CAGECHECK_VERSION,
        .origin = request->origin,
        .name = request->name,
        .project = request->project,
        .project_file = request->project ? findings->place : NULL,
        .path = path && !text_starts(path, "/dev/") ? path : NULL,
        .follows = follows,
        .pytest = request->pytest,
        .source = source->bytes,
        .intake = source->steps,
        .answer = source->answer,
        .packages = packages,
        .inputs = request->inputs,
        .observe = request->observe,
        .policy_name = policy->name,
        .policy_path = policy->path,
        .policy_text = policy->text,
        .approve_held = policy->approve_held,
        .limits = policy->limits,
        .verdict = findings_verdict(&findings->list, ran ? VERDICT_PASSED : VERDICT_CLEAR),
        .findings = findings->list,
        .findings_omitted = findings->omitted,
    };
    if (ran) {
        receipt->run = ARENA_NEW(&receipt->arena, Run);
        *receipt->run = ran->run;
    }
    redact_receipt(receipt, ran ? &(RawOutput){ran->out, ran->err} : NULL,
                   findings->without_secrets);
}

/* An approval covers Python that was given, and every file of an answer. */
static bool is_module(const ChatAnswer *answer, const InputFile *input)
{
    for (size_t at = 0; answer && at < answer->blocks.len; at++)
        if (block_lies_beside(&answer->blocks.items[at]) &&
            text_equal(answer->blocks.items[at].name, input->name))
            return true;
    return text_ends(input->name, ".py");
}

/* A hook passes work that a check would stop, so an approval of its receipt must not stand for the
 * bytes as a whole. */
static void note_passed_work(const Source *source, const Findings *judged, Receipt *receipt)
{
    AUTO_ARENA Arena arena = {0};
    Policy plain = *judged->policy;
    plain.workplace = NULL;
    Findings all = {&arena, &plain, .place = judged->place, .top = judged->top};
    language_scan(source, NULL, &all);
    VEC_EACH (finding, &all.list) {
        bool is_listed = finding->action == ACTION_NOTE;
        VEC_EACH (other, &judged->list)
            is_listed |= other->rule == finding->rule && other->line == finding->line;
        if (is_listed)
            continue;
        VEC_PUSH(&receipt->arena, &receipt->findings,
                 (Finding){finding->rule, .line = finding->line, .existing = true,
                           .message = "The hook passes this as work in the project. A check or a "
                                      "commit judges it."});
        return;
    }
}

bool check_run(const CheckRequest *given, Receipt *receipt, Error *error)
{
    CheckRequest whole = *given, *request = &whole;
    *receipt = (Receipt){0};
    Arena *arena = &receipt->arena;
    Findings findings = {arena, request->policy, .inputs = &request->inputs,
                         .will_run = !request->existing};
    Source source;
    CageResult ran;
    Project project = {0};
    bool checked = open_project(request, &project, &findings, error) &&
                   read_and_scan(request, &source, &findings, error);
    ProjectModules modules = {0};
    AUTO_MODULE_SEARCH ModuleSearch *search =
        findings.project ? modules_search_new(&findings, &modules) : NULL;
    checked = checked && (!search || modules_scan(search, &source, request->pytest, error));
    bool dispatching =
        !request->existing && (request->observe || !findings_count(&findings.list, ACTION_BLOCK));
    checked =
        checked && (!dispatching || dispatch(request, &source, &project, &findings, &ran, error));
    cage_discard_ahead();
    if (!checked || (dispatching && search &&
                     !modules_scan_imported(search, &ran.run.project_modules, error))) {
        receipt_free(receipt);
        return false;
    }
    fingerprint_findings(&findings, &source);
    conclude(request, &source, &findings, dispatching ? &ran : NULL, receipt);
    VEC_EACH (input, &request->inputs.files)
        if (is_module(source.answer ? source.answer : request->answer, input))
            VEC_PUSH(arena, &modules.files,
                     (ProjectModule){secrets_mask_text(arena, input->name),
                                     digest_sha256(arena, input->content), .scanned = true,
                                     .given = true, secrets_mask_text(arena, input->from)});
    receipt->modules = modules;
    receipt->change_only = request->existing;
    if (request->existing)
        receipt_excuse(receipt, request->existing, false);
    if (request->policy->workplace && source.language == &language_python)
        note_passed_work(&source, &findings, receipt);
    receipt->id = digest_random_id(arena);
    receipt->at = clock_now_text(arena);
    receipt->sha256 = digest_sha256(arena, source.bytes);
    return true;
}

bool check_scan(const CheckRequest *given, Receipt *receipt, Error *error)
{
    CheckRequest whole = *given, *request = &whole;
    *receipt = (Receipt){0};
    Findings findings = {&receipt->arena, request->policy};
    Source source;
    Project project = {0};
    if (!open_project(request, &project, &findings, error) ||
        !read_and_scan(request, &source, &findings, error)) {
        receipt_free(receipt);
        return false;
    }
    if (request->existing)
        fingerprint_findings(&findings, &source);
    conclude(request, &source, &findings, NULL, receipt);
    receipt->kind = RECEIPT_SCAN;
    return true;
}
