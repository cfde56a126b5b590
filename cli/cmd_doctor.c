#include "app/doctor.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/receipt/json.h"
#include "engine/receipt/wording.h"

#include <inttypes.h>

enum { ATTEMPT_COLUMN = 19, WALL_COLUMN = 46, RULE_COLUMN = 59 };

static json_t *json_texts(const Strings *texts)
{
    json_t *list = json_array();
    VEC_EACH (text, texts)
        json_array_append_new(list, json_from_text(*text));
    return list;
}

static void print_json(const Diagnosis *found, const Policy *policy)
{
    json_t *probes = json_array(), *gaps = json_array(), *hooks = json_array();
    VEC_EACH (hook, &found->hooks)
        json_array_append_new(hooks,
                              json_pack("{ss, so, sb, sb, sb, so}", "agent", hook->agent->name,
                                        "file", json_from_text(hook->file), "installed",
                                        hook->installed, "trusted", hook->trusted, "answering",
                                        hook->answering, "faults", json_texts(&hook->faults)));
    VEC_EACH (probe, &found->probes)
        json_array_append_new(probes, json_pack("{ss, ss, ss, sb}", "wall", probe->wall, "attempt",
                                                probe->attempt, "rule", rule_get(probe->rule)->id,
                                                "held", probe->held));
    VEC_EACH (gap, &found->gaps)
        json_array_append_new(gaps,
                              json_pack("{ss, ss}", "what", gap->what, "remedy", gap->remedy));
    // clang-format off
    output_json(json_pack("{sb, so, so, si, si, so, so, so, so, so, so, so, so, so, so, so, so, s{sb, so, sI, sI}}",
        "sound", found->sound,
        "fault", json_from_text(found->fault),
        "kernel", json_from_text(found->kernel),
        "kernel_landlock_abi", found->kernel_abi,
        "landlock_abi", found->abi,
        "layers", json_texts(&found->layers),
        "python", json_from_text(found->python.path),
        "python_version", json_from_text(found->python.version),
        "policy", json_from_text(policy->path),
        "database", json_from_text(policy->places.database),
        "readable", json_texts(&found->readable),
        "writable", json_texts(&found->writable),
        "denied", json_texts(&found->denied),
        "limits", receipt_limits_to_json(policy->limits),
        "probes", probes,
        "not_enforced", gaps,
        "hooks", hooks,
        "rehearsals",
            "work", !found->rehearsal_fault,
            "fault", json_from_text(found->rehearsal_fault),
            "staged", (json_int_t)found->staged.count,
            "staged_bytes", (json_int_t)found->staged.bytes));
    // clang-format on
}

static void print_list(Arena *arena, const char *name, const Strings *items)
{
    output_field(name, "%s", items->len ? text_join_all(arena, items, ", ") : "none");
}

static void print_boundary(Arena *arena, const Diagnosis *found, const Limits *limits)
{
    print_list(arena, "Writes", &found->writable);
    print_list(arena, "Reads", &found->readable);
    VEC_EACH (denied, &found->denied)
        output_field(denied == found->denied.items ? "Denied" : "", "%s", *denied);
    output_field("Limits",
                 "%g s; %s of memory; %s a file, %s and %" PRIu64
                 " files in all; %s of output; %" PRIu64 " processes, %" PRIu64 " threads",
                 (double)limits->time_ms / 1000, text_size(arena, limits->memory),
                 text_size(arena, limits->file_size), text_size(arena, limits->disk), limits->files,
                 text_size(arena, limits->output), limits->processes, limits->threads);
}

static void print_probes(const Diagnosis *found)
{
    VEC_EACH (probe, &found->probes) {
        output_cell(STYLE_STRONG, probe == found->probes.items ? "Probes" : "", FIELD_COLUMN);
        output_cell(probe->held ? STYLE_GOOD : STYLE_BAD, probe->held ? "stopped" : "FAILED",
                    ATTEMPT_COLUMN);
        output_cell(STYLE_PLAIN, probe->attempt, WALL_COLUMN);
        output_cell(STYLE_FAINT, probe->wall, RULE_COLUMN);
        output_whole(STYLE_FAINT, "%s", rule_get(probe->rule)->id);
    }
    if (found->probes.len)
        output_end_line();
    VEC_EACH (gap, &found->gaps) {
        output_cell(STYLE_STRONG, gap == found->gaps.items ? "Gaps" : "", FIELD_COLUMN);
        output_text(STYLE_PLAIN, "- ");
        output_prose("%s %s", gap->what, gap->remedy);
    }
    if (found->gaps.len)
        output_end_line();
}

static void print_hooks(const Diagnosis *found)
{
    VEC_EACH (hook, &found->hooks) {
        output_cell(STYLE_STRONG, hook == found->hooks.items ? "Hooks" : "", FIELD_COLUMN);
        output_cell(STYLE_PLAIN, hook->agent->name, ATTEMPT_COLUMN);
        if (hook->installed)
            output_text(hook->faults.len ? STYLE_BAD : STYLE_GOOD,
                        "installed, %strusted, %sanswering", hook->trusted ? "" : "not ",
                        hook->answering ? "" : "not ");
        else
            output_text(STYLE_FAINT, "not installed (cagecheck hook install %s)",
                        hook->agent->name);
        output_end_line();
        VEC_EACH (fault, &hook->faults) {
            output_cell(STYLE_PLAIN, "", ATTEMPT_COLUMN);
            output_prose("%s", *fault);
        }
    }
    output_end_line();
}

static void print_text(Arena *arena, const Diagnosis *found, const Policy *policy)
{
    const char *landlock =
        arena_printf(arena, "; Landlock ABI %d, used up to %d", found->kernel_abi, found->abi);
    output_field("Kernel", "%s%s", found->kernel, found->abi ? landlock : "");
    print_list(arena, "Layers", &found->layers);
    if (found->python.path)
        output_field("Python", "%s (%s)", found->python.version, found->python.path);
    else
        output_field("Python", "none");
    output_field("Policy", "%s (%s)", policy->name, policy->path ? policy->path : "built in");
    output_field("Database", "%s", policy->places.database);
    output_field("Try", "%s%s",
                 found->rehearsal_fault ? "does not work here: " : "works: a trial was rehearsed",
                 text_or_empty(found->rehearsal_fault));
    output_field("Staged", "%s for %s, each kept for %d days",
                 wording_rough_size(arena, found->staged.bytes),
                 text_counted(arena, found->staged.count, "rehearsal", "rehearsals"), STAGE_DAYS);
    output_end_line();
    print_hooks(found);
    print_boundary(arena, found, &policy->limits);
    output_end_line();
    print_probes(found);
    output_cell(found->sound ? STYLE_GOOD : STYLE_BAD, found->sound ? "SOUND" : "UNSOUND",
                FIELD_COLUMN);
    if (found->fault)
        output_prose("No snippet can run here: %s", found->fault);
    else if (found->sound)
        output_prose("All %zu probes were stopped and reported.", found->probes.len);
    else
        output_prose(
            "A probe got through or went unreported. Do not trust a verdict from this machine.");
}

static Status run(const Args *args, Error *error)
{
    (void)error;
    Diagnosis found = doctor_examine(args->arena, args->policy, args_value(args, "python"));
    if (args_has(args, "json"))
        print_json(&found, args->policy);
    else
        print_text(args->arena, &found, args->policy);
    return found.sound ? STATUS_YES : STATUS_NO;
}

const Command cmd_doctor = {
    .name = "doctor",
    .summary = "Show the boundary, probe each wall, and say what is not enforced",
    .details = "The probes run in the real cage and aim only at decoys. Exits 0 if every one was "
               "stopped, and 1 if one was not or no snippet can run here. It also says whether "
               "each agent's hook is installed, trusted and answering.",
    .options = OPTIONS(OPTION_JSON, OPTION_POLICY, OPTION_PYTHON),
    .needs = NEEDS_POLICY,
    .run = run,
};
