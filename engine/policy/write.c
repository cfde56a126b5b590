/* A policy as INI text. */
#include "engine/policy/policy.h"

#include "engine/base/ini_file.h"
#include "engine/base/text.h"
#include "engine/policy/expect.h"
#include "engine/policy/keys.h"
#include "engine/policy/secret_paths.h"

static const char *const expected_examples[RULE_COUNT] = {
    [RULE_SUBPROCESS] = "git",
    [RULE_NETWORK_CONNECT] = "api.example.com",
    [RULE_SECRET_ENV_READ] = "OPENAI_API_KEY",
    [RULE_OUTSIDE_WRITE] = "~/reports",
};

static void write_rules(const Policy *policy, Buf *out)
{
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        const char *id = rule_get(rule)->id;
        Action action = policy ? policy->actions[rule] : rule_get(rule)->action;
        if (policy && rule == RULE_SECRET_ENV_READ && action != policy->whole_environment)
            buf_printf(out, "# %s holds a named variable and blocks the whole environment\n", id);
        else if (action != ACTION_NOTE)
            buf_printf(out, "%s%s = %s\n", policy ? "" : "; ", id, action_name(action));
    }
}

/* No quotes can enclose a value that has both kinds. A path's first and last signs then stand
 * between slashes, where they mean nothing. */
static void write_unquoted(Buf *out, const char *value, bool is_path)
{
    buf_add_text(out, is_path && value[0] != '/' ? "./" : "");
    text_add_visible(out, bytes_of(value), false);
    buf_add_text(out, is_path ? "/" : "");
}

static void write_expected(const Policy *policy, Buf *out)
{
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        if (!policy && expected_examples[rule])
            buf_printf(out, "; %s = %s\n", rule_get(rule)->id, expected_examples[rule]);
        for (size_t i = 0; policy && i < policy->expected[rule].len; i++) {
            const char *kept = policy->expected[rule].items[i];
            buf_printf(out, "%s = ", rule_get(rule)->id);
            if (!expect_spell(out, rule, kept))
                write_unquoted(out, kept, expect_is_path(rule, kept));
            buf_add_char(out, '\n');
        }
    }
}

static void write_key(const Policy *policy, const PolicyKey *key, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    if (key->help)
        buf_printf(out, "# %s\n", key->help);
    if (!policy) {
        buf_printf(out, "; %s = %s\n", key->name, key->usual);
        return;
    }
    Strings values = key_values(key, policy, &arena);
    VEC_EACH (value, &values) {
        buf_printf(out, "%s = ", key->name);
        bool one = key->read == secret_paths_parse &&
                   (strpbrk(*value, SECRET_PATHS_SEPARATORS) || strchr("`<(", **value));
        if (one)
            buf_printf(out, "\"%s\"", *value);
        else if (!ini_file_spell(out, *value))
            write_unquoted(out, *value, **value == '/');
        buf_add_char(out, '\n');
    }
}

/* With no policy, it writes the template. */
void policy_write(const Policy *policy, Buf *out)
{
    for (const PolicySection *section = policy_sections; section->name; section++) {
        if (section->name[0])
            buf_printf(out, "\n[%s]\n", section->name);
        if (section->help)
            buf_printf(out, "# %s\n", section->help);
        if (text_equal(section->name, "rules"))
            write_rules(policy, out);
        if (text_equal(section->name, "expect"))
            write_expected(policy, out);
        for (const PolicyKey *key = policy_keys; key->name; key++)
            if (text_equal(key->section, section->name))
                write_key(policy, key, out);
    }
}

void policy_write_template(Buf *out)
{
    buf_add_text(out, "# CageCheck's policy: see cagecheck-policy(5). As it stands, it is the "
                      "built-in one.\n# Remove the ; before a setting to change it.\n\n");
    policy_write(NULL, out);
}
