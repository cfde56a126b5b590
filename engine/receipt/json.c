#include "engine/receipt/json.h"

#include "engine/base/digest.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/receipt/command_json.h"

static const struct {
    const char *name;
    size_t offset;
} limit_fields[] = {
    {"time_ms", offsetof(Limits, time_ms)},     {"memory", offsetof(Limits, memory)},
    {"file_size", offsetof(Limits, file_size)}, {"disk", offsetof(Limits, disk)},
    {"files", offsetof(Limits, files)},         {"output", offsetof(Limits, output)},
    {"processes", offsetof(Limits, processes)}, {"threads", offsetof(Limits, threads)},
};

static uint64_t *limit_field(Limits *limits, size_t at)
{
    return (uint64_t *)((char *)limits + limit_fields[at].offset);
}

json_t *receipt_limits_to_json(Limits values)
{
    json_t *limits = json_object();
    for (size_t at = 0; at < ARRAY_LEN(limit_fields); at++)
        json_object_set_new(limits, limit_fields[at].name,
                            json_integer((json_int_t)*limit_field(&values, at)));
    return limits;
}

static void push(json_t *array, json_t *item)
{
    json_array_append_new(array, mem_require(item));
}

json_t *receipt_findings_to_json(const FindingList *findings)
{
    json_t *array = json_array();
    VEC_EACH (finding, findings)
        push(array, json_pack("{ss, ss, ss, so, ss?, ss, ss?, ss?, so*, ss*}", "rule",
                              rule_get(finding->rule)->id, "action", action_name(finding->action),
                              "source", finding_source_name(finding->source), "line",
                              finding->line ? json_integer(finding->line) : json_null(), "target",
                              finding->target, "message", finding->message, "file", finding->file,
                              "policy_line", finding->policy_line, "existing",
                              finding->existing ? json_true() : NULL, "code", finding->code));
    return array;
}

static json_t *tests_to_json(const RunTests *tests)
{
    return tests ? json_pack("{sI, sI, sI}", "passed", (json_int_t)tests->passed, "failed",
                             (json_int_t)tests->failed, "skipped", (json_int_t)tests->skipped)
                 : json_null();
}

static json_t *run_to_json(const Run *run)
{
    if (!run)
        return json_null();
    json_t *files = json_array(), *sizes = json_array();
    VEC_EACH (file, &run->files) {
        push(files, json_string(file->name));
        push(sizes, json_integer((json_int_t)file->size));
    }
    json_t *functions = json_array(), *lines = json_array();
    VEC_EACH (function, &run->never_called) {
        push(functions, json_string(function->name));
        push(lines, json_integer(function->line));
    }
    return json_pack("{si, sb, ss, ss, sI, sI, so, so, so, so, ss, ss, si, so, so, so}", "exit",
                     run->exit, "ended_by_cage", run->ended_by_cage, "stdout", run->out, "stderr",
                     run->err, "ms", (json_int_t)run->ms, "peak_memory",
                     (json_int_t)run->peak_memory, "files", files, "file_sizes", sizes,
                     "never_called", functions, "never_called_lines", lines, "python", run->python,
                     "python_version", run->python_version, "landlock_abi", run->landlock_abi,
                     "self_test", json_from_strings(&run->self_test), "project_modules",
                     json_from_strings(&run->project_modules), "tests", tests_to_json(run->tests));
}

static json_t *input_to_json(const char *name, Bytes content)
{
    AUTO_ARENA Arena arena = {0};
    return json_pack("{ss*, sI, ss}", "name", name, "size", (json_int_t)content.size, "sha256",
                     digest_sha256(&arena, content));
}

static json_t *inputs_to_json(const Receipt *receipt)
{
    const Inputs *inputs = &receipt->inputs;
    json_t *files = json_array();
    VEC_EACH (file, &inputs->files) {
        json_t *json = input_to_json(file->name, file->content);
        json_object_set_new(json, "modified_ns",
                            file->modified_ns ? json_integer(file->modified_ns) : json_null());
        push(files, json);
    }
    return json_pack("{so, so, so, sb}", "files", files, "stdin",
                     inputs->standard_input.data ? input_to_json(NULL, inputs->standard_input)
                                                 : json_null(),
                     "args", json_from_strings(&inputs->args), "masked", receipt->inputs_masked);
}

static json_t *modules_to_json(const ProjectModules *modules)
{
    json_t *files = json_array();
    VEC_EACH (module, &modules->files)
        push(files, json_pack("{ss, ss?, sb}", "name", module->name, "sha256", module->sha256,
                              "scanned", module->scanned));
    return json_pack("{so, so}", "files", files, "sought", json_from_strings(&modules->sought));
}

static json_t *policy_to_json(const Receipt *receipt)
{
    return json_pack("{ss, ss?, ss, sb, so}", "name", receipt->policy_name, "path",
                     receipt->policy_path, "text", receipt->policy_text, "approve_held",
                     receipt->approve_held, "limits", receipt_limits_to_json(receipt->limits));
}

static json_t *common_to_json(const Receipt *receipt)
{
    return mem_require(json_pack(
        "{ss, ss, ss, ss, so, sI, so, so, ss, ss, ss, so, sb, so, sb, so, ss?, sb, ss?, sb}", "id",
        receipt->id, "name", receipt->name, "sha256", receipt->sha256, "verdict",
        verdict_name(receipt->verdict), "findings", receipt_findings_to_json(&receipt->findings),
        "findings_omitted", (json_int_t)receipt->findings_omitted, "run", run_to_json(receipt->run),
        "layers", receipt->run ? json_from_strings(&receipt->run->layers) : json_array(), "at",
        receipt->at, "origin", receipt->origin, "version", receipt->version, "intake",
        json_from_strings(&receipt->intake), "source_masked", receipt->source_masked, "inputs",
        inputs_to_json(receipt), "observe", receipt->observe, "policy", policy_to_json(receipt),
        "project", receipt->project, "change_only", receipt->change_only, "project_file",
        receipt->project_file, "pytest", receipt->pytest));
}

json_t *receipt_to_json(const Receipt *receipt)
{
    json_t *json = common_to_json(receipt);
    json_object_set_new(json, "modules", mem_require(modules_to_json(&receipt->modules)));
    json_object_set_new(json, "command", mem_require(command_json_write(receipt)));
    if (receipt->command)
        json_object_set_new(json, "layers", json_from_strings(&receipt->command->layers));
    return json;
}

json_t *receipt_scan_to_json(const Receipt *receipt)
{
    return mem_require(json_pack("{ss, ss, so, sI}", "name", receipt->name, "verdict",
                                 verdict_name(receipt->verdict), "findings",
                                 receipt_findings_to_json(&receipt->findings), "findings_omitted",
                                 (json_int_t)receipt->findings_omitted));
}

static Finding read_finding(JsonReader *reader, const json_t *json)
{
    Finding finding = {
        .line = (int)json_integer_value(json_object_get(json, "line")),
        .file = json_read_optional(reader, json, "file"),
        .target = json_read_optional(reader, json, "target"),
        .code = json_read_optional(reader, json, "code"),
        .message = json_read_text(reader, json, "message"),
        .existing = json_is_true(json_object_get(json, "existing")),
        .policy_line = json_read_optional(reader, json, "policy_line"),
    };
    if (text_equal(json_read_text(reader, json, "source"), finding_source_name(SEEN_BY_CAGE)))
        finding.source = SEEN_BY_CAGE;
    json_expect(reader, rule_find(json_read_text(reader, json, "rule"), &finding.rule), "rule");
    json_expect(reader, action_find(json_read_text(reader, json, "action"), &finding.action),
                "action");
    return finding;
}

static Run *read_run(JsonReader *reader, const json_t *json, Strings layers)
{
    Run *run = ARENA_NEW(reader->arena, Run);
    *run = (Run){
        .exit = (int)json_read_number(reader, json, "exit"),
        .ended_by_cage = json_read_flag(reader, json, "ended_by_cage"),
        .out = json_read_text(reader, json, "stdout"),
        .err = json_read_text(reader, json, "stderr"),
        .ms = json_read_number(reader, json, "ms"),
        .peak_memory = (uint64_t)json_read_number(reader, json, "peak_memory"),
        .python = json_read_text(reader, json, "python"),
        .python_version = json_read_text(reader, json, "python_version"),
        .layers = layers,
        .landlock_abi = (int)json_read_number(reader, json, "landlock_abi"),
        .self_test = json_read_strings(reader, json, "self_test"),
    };
    if (json_object_get(json, "project_modules"))
        run->project_modules = json_read_strings(reader, json, "project_modules");
    const json_t *tests = json_object_get(json, "tests");
    if (json_is_object(tests)) {
        run->tests = ARENA_NEW(reader->arena, RunTests);
        *run->tests = (RunTests){(uint64_t)json_read_number(reader, tests, "passed"),
                                 (uint64_t)json_read_number(reader, tests, "failed"),
                                 (uint64_t)json_read_number(reader, tests, "skipped")};
    }
    Strings files = json_read_strings(reader, json, "files");
    const json_t *sizes = json_read_array(reader, json, "file_sizes");
    for (size_t at = 0; at < files.len; at++)
        VEC_PUSH(
            reader->arena, &run->files,
            (RunFile){files.items[at], (uint64_t)json_integer_value(json_array_get(sizes, at))});
    Strings names = json_read_strings(reader, json, "never_called");
    const json_t *lines = json_read_array(reader, json, "never_called_lines");
    for (size_t at = 0; at < names.len; at++)
        VEC_PUSH(
            reader->arena, &run->never_called,
            (RunFunction){names.items[at], (int)json_integer_value(json_array_get(lines, at))});
    return run;
}

static void read_inputs(JsonReader *reader, const json_t *json, Receipt *receipt)
{
    const json_t *files = json_read_array(reader, json, "files"), *file;
    size_t at;
    json_array_foreach (files, at, file)
        VEC_PUSH(reader->arena, &receipt->inputs.files,
                 (InputFile){json_read_text(reader, file, "name"), bytes_of(""),
                             json_integer_value(json_object_get(file, "modified_ns"))});
    receipt->inputs.args = json_read_strings(reader, json, "args");
    receipt->inputs_masked = json_read_flag(reader, json, "masked");
}

/* Where a receipt lists none, those that its run imported are known by name alone. */
static void read_modules(JsonReader *reader, const json_t *json, Receipt *receipt)
{
    ProjectModules *modules = &receipt->modules;
    if (!json && receipt->run)
        VEC_EACH (name, &receipt->run->project_modules)
            VEC_PUSH(reader->arena, &modules->files, (ProjectModule){*name});
    if (!json)
        return;
    const json_t *files = json_read_array(reader, json, "files"), *file;
    size_t at;
    json_array_foreach (files, at, file)
        VEC_PUSH(reader->arena, &modules->files,
                 (ProjectModule){json_read_text(reader, file, "name"),
                                 json_read_optional(reader, file, "sha256"),
                                 json_read_flag(reader, file, "scanned")});
    modules->sought = json_read_strings(reader, json, "sought");
}

static void read_policy(JsonReader *reader, const json_t *json, Receipt *receipt)
{
    receipt->policy_name = json_read_text(reader, json, "name");
    receipt->policy_path = json_read_optional(reader, json, "path");
    receipt->policy_text = json_read_text(reader, json, "text");
    receipt->approve_held = json_read_flag(reader, json, "approve_held");
    for (size_t at = 0; at < ARRAY_LEN(limit_fields); at++)
        *limit_field(&receipt->limits, at) = (uint64_t)json_read_number(
            reader, json_object_get(json, "limits"), limit_fields[at].name);
}

bool receipt_from_json(json_t *json, Receipt *receipt, Error *error)
{
    JsonReader reader = {.arena = &receipt->arena};
    receipt->id = json_read_text(&reader, json, "id");
    receipt->at = json_read_text(&reader, json, "at");
    receipt->version = json_read_text(&reader, json, "version");
    receipt->origin = json_read_text(&reader, json, "origin");
    receipt->name = json_read_text(&reader, json, "name");
    receipt->project = json_read_optional(&reader, json, "project");
    receipt->project_file = json_read_optional(&reader, json, "project_file");
    receipt->pytest = json_is_true(json_object_get(json, "pytest"));
    receipt->sha256 = json_read_text(&reader, json, "sha256");
    receipt->source_masked = json_read_flag(&reader, json, "source_masked");
    receipt->intake = json_read_strings(&reader, json, "intake");
    receipt->observe = json_read_flag(&reader, json, "observe");
    receipt->change_only = json_is_true(json_object_get(json, "change_only"));
    read_inputs(&reader, json_object_get(json, "inputs"), receipt);
    read_policy(&reader, json_object_get(json, "policy"), receipt);

    json_expect(&reader, verdict_find(json_read_text(&reader, json, "verdict"), &receipt->verdict),
                "verdict");
    const json_t *findings = json_read_array(&reader, json, "findings"), *finding;
    size_t at;
    json_array_foreach (findings, at, finding)
        VEC_PUSH(reader.arena, &receipt->findings, read_finding(&reader, finding));
    receipt->findings_omitted = (size_t)json_read_number(&reader, json, "findings_omitted");
    const json_t *run = json_object_get(json, "run");
    if (!json_is_null(run))
        receipt->run = read_run(&reader, run, json_read_strings(&reader, json, "layers"));
    read_modules(&reader, json_object_get(json, "modules"), receipt);
    if (verdict_is_command(receipt->verdict))
        json_expect(&reader, command_json_read(json_object_get(json, "command"), receipt),
                    "command");
    return !reader.fault || error_set(error,
                                      "its \"%s\" is missing or unknown to this version; a newer "
                                      "CageCheck may read it",
                                      reader.fault);
}
