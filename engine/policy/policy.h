/* The policy: what each rule does, the limits, and what the cage may read. Text that is not wholly
 * understood is an error, never a weaker policy. A Policy owns all that it points to. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"
#include "engine/policy/places.h"
#include "engine/policy/rules.h"

typedef enum { PROFILE_STRICT, PROFILE_PROJECT } Profile;
typedef enum { NAMESPACES_AUTO, NAMESPACES_OFF, NAMESPACES_REQUIRE } NamespaceUse;

/* The keys of [limits], with their usual values; and those of [rehearsal]. */
typedef struct {
    uint64_t time_ms;   /* time = 5s */
    uint64_t memory;    /* memory = 256MB, resident, all processes together */
    uint64_t file_size; /* file_size = 1MB */
    uint64_t disk;      /* disk = 64MB */
    uint64_t files;     /* files = 10000 */
    uint64_t output;    /* output = 64KiB */
    uint64_t processes; /* processes = 16 */
    uint64_t threads;   /* threads = 128 */
} Limits;

typedef struct {
    Arena arena;
    Places places;
    const char *real_home; /* with links resolved */
    const char *name;      /* the NAME of NAME.ini, or the profile's name for the default policy */
    const char *path;      /* absolute; NULL for the built-in policy */
    const char *text;      /* what was parsed; "" for the built-in policy */

    Profile profile;
    Action actions[RULE_COUNT];
    RuleSet insisted; /* by a line that says `profile = strict`, or keeps a rule as strict */
    const struct Workplace *workplace; /* set in a copy, by workplace.h; else NULL */
    Action whole_environment;          /* secret_env_read where no one variable is named */
    Strings expected[RULE_COUNT];
    Limits limits;
    Limits rehearsal;
    Strings readable; /* [cage] read, absolute and normal */
    NamespaceUse namespaces;
    int landlock_abi;       /* [cage] landlock_abi: the newest to use; 0 for the kernel's own */
    Strings secret_entries; /* [secrets] path, as written */
    Strings secret_globs;   /* what policy_secret_globs gives for them */
    Strings secret_paths; /* those, and where the built-in places really are: for secrets_is_path */
    unsigned approve_held; /* 1 for [review] approve_held = review */

    /* [egress], with hosts as host_spell writes them. engine/egress/hosts.h says what they mean. */
    Strings egress_allow;   /* HOST[:PORT], *.DOMAIN[:PORT], *[:PORT] or @LIST */
    Strings egress_deny;    /* HOST */
    Strings egress_tokens;  /* VARIABLE HOST[:PORT]... */
    Strings github_apis;    /* HOST[:PORT][/PREFIX] */
    Strings egress_trust;   /* absolute and normal */
    Strings not_secret;     /* the same */
    unsigned agent_rewrite; /* 1 for [agent] rewrite = allow */
    Strings agent_env;      /* [agent] env: names, none of them a secret's */
    Strings agent_setup;    /* [agent] setup: shell commands */
    Strings agent_services; /* [agent] service: HOST:PORT */
} Policy;

/* `choice` is the value of --policy, a name or a file; NULL is the default policy, which is the
 * built-in one if its file does not exist. On failure there is nothing to free. */
bool policy_load(const char *choice, Policy *policy, Error *error);

/* The same from text, such as a receipt's stored policy. "" is the built-in policy. `path` may be
 * NULL; errors name it. */
bool policy_parse(const char *text, const char *path, Policy *policy, Error *error);

void policy_free(Policy *policy);

/* What a finding does. `target` is as rules.h describes, or NULL. */
Action policy_action(const Policy *policy, RuleId rule, const char *target);

/* The narrowest addition that would turn this block into a hold, as "[section]\nkey = value"; NULL
 * if no policy can, and for a reach for a secret, which a receipt must not talk anyone into. */
const char *policy_line_to_hold(const Policy *policy, Arena *arena, RuleId rule,
                                const char *target);

/* Whether a finding is a reach for a secret, or a command that names one. `globs` as for
 * secrets_is_path. */
bool policy_reaches_secret(RuleId rule, const char *target, const Strings *globs);

/* The target for a program that is started with these words and no shell. A word is quoted where
 * a shell would find an operator in it, unless it is a shell's own script. */
const char *policy_command_line(Arena *arena, const Strings *words);

/* How much of such a target comes before the first operator that a shell would obey. */
size_t policy_plain_command(const char *line);

/* The globs that one of `secret_entries` stands for: in each way that it may be meant, and by each
 * name that links give to what it matches. */
Strings policy_secret_globs(const Policy *policy, Arena *arena, const char *entry);

/* One key of [limits], read and spelled as in the file. Setting it changes `limits` and not `text`.
 */
bool policy_set_limit(Policy *policy, const char *name, const char *value, Error *error);
const char *policy_spell_limit(const Policy *policy, Arena *arena, const char *name);

/* Where the policy of this choice is kept, whether or not it exists. */
const char *policy_locate(Arena *arena, const char *choice);

/* Appends every setting, with a comment on each section, as INI that means the same policy. */
void policy_write(const Policy *policy, Buf *out);

/* Appends a file to start from: the built-in policy, with every setting commented out. */
void policy_write_template(Buf *out);
