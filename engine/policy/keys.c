#include "engine/policy/keys.h"

#include "engine/base/text.h"
#include "engine/policy/secret_paths.h"

#include <ctype.h>
#include <inttypes.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define HOUR UINT64_C(3600000)
#define FIELD(name) offsetof(Policy, name)

const PolicySection policy_sections[] = {
    {"", NULL},
    {"rules", "block or hold. Lowering a rule changes the verdict and never opens a wall."},
    {"expect", "Named targets to hold instead of block. Repeat a key for each."},
    {"limits", "The cage ends a run that passes one of these."},
    {"rehearsal", "The same for `cagecheck try`. Of more output, the start and the end are kept."},
    {"cage", NULL},
    {"secrets", NULL},
    {"review", NULL},
    {"egress", "What `cagecheck agent start` may reach: nothing else. Every key repeats."},
    {"agent", NULL},
    {NULL},
};

const PolicyKey policy_keys[] = {
    {"", "profile", KEY_CHOICE, FIELD(profile),
     "strict, or project: hold network, programs, deletes, outside files and named variables",
     "strict", .words = {"strict", "project"}, .listed = "strict or project"},
    {"limits", "time", KEY_DURATION, FIELD(limits.time_ms), NULL, "5s", 100, HOUR},
    {"limits", "memory", KEY_SIZE, FIELD(limits.memory), NULL, "256MB", 16 * MIB, 1024 * GIB},
    {"limits", "file_size", KEY_SIZE, FIELD(limits.file_size), NULL, "1MB", KIB, 1024 * GIB},
    {"limits", "disk", KEY_SIZE, FIELD(limits.disk), NULL, "64MB", KIB, 1024 * GIB},
    {"limits", "files", KEY_COUNT, FIELD(limits.files), NULL, "10000", 1, 1000000},
    {"limits", "output", KEY_SIZE, FIELD(limits.output), NULL, "64KiB", 16, 64 * MIB},
    {"limits", "processes", KEY_COUNT, FIELD(limits.processes), NULL, "16", 1, 1024},
    {"limits", "threads", KEY_COUNT, FIELD(limits.threads), NULL, "128", 1, 4096},
    {"rehearsal", "time", KEY_DURATION, FIELD(rehearsal.time_ms), NULL, "10min", 100, 24 * HOUR},
    {"rehearsal", "memory", KEY_SIZE, FIELD(rehearsal.memory), NULL, "4GB", 16 * MIB, 1024 * GIB},
    {"rehearsal", "file_size", KEY_SIZE, FIELD(rehearsal.file_size), NULL, "16GB", KIB, 1024 * GIB},
    {"rehearsal", "disk", KEY_SIZE, FIELD(rehearsal.disk), NULL, "16GB", KIB, 1024 * GIB},
    {"rehearsal", "files", KEY_COUNT, FIELD(rehearsal.files), NULL, "1000000", 1, 20000000},
    {"rehearsal", "output", KEY_SIZE, FIELD(rehearsal.output), NULL, "1MB", KIB, 64 * MIB},
    {"rehearsal", "processes", KEY_COUNT, FIELD(rehearsal.processes), NULL, "256", 1, 4096},
    {"rehearsal", "threads", KEY_COUNT, FIELD(rehearsal.threads), NULL, "2048", 1, 16384},
    {"cage", "read", KEY_LIST, FIELD(readable),
     "A file or folder that a snippet may read. Repeat it for each.", "~/datasets",
     .read = list_value_readable},
    {"cage", "namespaces", KEY_CHOICE, FIELD(namespaces), "auto, off or require", "auto",
     .words = {"auto", "off", "require"}, .listed = "auto, off or require"},
    {"cage", "landlock_abi", KEY_ABI, FIELD(landlock_abi),
     "auto, or the newest Landlock ABI to use", "auto", 1, 99},
    {"secrets", "path", KEY_LIST, FIELD(secret_entries),
     "More files that hold credentials, as a glob. Repeat it for each.", "**/vault/*.json",
     .read = secret_paths_parse},
    {"review", "approve_held", KEY_CHOICE, FIELD(approve_held),
     "review, or never: only PASSED can be approved", "review", .words = {"never", "review"},
     .listed = "review or never"},
    {"egress", "allow", KEY_LIST, FIELD(egress_allow),
     "HOST[:PORT], *.DOMAIN[:PORT], *, or a list such as @models, @github or @pip", "@anthropic",
     .read = list_value_allowed},
    {"egress", "deny", KEY_LIST, FIELD(egress_deny),
     "A host to refuse, with its subdomains, whatever is allowed", "example.net",
     .read = list_value_denied},
    {"egress", "token", KEY_LIST, FIELD(egress_tokens),
     "A variable, and the hosts that get its value. The agent holds a placeholder.",
     "ACME_TOKEN api.example.com", .read = list_value_token},
    {"egress", "github_api", KEY_LIST, FIELD(github_apis),
     "Another place where GitHub's API is served, to be judged as GitHub's own is",
     "git.example.com/api/v3", .read = list_value_api},
    {"egress", "trust", KEY_LIST, FIELD(egress_trust),
     "A PEM file of more authorities to verify servers by", "~/company-ca.pem",
     .read = list_value_file},
    {"egress", "not_secret", KEY_LIST, FIELD(not_secret),
     "A file or folder of test keys, which an agent may send and push", "~/shop/tests/keys",
     .read = list_value_file},
    {"agent", "rewrite", KEY_CHOICE, FIELD(agent_rewrite),
     "never, or allow: an agent may replace commits that it has pushed", "never",
     .words = {"never", "allow"}, .listed = "never or allow"},
    {"agent", "env", KEY_LIST, FIELD(agent_env),
     "A variable to pass to an agent, if it is no secret. Repeat it for each.", "NODE_OPTIONS",
     .read = list_value_variable},
    {"agent", "setup", KEY_LIST, FIELD(agent_setup),
     "A shell command to run in the cage before the agent, at each start", "make deps",
     .read = list_value_command},
    {"agent", "service", KEY_LIST, FIELD(agent_services),
     "[HOST:]PORT of a server, such as a database, that an agent may reach by plain TCP",
     "localhost:5432", .read = list_value_service},
    {NULL},
};

typedef struct {
    const char *names; /* between spaces; the first is how it is written */
    uint64_t scale;
} Measure;

/* Largest first. */
static const Measure durations[] = {{" h hr hour hours ", HOUR},
                                    {" min m mins minute minutes ", 60000},
                                    {" s sec secs second seconds ", 1000},
                                    {" ms msec milliseconds ", 1},
                                    {NULL}};
static const Measure sizes[] = {
    {" GB GiB G ", GIB}, {" MB MiB M ", MIB}, {" KiB KB K ", KIB}, {" B byte bytes ", 1}, {NULL}};
static const Measure counts[] = {{"  ", 1}, {NULL}};

static const Measure *units_of(const PolicyKey *key)
{
    return key->type == KEY_DURATION ? durations : key->type == KEY_SIZE ? sizes : counts;
}

static const char *spell_amount(Arena *arena, const PolicyKey *key, uint64_t amount)
{
    const Measure *unit = units_of(key);
    while (amount % unit->scale)
        unit++;
    const char *name = unit->names + 1;
    return arena_printf(arena, "%" PRIu64 "%.*s", amount / unit->scale, (int)strcspn(name, " "),
                        name);
}

/* Not strtod, which follows the locale and takes "inf" and hexadecimal. */
static const char *read_decimal(const char *text, double *number)
{
    double digits = 0, divisor = 1;
    for (; isdigit((unsigned char)*text); text++)
        digits = digits * 10 + (*text - '0');
    for (text += *text == '.'; isdigit((unsigned char)*text); text++) {
        digits = digits * 10 + (*text - '0');
        divisor *= 10;
    }
    *number = digits / divisor;
    return text;
}

static bool read_amount(const PolicyKey *key, const char *value, uint64_t *amount, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    double number;
    const char *rest = read_decimal(value, &number);
    const char *name = arena_printf(&arena, " %s ", rest + strspn(rest, " \t"));
    const Measure *unit = units_of(key);
    bool fractional_count = unit == counts && strchr(value, '.');
    while (unit->names && !strcasestr(unit->names, name))
        unit++;
    if (rest == value || !unit->names || fractional_count)
        return error_set(error, "%s cannot be \"%s\"; write %s, such as %s", key->name, value,
                         units_of(key) == counts ? "a whole number" : "a number and its unit",
                         key->type == KEY_ABI ? "4, or auto" : key->usual);
    number *= (double)unit->scale;
    if (!(number >= (double)key->least && number <= (double)key->most))
        return error_set(error, "%s = %s is out of range; choose from %s to %s", key->name, value,
                         spell_amount(&arena, key, key->least),
                         spell_amount(&arena, key, key->most));
    *amount = (uint64_t)number;
    *amount += number - (double)*amount >= 0.5;
    return true;
}

static bool read_choice(const PolicyKey *key, const char *value, unsigned *choice, Error *error)
{
    for (*choice = 0; key->words[*choice]; ++*choice)
        if (strcasecmp(key->words[*choice], value) == 0)
            return true;
    return error_set(error, "%s cannot be \"%s\"; write %s", key->name, value, key->listed);
}

bool key_set(const PolicyKey *key, Policy *policy, const char *value, Error *error)
{
    void *field = (char *)policy + key->offset;
    if (key->type == KEY_CHOICE)
        return read_choice(key, value, field, error);
    if (key->type == KEY_LIST) {
        const char *kept = key->read(policy, key->name, value, error);
        if (kept)
            strings_add_once(&policy->arena, field, kept);
        return kept != NULL;
    }
    if (key->type != KEY_ABI)
        return read_amount(key, value, field, error);
    uint64_t abi = 0;
    if (strcasecmp(value, "auto") != 0 && !read_amount(key, value, &abi, error))
        return false;
    policy->landlock_abi = (int)abi;
    return true;
}

static const char *spell_scalar(const PolicyKey *key, const Policy *policy, Arena *arena)
{
    const void *field = (const char *)policy + key->offset;
    if (key->type == KEY_CHOICE)
        return key->words[*(const unsigned *)field];
    if (key->type == KEY_ABI)
        return policy->landlock_abi ? arena_printf(arena, "%d", policy->landlock_abi) : "auto";
    return spell_amount(arena, key, *(const uint64_t *)field);
}

Strings key_values(const PolicyKey *key, const Policy *policy, Arena *arena)
{
    const void *field = (const char *)policy + key->offset;
    if (key->type == KEY_LIST)
        return *(const Strings *)field;
    Strings values = {0};
    VEC_PUSH(arena, &values, spell_scalar(key, policy, arena));
    return values;
}

const PolicyKey *key_find(const char *section, const char *name)
{
    for (const PolicyKey *key = policy_keys; key->name; key++)
        if (text_equal(key->section, section) && text_equal(key->name, name))
            return key;
    return NULL;
}

bool policy_set_limit(Policy *policy, const char *name, const char *value, Error *error)
{
    const PolicyKey *key = key_find("limits", name);
    return key ? key_set(key, policy, value, error) : error_set(error, "%s is no limit", name);
}

const char *policy_spell_limit(const Policy *policy, Arena *arena, const char *name)
{
    const PolicyKey *key = key_find("limits", name);
    return key ? spell_scalar(key, policy, arena) : NULL;
}
