/* From a policy's text to its meaning. */
#include "engine/policy/policy.h"

#include "engine/base/file.h"
#include "engine/base/ini_file.h"
#include "engine/base/link.h"
#include "engine/base/text.h"
#include "engine/policy/expect.h"
#include "engine/policy/keys.h"
#include "engine/policy/secret_paths.h"
#include "engine/policy/secrets/secrets.h"

static const RuleSet held_by_project =
    RULE_BIT(RULE_NETWORK_CONNECT) | RULE_BIT(RULE_NETWORK_LISTEN) | RULE_BIT(RULE_SUBPROCESS) |
    RULE_BIT(RULE_DESTRUCTIVE_CALL) | RULE_BIT(RULE_OUTSIDE_READ) | RULE_BIT(RULE_OUTSIDE_WRITE) |
    RULE_BIT(RULE_SECRET_ENV_READ);

typedef struct {
    Policy policy;
    Arena scratch;
    Map settings; /* "section key" to the IniEntry that last set it, with the value as it is kept */
    VEC(int) readable_lines;
    Strings named_secrets; /* the globs of [secrets], each as its line gives it */
    RuleSet ruled;
} Parse;

/* Two values for one key are ambiguous. A later [rules] section is the exception: it is how a
 * receipt's line, added at the end of the file, amends an earlier one. */
static bool set_once(Parse *parse, const IniEntry *entry, const char *kept, Error *error)
{
    const char *name = arena_printf(&parse->scratch, "%s %s", entry->section, entry->key);
    void **slot = map_put(&parse->scratch, &parse->settings, bytes_of(name));
    const IniEntry *earlier = *slot;
    if (earlier && !text_equal(earlier->value, kept) &&
        !(text_equal(entry->section, "rules") && earlier->section_line != entry->section_line))
        return error_set(error, "line %d already sets %s to %s; keep one of the two", earlier->line,
                         entry->key, earlier->value);
    *slot =
        ARENA_COPY(&parse->scratch, &(IniEntry){entry->line, entry->section_line, .value = kept});
    return true;
}

static bool check_single(const IniEntry *entry, Error *error)
{
    return entry->quoted || !strchr(entry->value, ',') ||
           error_set(error,
                     "%s takes one value a line; repeat the key for each, or quote a value that "
                     "holds a comma",
                     entry->key);
}

static bool set_rule(Parse *parse, RuleId rule, const IniEntry *entry, Error *error)
{
    if (rule_get(rule)->action == ACTION_NOTE)
        return error_set(error, "%s is a note and never changes a verdict; remove the line",
                         entry->key);
    Action action = strcasecmp(entry->value, "hold") == 0 ? ACTION_HOLD : ACTION_BLOCK;
    if (strcasecmp(entry->value, action_name(action)) != 0)
        return error_set(error, "%s cannot be \"%s\"; write block or hold%s", entry->key,
                         entry->value,
                         expect_allowed(rule) ? ", or name a target under [expect]" : "");
    if (rule == RULE_POLICY_TAMPER && action != ACTION_BLOCK)
        return error_set(error, "no policy can lower policy_tamper; remove the line");
    parse->policy.actions[rule] = action;
    parse->ruled |= RULE_BIT(rule);
    return set_once(parse, entry, action_name(action), error);
}

static bool add_expected(Policy *policy, RuleId rule, const IniEntry *entry, Error *error)
{
    if (!expect_allowed(rule))
        return error_set(error, "%s takes no target under [expect]; remove the line", entry->key);
    const char *kept = check_single(entry, error)
                           ? expect_parse(policy, &policy->arena, rule, entry->value, error)
                           : NULL;
    if (kept)
        VEC_PUSH(&policy->arena, &policy->expected[rule], kept);
    return kept != NULL;
}

/* What may be a list is protected as one too, since a path that matches nothing is a leak. */
static void add_readings(Parse *parse, const PolicyKey *key, const IniEntry *entry)
{
    Policy *policy = &parse->policy;
    AUTO_ERROR Error no_path = {0};
    VEC_PUSH(&parse->scratch, &parse->named_secrets,
             secret_paths_glob(policy, &parse->scratch, entry->value));
    Strings readings =
        entry->quoted ? (Strings){0} : secret_paths_readings(policy, &parse->scratch, entry->value);
    VEC_EACH (reading, &readings)
        (void)key_set(key, policy, *reading, &no_path);
}

static bool set_key(Parse *parse, const PolicyKey *key, const IniEntry *entry, Error *error)
{
    Policy *policy = &parse->policy;
    if ((key->type == KEY_LIST && !check_single(entry, error)) ||
        !key_set(key, policy, entry->value, error))
        return false;
    if (key->read == secret_paths_parse)
        add_readings(parse, key, entry);
    if (parse->readable_lines.len < policy->readable.len)
        VEC_PUSH(&parse->scratch, &parse->readable_lines, entry->line);
    return key->type == KEY_LIST ||
           set_once(parse, entry, key_values(key, policy, &parse->scratch).items[0], error);
}

static bool check_section(const char *name, Error *error)
{
    AUTO_BUF Buf known = {0};
    for (const PolicySection *section = policy_sections + 1; section->name; section++) {
        if (text_equal(section->name, name))
            return true;
        buf_printf(&known, "%s[%s]", known.size ? ", " : "", section->name);
    }
    return error_set(error, "unknown section [%s]; the sections are %s", name, known.data);
}

static bool refuse_key(const IniEntry *entry, Error *error)
{
    AUTO_BUF Buf known = {0};
    for (const PolicyKey *key = policy_keys; key->name; key++) {
        if (text_equal(key->name, entry->key) && !key->section[0])
            return error_set(error, "%s belongs at the top, before any section", key->name);
        if (text_equal(key->name, entry->key))
            return error_set(error, "%s belongs under [%s]", key->name, key->section);
        if (text_equal(key->section, entry->section))
            buf_printf(&known, "%s%s", known.size ? ", " : "", key->name);
    }
    RuleId rule;
    if (rule_find(entry->key, &rule))
        return error_set(error, "%s belongs under [rules] or [expect]", entry->key);
    if (!known.size)
        return error_set(error, "unknown rule \"%s\"; `cagecheck rules` lists them", entry->key);
    return error_set(error, "unknown key \"%s\"; here a key is one of: %s", entry->key, known.data);
}

static bool take_entry(void *context, const IniEntry *entry, Error *error)
{
    Parse *parse = context;
    if (!entry->key)
        return check_section(entry->section, error);
    RuleId rule;
    if (text_equal(entry->section, "rules") && rule_find(entry->key, &rule))
        return set_rule(parse, rule, entry, error);
    if (text_equal(entry->section, "expect") && rule_find(entry->key, &rule))
        return add_expected(&parse->policy, rule, entry, error);
    const PolicyKey *key = key_find(entry->section, entry->key);
    return key ? set_key(parse, key, entry, error) : refuse_key(entry, error);
}

/* Runs last, because [secrets] may follow [cage]. */
static bool check_readable(Parse *parse, int *line, Error *error)
{
    const Policy *policy = &parse->policy;
    for (size_t i = 0; i < parse->readable_lines.len; i++) {
        const char *path = policy->readable.items[i];
        const char *real = file_real_path(&parse->scratch, path);
        *line = parse->readable_lines.items[i];
        if (secrets_is_path(path, &parse->named_secrets) ||
            (real && secrets_is_path(real, &parse->named_secrets)))
            return error_set(
                error, "%s holds credentials, and read never opens those; remove the line", path);
    }
    return true;
}

static void apply_profile(Policy *policy, RuleSet ruled, bool names_profile)
{
    RuleSet held = policy->profile == PROFILE_PROJECT ? held_by_project : 0;
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        if (!(ruled & RULE_BIT(rule)))
            policy->actions[rule] = held & RULE_BIT(rule) ? ACTION_HOLD : rule_get(rule)->action;
        else if (policy->actions[rule] >= rule_get(rule)->action)
            policy->insisted |= RULE_BIT(rule);
    }
    if (names_profile && policy->profile == PROFILE_STRICT)
        policy->insisted = ~(RuleSet)0;
    policy->whole_environment = ruled & RULE_BIT(RULE_SECRET_ENV_READ)
                                    ? policy->actions[RULE_SECRET_ENV_READ]
                                    : ACTION_BLOCK;
    policy->name = policy->profile == PROFILE_PROJECT ? "project" : "strict";
}

bool policy_parse(const char *text, const char *path, Policy *policy, Error *error)
{
    Parse parse = {0};
    Policy *draft = &parse.policy;
    draft->places = places_find(&draft->arena);
    draft->real_home = link_resolve(&draft->arena, draft->places.home);
    draft->path = arena_strdup(&draft->arena, path);
    draft->text = arena_strdup(&draft->arena, text);
    bool good = true;
    for (const PolicyKey *key = policy_keys; good && key->name; key++)
        good = key->type == KEY_LIST || key_set(key, draft, key->usual, error);

    int line = 0;
    good = good && ini_file_read(text, INI_HASH_COMMENTS, take_entry, &parse, &line, error) &&
           check_readable(&parse, &line, error);
    bool names_profile = map_get(&parse.settings, bytes_of(" profile"));
    arena_free(&parse.scratch);
    if (!good) {
        policy_free(draft);
        return error_set(error, "%s, line %d: %s", path ? path : "the policy", line,
                         error->message);
    }
    apply_profile(draft, parse.ruled, names_profile);
    secret_paths_resolve(draft);
    *policy = *draft;
    return true;
}
