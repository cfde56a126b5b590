#include "engine/receipt/command_json.h"

#include "engine/base/json.h"

static json_t *from_boundary(const RunBoundary *boundary)
{
    return json_pack(
        "{sb, sb, sb, sb, so, so, so, so, sb, so, so}", "allow_all", boundary->allow_all,
        "hide_secrets", boundary->hide_secrets, "no_net", boundary->no_net, "private_tmp",
        boundary->private_tmp, "writable", json_from_strings(&boundary->writable), "skipped",
        json_from_strings(&boundary->skipped), "hidden", json_from_strings(&boundary->hidden),
        "scrubbed", json_from_strings(&boundary->scrubbed), "isolated", boundary->isolated,
        "sockets", json_from_strings(&boundary->sockets), "granted",
        json_from_strings(&boundary->granted));
}

static json_t *from_refusals(const CommandRun *command)
{
    json_t *array = json_array();
    VEC_EACH (each, &command->refusals)
        json_array_append_new(
            array, mem_require(json_pack("{ss, so, ss, sI, ss?, sb, sb, sb}", "rule",
                                         rule_get(each->rule)->id, "acts",
                                         json_from_strings(&each->acts), "target", each->target,
                                         "count", (json_int_t)each->count, "allow", each->allow,
                                         "allow_is_missing", each->allow_is_missing, "runs_later",
                                         each->runs_later, "needs_secret", each->needs_secret)));
    return array;
}

json_t *command_json_write(const Receipt *receipt)
{
    const CommandRun *command = receipt->command;
    if (!command)
        return json_null();
    return json_pack(
        "{so, ss, so, so, si, so, sb, si, sI, sI, so, sI, so, s{sb, ss}}", "argv",
        json_from_strings(&command->argv), "folder", command->folder, "boundary",
        from_boundary(&command->boundary), "layers", json_from_strings(&command->layers),
        "landlock_abi", command->landlock_abi, "self_test", json_from_strings(&command->self_test),
        "witnessed", command->witnessed, "exit", command->exit, "ms", (json_int_t)command->ms,
        "left_running", (json_int_t)command->left_running, "refusals", from_refusals(command),
        "refusals_omitted", (json_int_t)command->refusals_omitted, "runs_later",
        json_from_strings(&command->runs_later), "recommendation", "may_step_down",
        receipt->recommendation.may_step_down, "reason", receipt->recommendation.reason);
}

static RunBoundary to_boundary(JsonReader *reader, const json_t *json)
{
    bool closes = json_is_true(json_object_get(json, "isolated"));
    return (RunBoundary){
        .isolated = closes,
        .sockets = closes ? json_read_strings(reader, json, "sockets") : (Strings){0},
        .granted = closes ? json_read_strings(reader, json, "granted") : (Strings){0},
        .allow_all = json_read_flag(reader, json, "allow_all"),
        .hide_secrets = json_read_flag(reader, json, "hide_secrets"),
        .no_net = json_read_flag(reader, json, "no_net"),
        .private_tmp = json_read_flag(reader, json, "private_tmp"),
        .writable = json_read_strings(reader, json, "writable"),
        .skipped = json_read_strings(reader, json, "skipped"),
        .hidden = json_read_strings(reader, json, "hidden"),
        .scrubbed = json_read_strings(reader, json, "scrubbed"),
    };
}

static Refused to_refused(JsonReader *reader, const json_t *json)
{
    Refused refused = {
        .acts = json_read_strings(reader, json, "acts"),
        .target = json_read_text(reader, json, "target"),
        .allow = json_read_optional(reader, json, "allow"),
        .allow_is_missing = json_read_flag(reader, json, "allow_is_missing"),
        .runs_later = json_read_flag(reader, json, "runs_later"),
        .needs_secret = json_is_true(json_object_get(json, "needs_secret")),
        .count = (uint64_t)json_read_number(reader, json, "count"),
    };
    json_expect(reader, rule_find(json_read_text(reader, json, "rule"), &refused.rule), "rule");
    return refused;
}

bool command_json_read(json_t *json, Receipt *receipt)
{
    JsonReader reader = {&receipt->arena};
    CommandRun *command = receipt->command = ARENA_NEW(reader.arena, CommandRun);
    *command = (CommandRun){
        .argv = json_read_strings(&reader, json, "argv"),
        .folder = json_read_text(&reader, json, "folder"),
        .boundary = to_boundary(&reader, json_object_get(json, "boundary")),
        .layers = json_read_strings(&reader, json, "layers"),
        .landlock_abi = (int)json_read_number(&reader, json, "landlock_abi"),
        .self_test = json_read_strings(&reader, json, "self_test"),
        .witnessed = json_read_flag(&reader, json, "witnessed"),
        .exit = (int)json_read_number(&reader, json, "exit"),
        .ms = json_read_number(&reader, json, "ms"),
        .left_running = (uint64_t)json_read_number(&reader, json, "left_running"),
        .refusals_omitted = (uint64_t)json_read_number(&reader, json, "refusals_omitted"),
        .runs_later = json_read_strings(&reader, json, "runs_later"),
    };
    const json_t *refusals = json_read_array(&reader, json, "refusals"), *refused;
    size_t at;
    json_array_foreach (refusals, at, refused)
        VEC_PUSH(reader.arena, &command->refusals, to_refused(&reader, refused));
    const json_t *advice = json_object_get(json, "recommendation");
    receipt->recommendation = (Recommendation){json_read_flag(&reader, advice, "may_step_down"),
                                               json_read_text(&reader, advice, "reason")};
    return !reader.fault;
}
