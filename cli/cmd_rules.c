#include "app/agent/inside.h"
#include "cli/command.h"
#include "cli/output.h"

enum { ACTION_COLUMN = 19, MESSAGE_COLUMN = 26 };

static void print_rule(const Args *args, const Rule *rule, const char *action)
{
    const char *instead = rule_alternative(args->arena, rule, remedy_flags);
    if (args_has(args, "json")) {
        output_json(json_pack("{ss, ss, ss, ss, ss}", "rule", rule->id, "action", action, "message",
                              rule->message, "explanation", rule->explanation, "alternative",
                              instead));
    } else if (args_has(args, "markdown")) {
        output_end_line();
        output_prose("## `%s`", rule->id);
        output_end_line();
        output_prose("**%s**: %s", action, rule->message);
        output_end_line();
        output_prose("%s", rule->explanation);
        output_end_line();
        output_prose("Instead: %s", instead);
    } else if (args->operands.len) {
        output_field(action, "%s: %s", rule->id, rule->message);
        output_field("  why", "%s", rule->explanation);
        output_field("  instead", "%s", instead);
    } else {
        output_cell(STYLE_STRONG, rule->id, ACTION_COLUMN);
        output_cell(STYLE_PLAIN, action, MESSAGE_COLUMN);
        output_prose("%s", rule->message);
    }
}

static Status run(const Args *args, Error *error)
{
    RuleSet chosen = 0;
    VEC_EACH (name, &args->operands) {
        RuleId rule;
        if (!rule_find(*name, &rule))
            return status_fail(error, "there is no rule '%s'; `cagecheck rules` lists them", *name);
        chosen |= RULE_BIT(rule);
    }
    CLEANUP(policy_free) Policy policy = {0};
    if (!inside_policy_load(args_value(args, "policy"), &policy, error))
        return STATUS_FAILED;

    if (args_has(args, "markdown") && !args_has(args, "json")) {
        output_prose("# Rules");
        output_end_line();
        output_prose("`cagecheck rules --markdown` makes this page from the rule table. The "
                     "actions are those of the `%s` policy. One `block` makes the verdict BLOCKED; "
                     "otherwise one `hold` makes it HELD. A `note` never changes it.",
                     policy.name);
    }
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        if (!chosen || (chosen & RULE_BIT(rule)))
            print_rule(args, rule_get(rule), action_name(policy.actions[rule]));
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
