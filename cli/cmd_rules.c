#include "app/agent/inside.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/receipt_text.h"

enum { ACTION_COLUMN = 19, MESSAGE_COLUMN = 26 };

static void print_row(const Rule *rule, Action action)
{
    output_text(STYLE_STRONG, "%s", rule->id);
    output_pad(ACTION_COLUMN);
    output_text(STYLE_PLAIN, "%s", action_name(action));
    output_pad(MESSAGE_COLUMN);
    output_prose("%s", rule->message);
}

static void print_whole(const Rule *rule, Action action)
{
    AUTO_ARENA Arena arena = {0};
    receipt_text_label(action_name(action));
    output_prose("%s: %s", rule->id, rule->message);
    receipt_text_field("  why", rule->explanation);
    receipt_text_field("  instead", rule_alternative(&arena, rule, remedy_flags));
}

static void print_json(const Rule *rule, Action action)
{
    AUTO_ARENA Arena arena = {0};
    output_json(json_pack("{ss, ss, ss, ss, ss}", "rule", rule->id, "action", action_name(action),
                          "message", rule->message, "explanation", rule->explanation, "alternative",
                          rule_alternative(&arena, rule, remedy_flags)));
}

static void print_markdown(const Rule *rule, Action action)
{
    AUTO_ARENA Arena arena = {0};
    output_end_line();
    output_prose("## `%s`", rule->id);
    output_end_line();
    output_prose("**%s**: %s", action_name(action), rule->message);
    output_end_line();
    output_prose("%s", rule->explanation);
    output_end_line();
    output_prose("Instead: %s", rule_alternative(&arena, rule, remedy_flags));
}

static void start_markdown(const Policy *policy)
{
    output_prose("# Rules");
    output_end_line();
    output_prose(
        "`cagecheck rules --markdown` makes this page from the rule table. The actions are "
        "those of the `%s` policy. One `block` makes the verdict BLOCKED; otherwise one "
        "`hold` makes it HELD. A `note` never changes it.",
        policy->name);
}

static Status run(const Args *args, Error *error)
{
    RuleSet chosen = 0;
    VEC_EACH (name, &args->operands) {
        RuleId rule;
        if (!rule_find(*name, &rule)) {
            error_set(error, "there is no rule '%s'; `cagecheck rules` lists them", *name);
            return STATUS_FAILED;
        }
        chosen |= RULE_BIT(rule);
    }
    CLEANUP(policy_free) Policy policy = {0};
    if (!inside_policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;

    void (*print)(const Rule *, Action) = chosen ? print_whole : print_row;
    if (args_has(args, "json")) {
        print = print_json;
    } else if (args_has(args, "markdown")) {
        print = print_markdown;
        start_markdown(&policy);
    }
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        if (!chosen || (chosen & RULE_BIT(rule)))
            print(rule_get(rule), policy.actions[rule]);
    return STATUS_YES;
}

const Command cmd_rules = {
    .name = "rules",
    .summary = "List the rules and what each does under the policy, or explain some",
    .operands = "[RULE]...",
    .kind = ARG_RULE,
    .options = OPTIONS(OPTION_JSON, {"markdown", NULL, "print the whole reference"}, OPTION_POLICY),
    .run = run,
};
