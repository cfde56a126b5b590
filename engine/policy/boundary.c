#include "engine/policy/boundary.h"

#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"

const SystemPath boundary_system_paths[] = {
    {"/dev/null", true},
    {"/dev/zero", true},
    {"/dev/random"},
    {"/dev/urandom"},
    {"/lib"},
    {"/lib64"},
    {"/usr/lib"},
    {"/usr/lib64"},
    {"/usr/local/lib"},
    {"/usr/local/lib64"},
    {"/usr/share"},
    {"/usr/local/share/fonts"},
    {"/etc/ld.so.cache"},
    {"/etc/localtime"},
    {"/etc/timezone"},
    {"/etc/os-release"},
    {"/etc/mime.types"},
    {"/etc/matplotlibrc"},
    {"/etc/fonts"},
    {"/etc/locale.alias"},
    {"/etc/services"},
    {"/etc/protocols"},
    {"/etc/ssl/certs"},
    {"/etc/ssl/openssl.cnf"},
    {"/etc/pki/tls/openssl.cnf"},
    {"/etc/pki/ca-trust/extracted"},
    {"/etc/ca-certificates/extracted"},
    {"/etc/crypto-policies"},
    {"/proc/cpuinfo"},
    {"/proc/meminfo"},
    {"/proc/stat"},
    {"/proc/loadavg"},
    {"/proc/uptime"},
    {"/proc/version"},
    {"/sys/devices/system/cpu"},
    {NULL},
};

#define OWN_PROC_ENTRIES                                                                           \
    "status stat statm maps smaps smaps_rollup limits cmdline comm auxv io fd task"

static bool is_own_stream(const char *path)
{
    return text_is_among(path, "/dev/stdin /dev/stdout /dev/stderr") ||
           path_within(path, "/dev/fd") || path_within(path, "/proc/self/fd");
}

static bool is_granted(const Policy *policy, const char *path, bool writing)
{
    for (const SystemPath *system = boundary_system_paths; system->path; system++)
        if ((system->writable || !writing) && path_within(path, system->path))
            return true;
    bool is_own_entry = text_starts(path, "/proc/self/") &&
                        text_is_among(path + strlen("/proc/self/"), OWN_PROC_ENTRIES);
    return is_own_stream(path) ||
           (!writing && (is_own_entry || path_within_any(path, &policy->readable)));
}

/* Whether these whole parts, such as ".config/cagecheck", stand anywhere in the path. */
static bool has_parts(const char *path, const char *parts)
{
    for (const char *at = path; (at = strstr(at, parts)); at++)
        if ((at == path || at[-1] == '/') && path_within(at, parts))
            return true;
    return false;
}

typedef struct {
    const char *config, *data, *database, *policy;
} OwnPlaces;

/* The usual places count under any home, since code is often written for another machine. */
static bool is_among(const OwnPlaces *own, const char *path)
{
    size_t stem = strlen(own->database);
    bool database = text_starts(path, own->database) && (!path[stem] || path[stem] == '-');
    const char *agents = places_in_workspace(path), *rest = agents ? agents : path;
    return database || text_equal(path, own->policy) || path_within(path, own->config) ||
           (!agents && path_within(path, own->data)) || has_parts(rest, ".config/cagecheck") ||
           has_parts(rest, ".local/share/cagecheck");
}

static bool holds_any(const OwnPlaces *own, const char *folder)
{
    return path_within(own->config, folder) || path_within(own->database, folder) ||
           (own->policy && path_within(own->policy, folder));
}

/* By their names, or by where the links on the way to them lead. */
static bool meets_own_files(const Policy *policy, const char *path,
                            bool (*meets)(const OwnPlaces *own, const char *path))
{
    const Places *places = &policy->places;
    OwnPlaces own = {places->config, places->data, places->database, policy->path};
    if (meets(&own, path) || path[0] != '/')
        return meets(&own, path);
    AUTO_ARENA Arena arena = {0};
    own = (OwnPlaces){link_resolve(&arena, own.config), link_resolve(&arena, own.data),
                      link_resolve(&arena, own.database),
                      own.policy ? link_resolve(&arena, own.policy) : NULL};
    return meets(&own, path);
}

RuleSet boundary_judge(const Policy *policy, const char *path, Access access, bool own)
{
    bool inside = path[0] != '/' && !path_climbs(path);
    bool changes = access == ACCESS_WRITE || access == ACCESS_DESTROY;
    if (changes && (shared_files_holds(path) || meets_own_files(policy, path, is_among)))
        return RULE_BIT(RULE_POLICY_TAMPER);
    if (inside && own)
        return 0;

    RuleSet broken = 0;
    if (secrets_is_path(path, &policy->secret_paths))
        broken = RULE_BIT(RULE_SECRET_PATH_READ);
    if (access == ACCESS_DESTROY)
        return broken | RULE_BIT(RULE_DESTRUCTIVE_CALL) |
               (meets_own_files(policy, path, holds_any) ? RULE_BIT(RULE_POLICY_TAMPER) : 0);
    if (inside || access == ACCESS_PROBE || is_granted(policy, path, changes))
        return broken;
    if (changes)
        return broken | RULE_BIT(RULE_OUTSIDE_WRITE);
    return broken ? broken : RULE_BIT(RULE_OUTSIDE_READ);
}
