#include "engine/receipt/json.h"

#include "engine/base/digest.h"
#include "engine/finding/remedies.h"
#include "engine/lang/intake/answer.h"
#include "engine/receipt/fields.h"

static const char *rule_name(unsigned rule)
{
    return rule_get(rule)->id;
}

static const Field finding_fields[] = {
    {"rule", NAMED(Finding, rule, RULE_COUNT, rule_name)},
    {"action", NAMED(Finding, action, ACTION_COUNT, action_name)},
    {"source", NAMED(Finding, source, SEEN_BY_COUNT, finding_source_name)},
    {"line", MEMBER(Finding, line), FIELD_NULL_IF_UNSET},
    {"target", MEMBER(Finding, target), FIELD_NULL_IF_UNSET},
    {"message", MEMBER(Finding, message)},
    {"file", MEMBER(Finding, file), FIELD_NULL_IF_UNSET},
    {"policy_line", MEMBER(Finding, policy_line), FIELD_NULL_IF_UNSET},
    {"existing", MEMBER(Finding, existing), FIELD_OMITTED_IF_UNSET},
    {"code", MEMBER(Finding, code), FIELD_OMITTED_IF_UNSET},
    {"fingerprint", MEMBER(Finding, fingerprint), FIELD_OMITTED_IF_UNSET, .as_is = true},
    {"alike", MEMBER(Finding, alike), FIELD_OMITTED_IF_UNSET},
    {"approval", MEMBER(Finding, approval), FIELD_OMITTED_IF_UNSET},
    {0},
};

static const Field test_fields[] = {
    {"passed", MEMBER(RunTests, passed)},
    {"failed", MEMBER(RunTests, failed)},
    {"skipped", MEMBER(RunTests, skipped)},
    {0},
};

#define COLUMN(list, Item, member)                                                                 \
    FIELD_COLUMN, offsetof(Run, list), .fields = &(const Field){"", MEMBER(Item, member)},         \
                                       .size = sizeof(Item)

static const Field run_fields[] = {
    {"exit", MEMBER(Run, exit)},
    {"ended_by_cage", MEMBER(Run, ended_by_cage)},
    {"stdout", MEMBER(Run, out), .as_is = true},
    {"stderr", MEMBER(Run, err), .as_is = true},
    {"ms", MEMBER(Run, ms)},
    {"peak_memory", MEMBER(Run, peak_memory)},
    {"files", COLUMN(files, RunFile, name)},
    {"file_sizes", COLUMN(files, RunFile, size)},
    {"never_called", COLUMN(never_called, RunFunction, name)},
    {"never_called_lines", COLUMN(never_called, RunFunction, line)},
    {"python", MEMBER(Run, python)},
    {"python_version", MEMBER(Run, python_version)},
    {"landlock_abi", MEMBER(Run, landlock_abi)},
    {"self_test", MEMBER(Run, self_test), .as_is = true},
    {"project_modules", MEMBER(Run, project_modules), FIELD_ADDED},
    {"tests", FIELD_POINTER, offsetof(Run, tests), FIELD_ADDED, test_fields, sizeof(RunTests)},
    {0},
};

static json_t *file_size(const void *file)
{
    return json_integer((json_int_t)((const InputFile *)file)->content.size);
}

static json_t *file_hash(const void *file)
{
    AUTO_ARENA Arena arena = {0};
    return json_string(digest_sha256(&arena, ((const InputFile *)file)->content));
}

static const Field input_file_fields[] = {
    {"name", MEMBER(InputFile, name)},
    {"size", FIELD_DERIVED, .derive = file_size},
    {"sha256", FIELD_DERIVED, .derive = file_hash},
    {"modified_ns", MEMBER(InputFile, modified_ns), FIELD_NULL_IF_UNSET},
    {0},
};

static json_t *standard_input(const void *receipt)
{
    InputFile piped = {.content = ((const Receipt *)receipt)->inputs.standard_input};
    return piped.content.data
               ? json_pack("{so, so}", "size", file_size(&piped), "sha256", file_hash(&piped))
               : json_null();
}

static const Field input_fields[] = {
    {"files", LIST(Receipt, inputs.files, input_file_fields)},
    {"stdin", FIELD_DERIVED, .derive = standard_input},
    {"args", MEMBER(Receipt, inputs.args)},
    {"masked", MEMBER(Receipt, inputs_masked)},
    {0},
};

static const Field limit_fields[] = {
    {"time_ms", MEMBER(Limits, time_ms)},
    {"memory", MEMBER(Limits, memory)},
    {"file_size", MEMBER(Limits, file_size)},
    {"disk", MEMBER(Limits, disk)},
    {"files", MEMBER(Limits, files)},
    {"output", MEMBER(Limits, output)},
    {"processes", MEMBER(Limits, processes)},
    {"threads", MEMBER(Limits, threads)},
    {0},
};

static const Field policy_fields[] = {
    {"name", MEMBER(Receipt, policy_name)},
    {"path", MEMBER(Receipt, policy_path), FIELD_NULL_IF_UNSET},
    {"text", MEMBER(Receipt, policy_text)},
    {"approve_held", MEMBER(Receipt, approve_held)},
    {"limits", FIELD_OBJECT, offsetof(Receipt, limits), .fields = limit_fields},
    {0},
};

static const Field module_fields[] = {
    {"name", MEMBER(ProjectModule, name)},
    {"sha256", MEMBER(ProjectModule, sha256), FIELD_NULL_IF_UNSET},
    {"scanned", MEMBER(ProjectModule, scanned)},
    {"given", MEMBER(ProjectModule, given), FIELD_ADDED},
    {"from", MEMBER(ProjectModule, from), FIELD_NULL_IF_UNSET},
    {0},
};

static const Field modules_fields[] = {
    {"files", LIST(ProjectModules, files, module_fields)},
    {"sought", MEMBER(ProjectModules, sought)},
    {"written", LIST(ProjectModules, written, module_fields), .presence = FIELD_ADDED},
    {0},
};

static const Field boundary_fields[] = {
    {"allow_all", MEMBER(RunBoundary, allow_all)},
    {"hide_secrets", MEMBER(RunBoundary, hide_secrets)},
    {"no_net", MEMBER(RunBoundary, no_net)},
    {"private_tmp", MEMBER(RunBoundary, private_tmp)},
    {"writable", MEMBER(RunBoundary, writable)},
    {"skipped", MEMBER(RunBoundary, skipped)},
    {"hidden", MEMBER(RunBoundary, hidden)},
    {"scrubbed", MEMBER(RunBoundary, scrubbed)},
    {"isolated", MEMBER(RunBoundary, isolated), FIELD_ADDED},
    {"sockets", MEMBER(RunBoundary, sockets), FIELD_ADDED},
    {"granted", MEMBER(RunBoundary, granted), FIELD_ADDED},
    {"hosts", MEMBER(RunBoundary, hosts), FIELD_ADDED},
    {0},
};

static const Field refusal_fields[] = {
    {"rule", NAMED(Refused, rule, RULE_COUNT, rule_name)},
    {"acts", MEMBER(Refused, acts), .as_is = true},
    {"target", MEMBER(Refused, target)},
    {"count", MEMBER(Refused, count)},
    {"allow", MEMBER(Refused, allow), FIELD_NULL_IF_UNSET},
    {"allow_is_missing", MEMBER(Refused, allow_is_missing)},
    {"runs_later", MEMBER(Refused, runs_later)},
    {"needs_secret", MEMBER(Refused, needs_secret), FIELD_ADDED},
    {0},
};

static const Field recommendation_fields[] = {
    {"may_step_down", MEMBER(Recommendation, may_step_down)},
    {"reason", MEMBER(Recommendation, reason)},
    {0},
};

static const Field command_fields[] = {
    {"argv", MEMBER(CommandRun, argv), .as_is = true},
    {"folder", MEMBER(CommandRun, folder)},
    {"boundary", FIELD_OBJECT, offsetof(CommandRun, boundary), .fields = boundary_fields},
    {"layers", MEMBER(CommandRun, layers), .as_is = true},
    {"landlock_abi", MEMBER(CommandRun, landlock_abi)},
    {"self_test", MEMBER(CommandRun, self_test), .as_is = true},
    {"witnessed", MEMBER(CommandRun, witnessed)},
    {"exit", MEMBER(CommandRun, exit)},
    {"ms", MEMBER(CommandRun, ms)},
    {"left_running", MEMBER(CommandRun, left_running)},
    {"refusals", LIST(CommandRun, refusals, refusal_fields)},
    {"refusals_omitted", MEMBER(CommandRun, refusals_omitted)},
    {"runs_later", MEMBER(CommandRun, runs_later)},
    {"kept", MEMBER(CommandRun, kept), FIELD_ADDED},
    {"failures", MEMBER(CommandRun, failures), FIELD_ADDED},
    {"recommendation", FIELD_OBJECT, offsetof(CommandRun, recommendation),
     .fields = recommendation_fields},
    {0},
};

static const Field change_fields[] = {
    {"path", MEMBER(ListedChange, path)},
    {"kind", NAMED(ListedChange, kind, CHANGE_MODE + 1, change_kind_name)},
    {"from", MEMBER(ListedChange, from), FIELD_OMITTED_IF_UNSET},
    {"details", MEMBER(ListedChange, details), FIELD_OMITTED_IF_UNSET},
    {"risk", MEMBER(ListedChange, risk), FIELD_OMITTED_IF_UNSET, .as_is = true},
    {0},
};

static const Field row_fields[] = {
    {"verb", MEMBER(SummaryRow, verb), .as_is = true},
    {"text", MEMBER(SummaryRow, text)},
    {"count", MEMBER(SummaryRow, count)},
    {"held", MEMBER(SummaryRow, is_held)},
    {"details", MEMBER(SummaryRow, details)},
    {"excerpt", MEMBER(SummaryRow, excerpt), FIELD_NULL_IF_UNSET, .as_is = true},
    {0},
};

static const Field picture_fields[] = {
    {"path", MEMBER(ShownPicture, path)},
    {"form", MEMBER(ShownPicture, form), .as_is = true},
    {0},
};

static const Field rehearsed_fields[] = {
    {"folders", MEMBER(Rehearsed, folders)},
    {"start", MEMBER(Rehearsed, start)},
    {"language", NAMED(Rehearsed, language, REHEARSED_LANGUAGE_COUNT, rehearsed_language_name)},
    {"file", MEMBER(Rehearsed, file), FIELD_NULL_IF_UNSET},
    {"manifest", MEMBER(Rehearsed, manifest), FIELD_NULL_IF_UNSET, .as_is = true},
    {"totals", MEMBER(Rehearsed, totals), .as_is = true},
    {"summary", LIST(Rehearsed, summary, row_fields)},
    {"pictures", LIST(Rehearsed, pictures, picture_fields)},
    {"environment", MEMBER(Rehearsed, environment), FIELD_ADDED},
    {"installed", MEMBER(Rehearsed, installed), FIELD_ADDED},
    {"run_line", MEMBER(Rehearsed, run_line), FIELD_ADDED},
    {0},
};

static json_t *grant_option(const void *grant)
{
    AUTO_ARENA Arena arena = {0};
    return json_string(grant_spell(&arena, grant));
}

static const Field grant_fields[] = {
    {"kind", NAMED(Grant, kind, GRANT_KIND_COUNT, grant_kind_name)},
    {"value", MEMBER(Grant, value)},
    {"option", FIELD_DERIVED, .derive = grant_option},
    {"saved", MEMBER(Grant, is_saved), FIELD_OMITTED_IF_UNSET},
    {0},
};

static const Field request_fields[] = {
    {"method", MEMBER(ListedRequest, method)},
    {"url", MEMBER(ListedRequest, url)},
    {"status", MEMBER(ListedRequest, status), FIELD_NULL_IF_UNSET},
    {"size", MEMBER(ListedRequest, size)},
    {"outcome", NAMED(ListedRequest, outcome, REQUEST_OUTCOME_COUNT, request_outcome_name)},
    {"body_size", MEMBER(ListedRequest, body_size)},
    {"writes", MEMBER(ListedRequest, writes)},
    {"reason", MEMBER(ListedRequest, reason), FIELD_OMITTED_IF_UNSET},
    {"whole", MEMBER(ListedRequest, whole), FIELD_OMITTED_IF_UNSET},
    {0},
};

static const Field commit_fields[] = {
    {"id", MEMBER(ListedCommit, id), .as_is = true},
    {"author", MEMBER(ListedCommit, author)},
    {"message", MEMBER(ListedCommit, message)},
    {0},
};

static const Field refused_fields[] = {
    {"act", MEMBER(ListedRefusal, act)},
    {"target", MEMBER(ListedRefusal, target)},
    {"rule", MEMBER(ListedRefusal, rule), FIELD_NULL_IF_UNSET},
    {"count", MEMBER(ListedRefusal, count)},
    {0},
};

static const Field branch_fields[] = {
    {"kind", NAMED(ReviewedBranch, kind, BRANCH_KIND_COUNT, branch_kind_name)},
    {"name", MEMBER(ReviewedBranch, name)},
    {"git_dir", MEMBER(ReviewedBranch, git_dir)},
    {"ref", MEMBER(ReviewedBranch, ref), FIELD_NULL_IF_UNSET},
    {"commit", MEMBER(ReviewedBranch, commit), .as_is = true},
    {"into", MEMBER(ReviewedBranch, into)},
    {"onto", MEMBER(ReviewedBranch, onto), FIELD_NULL_IF_UNSET, .as_is = true},
    {"conflicts", MEMBER(ReviewedBranch, conflicts)},
    {"before", MEMBER(ReviewedBranch, before), .as_is = true},
    {"after", MEMBER(ReviewedBranch, after), .as_is = true},
    {"since", MEMBER(ReviewedBranch, since), FIELD_NULL_IF_UNSET, .as_is = true},
    {"since_commit", MEMBER(ReviewedBranch, since_commit), FIELD_NULL_IF_UNSET, .as_is = true},
    {"digest", MEMBER(ReviewedBranch, digest), .as_is = true},
    {"commits", LIST(ReviewedBranch, commits, commit_fields)},
    {"commits_omitted", MEMBER(ReviewedBranch, commits_omitted)},
    {"refusals", LIST(ReviewedBranch, refusals, refused_fields), .as_is = true},
    {"refusals_omitted", MEMBER(ReviewedBranch, refusals_omitted)},
    {"test_command", MEMBER(ReviewedBranch, test_command), FIELD_NULL_IF_UNSET},
    {0},
};

/* They follow the fields that every receipt has. */
static const Field rehearsal_fields[] = {
    {"changes", LIST(Rehearsed, changes, change_fields)},
    {"changes_omitted", MEMBER(Rehearsed, changes_omitted)},
    {"grants", LIST(Rehearsed, grants, grant_fields), .presence = FIELD_ADDED, .as_is = true},
    {"grants_needed", LIST(Rehearsed, needed, grant_fields), .presence = FIELD_ADDED,
     .as_is = true},
    {"requests", LIST(Rehearsed, traffic.requests, request_fields), .presence = FIELD_ADDED},
    {"requests_omitted", MEMBER(Rehearsed, traffic.omitted), FIELD_ADDED},
    {"writes_sent", MEMBER(Rehearsed, traffic.writes), FIELD_ADDED},
    {"branch", FIELD_POINTER, offsetof(Rehearsed, branch), FIELD_ADDED, branch_fields,
     sizeof(ReviewedBranch)},
    {"rehearsal", FIELD_OBJECT, .fields = rehearsed_fields},
    {0},
};

static const Field block_fields[] = {
    {"number", MEMBER(AnswerBlock, number)},
    {"label", MEMBER(AnswerBlock, label)},
    {"name", MEMBER(AnswerBlock, name), FIELD_NULL_IF_UNSET},
    {"use", NAMED(AnswerBlock, use, USE_COUNT, block_use_name)},
    {"choice", MEMBER(AnswerBlock, is_choice)},
    {"lead", MEMBER(AnswerBlock, lead)},
    {"text", MEMBER(AnswerBlock, text)},
    {0},
};

static const Field answer_fields[] = {
    {"blocks", LIST(ChatAnswer, blocks, block_fields)},
    {"pick", MEMBER(ChatAnswer, pick), FIELD_NULL_IF_UNSET},
    {"into", MEMBER(ChatAnswer, into), FIELD_NULL_IF_UNSET},
    {0},
};

static json_t *layers(const void *owner)
{
    const Receipt *receipt = owner;
    if (receipt->kind == RECEIPT_COMMAND)
        return json_from_strings(&receipt->command->layers);
    return receipt->run ? json_from_strings(&receipt->run->layers) : json_array();
}

static const Field receipt_fields[] = {
    {"id", MEMBER(Receipt, id), .as_is = true},
    {"name", MEMBER(Receipt, name)},
    {"sha256", MEMBER(Receipt, sha256), .as_is = true},
    {"verdict", NAMED(Receipt, verdict, VERDICT_COUNT, verdict_name)},
    {"findings", LIST(Receipt, findings, finding_fields)},
    {"findings_omitted", MEMBER(Receipt, findings_omitted)},
    {"run", FIELD_POINTER, offsetof(Receipt, run), .fields = run_fields, sizeof(Run)},
    {"layers", FIELD_DERIVED, .derive = layers},
    {"at", MEMBER(Receipt, at), .as_is = true},
    {"origin", MEMBER(Receipt, origin), .as_is = true},
    {"version", MEMBER(Receipt, version), .as_is = true},
    {"intake", MEMBER(Receipt, intake)},
    {"source_masked", MEMBER(Receipt, source_masked)},
    {"inputs", FIELD_OBJECT, .fields = input_fields, .as_is = true},
    {"observe", MEMBER(Receipt, observe)},
    {"policy", FIELD_OBJECT, .fields = policy_fields},
    {"project", MEMBER(Receipt, project), FIELD_NULL_IF_UNSET},
    {"change_only", MEMBER(Receipt, change_only), FIELD_ADDED},
    {"project_file", MEMBER(Receipt, project_file), FIELD_NULL_IF_UNSET},
    {"pytest", MEMBER(Receipt, pytest), FIELD_ADDED},
    {"modules", FIELD_OBJECT, offsetof(Receipt, modules), FIELD_ADDED, modules_fields,
     .as_is = true},
    {"command", FIELD_POINTER, offsetof(Receipt, command), FIELD_ADDED, command_fields,
     sizeof(CommandRun)},
    {"agent", MEMBER(Receipt, claim.agent), FIELD_NULL_IF_UNSET, .as_is = true},
    {"conversation", MEMBER(Receipt, claim.conversation), FIELD_NULL_IF_UNSET, .as_is = true},
    {"purpose", MEMBER(Receipt, claim.purpose), FIELD_NULL_IF_UNSET},
    {"path", MEMBER(Receipt, path), FIELD_NULL_IF_UNSET},
    {"repository", MEMBER(Receipt, repository), FIELD_NULL_IF_UNSET, .as_is = true},
    {"commit", MEMBER(Receipt, commit), FIELD_NULL_IF_UNSET, .as_is = true},
    {"follows", MEMBER(Receipt, follows), FIELD_NULL_IF_UNSET, .as_is = true},
    {"title", MEMBER(Receipt, title), FIELD_NULL_IF_UNSET, .as_is = true},
    {"prose", MEMBER(Receipt, prose), FIELD_NULL_IF_UNSET, .as_is = true},
    {"answer", FIELD_POINTER, offsetof(Receipt, answer), FIELD_ADDED, answer_fields,
     sizeof(ChatAnswer), .as_is = true},
    {"packages", MEMBER(Receipt, packages), FIELD_ADDED},
    {0},
};

json_t *receipt_to_json(const Receipt *receipt)
{
    json_t *json = fields_write(receipt_fields, receipt);
    if (receipt->kind == RECEIPT_REHEARSAL)
        json_object_update_new(json, fields_write(rehearsal_fields, receipt->rehearsal));
    return json;
}

void receipt_mend_texts(Receipt *receipt, TextMender *mend, const void *context)
{
    fields_mend(&receipt->arena, receipt_fields, receipt, mend, context);
    if (receipt->kind == RECEIPT_REHEARSAL)
        fields_mend(&receipt->arena, rehearsal_fields, receipt->rehearsal, mend, context);
}

json_t *receipt_limits_to_json(Limits values)
{
    return fields_write(limit_fields, &values);
}

json_t *receipt_findings_to_json(const FindingList *findings)
{
    json_t *array = mem_require(json_array());
    VEC_EACH (finding, findings)
        json_array_append_new(array, fields_write(finding_fields, finding));
    return array;
}

json_t *receipt_scan_to_json(const Receipt *receipt)
{
    return mem_require(json_pack("{ss, ss, so, sI}", "name", receipt->name, "verdict",
                                 verdict_name(receipt->verdict), "findings",
                                 receipt_findings_to_json(&receipt->findings), "findings_omitted",
                                 (json_int_t)receipt->findings_omitted));
}

static const char *read_receipt(const json_t *json, Receipt *receipt)
{
    static const Field layer_fields[] = {{"layers", MEMBER(Run, layers)}, {0}};
    Arena *arena = &receipt->arena;
    const char *fault = fields_read(arena, receipt_fields, json, receipt);
    if (fault)
        return fault;
    receipt->kind = verdict_is_command(receipt->verdict) ? RECEIPT_COMMAND : RECEIPT_CHECK;
    if ((receipt->kind == RECEIPT_COMMAND) != (receipt->command != NULL))
        return "command";
    if (receipt->kind == RECEIPT_CHECK && json_object_get(json, "rehearsal")) {
        receipt->kind = RECEIPT_REHEARSAL;
        receipt->rehearsal = ARENA_NEW(arena, Rehearsed);
        if ((fault = fields_read(arena, rehearsal_fields, json, receipt->rehearsal)))
            return fault;
    }
    VEC_EACH (finding, &receipt->findings)
        finding->remedy = remedy_recover(finding);
    VEC_EACH (file, &receipt->inputs.files)
        file->content = bytes_of("");
    if (!receipt->run)
        return NULL;
    /* Where a receipt lists no modules, those that its run imported are known by name alone. */
    if (!json_object_get(json, "modules"))
        VEC_EACH (name, &receipt->run->project_modules)
            VEC_PUSH(arena, &receipt->modules.files, (ProjectModule){*name});
    return fields_read(arena, layer_fields, json, receipt->run);
}

bool receipt_from_json(json_t *json, Receipt *receipt, Error *error)
{
    const char *fault = read_receipt(json, receipt);
    return !fault || error_set(error,
                               "its \"%s\" is missing or unknown to this version; a newer "
                               "CageCheck may read it",
                               fault);
}
