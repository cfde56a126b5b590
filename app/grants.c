#include "app/grants.h"

#include "app/agent/inside.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/hosts.h"
#include "engine/egress/placeholders.h"
#include "engine/lang/intake/packages.h"
#include "engine/policy/own_files.h"
#include "engine/policy/secrets/secrets.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 4 << 20 };

typedef struct {
    Arena *arena;
    const Policy *policy;
    const char *folder;
    GrantList *settled;
} Settling;

/* This only words it. No cage lets another be built in it, or the configuration be written. */
bool grants_are_possible(void)
{
    return !getenv("IN_CAGE") && !inside_is_caged();
}

static bool may_grant(Error *error)
{
    return grants_are_possible() ||
           error_set(error, "nothing can be granted from a cage; ask a person");
}

static bool settle_host(const Settling *settling, Grant *grant, Error *error)
{
    Host host;
    if (!host_read(settling->arena, grant->value, &host))
        return error_set(error, "that is no HOST or HOST:PORT; name one, such as api.example.com, "
                                "with no scheme, path or wildcard");
    grant->value = host_spell(settling->arena, host);
    Hosts hosts = hosts_of_grants(settling->arena, settling->policy, &(GrantList){0});
    HostVerdict verdict =
        hosts_judge(&hosts, (Host){host.name, host.port ? host.port : HTTPS_PORT});
    return verdict.access != HOST_DENIED ||
           error_set(error, "it is a paste or file-sharing site, or the policy denies it");
}

/* From the working folder, or else from the one that is rehearsed. */
static const char *find_path(const Settling *settling, const char *name, Error *error)
{
    Arena *arena = settling->arena;
    const Policy *policy = settling->policy;
    const char *real = file_real_path(arena, places_absolute(arena, policy->places.home, name));
    real = real ? real : file_real_path(arena, path_join(arena, settling->folder, name));
    OwnFiles own = own_files_make(arena, policy);
    if (!real || !*name)
        error_set(error, "there is no such file or folder");
    else if (own_files_holds(&own, real) || grant_is_of_system(real))
        error_set(error, "CageCheck's own files, processes, devices and all of / stay closed");
    else
        return real;
    return NULL;
}

static bool settle_read(const Settling *settling, Grant *grant, Error *error)
{
    const Strings *secrets = &settling->policy->secret_paths;
    const char *given = path_normal(settling->arena, grant->value);
    if (!(grant->value = find_path(settling, grant->value, error)))
        return false;
    return (!secrets_is_path(grant->value, secrets) && !secrets_is_path(given, secrets)) ||
           error_advise(error, REMEDY_SECRET,
                        "it holds secrets, which this never opens; grant one file");
}

/* The one granted host that is meant: any, if `named` is NULL. Returns how many fit. */
static size_t find_host(const Settling *settling, const char *named, const char **found)
{
    Arena *arena = settling->arena;
    Strings hosts = {0};
    Host wanted = {0}, host;
    if (named && !host_read(arena, named, &wanted))
        return 0;
    if (wanted.port) {
        *found = host_spell(arena, wanted);
        return grant_for_host(settling->settled, wanted) != NULL;
    }
    VEC_EACH (grant, settling->settled)
        if (grant_is_for_host(grant) && host_read(arena, grant->value, &host) &&
            (!named || text_equal(host.name, wanted.name)))
            strings_add_once(arena, &hosts, *found = grant->value);
    if (named && strings_contain(&hosts, host_spell(arena, wanted))) {
        *found = host_spell(arena, wanted);
        return 1;
    }
    return hosts.len;
}

static bool names_a_host(Arena *arena, const GrantList *grants)
{
    VEC_EACH (grant, grants)
        if (grant->kind == GRANT_SECRET && grant_secret(arena, grant->value).host)
            return true;
    return false;
}

/* A saved one keeps the host that it had, or none: it never follows a host that is new. */
static bool settle_secret(const Settling *settling, Grant *grant, const GrantList *given,
                          Error *error)
{
    Arena *arena = settling->arena;
    GrantedSecret secret = grant_secret(arena, grant->value);
    struct stat info;
    if (secret.kind != SECRET_OF_VARIABLE ||
        (!getenv(secret.name) && stat(secret.name, &info) == 0 && S_ISREG(info.st_mode))) {
        if (!(secret.name = find_path(settling, secret.name, error)))
            return false;
        if (stat(secret.name, &info) < 0 || !S_ISREG(info.st_mode))
            return error_set(error, "that is no plain file; name one");
        bool was_dotenv = secret.kind == SECRET_OF_DOTENV;
        secret.kind = grant_secret(arena, secret.name).kind;
        if (was_dotenv && secret.kind != SECRET_OF_DOTENV)
            return error_set(error, "it leads to %s, which would be read as it is; name that",
                             secret.name);
    }
    grant->value = secret.name;
    if (secret.kind == SECRET_OF_FILE)
        return !secret.host || error_set(error, "only a variable or a .env file has a host");
    const char *host = NULL;
    size_t count = secret.host || !grant->is_saved ? find_host(settling, secret.host, &host) : 0;
    if (secret.host && !count)
        return error_set(error, "what follows = is no host that is granted; grant that too");
    /* The variables of a .env file may have their hosts one by one. */
    if (count > 1 &&
        (secret.host || secret.kind != SECRET_OF_DOTENV || !names_a_host(arena, given)))
        return error_set(error, "several hosts are granted; name its own, as %s=HOST[:PORT]",
                         secret.name);
    if (count == 1)
        grant->value = arena_printf(arena, "%s=%s", secret.name, host);
    VEC_EACH (other, settling->settled)
        if (other->kind == GRANT_SECRET && !text_equal(other->value, grant->value) &&
            text_equal(grant_secret(arena, other->value).name, secret.name))
            return error_set(error, "a secret goes to one host only; grant it once");
    return true;
}

static bool settle_package(const Settling *settling, Grant *grant, Error *error)
{
    grant->value = text_trim(settling->arena, grant->value);
    VEC_EACH (other, settling->settled)
        if (grant->is_saved && other->kind == GRANT_WITH && !other->is_saved &&
            requirement_has_same_name(other->value, grant->value))
            return error_set(error, "another version of it is granted");
    return requirement_is_valid(grant->value) ||
           error_set(error, "that is no package of an index; name one, such as rich or 'rich>=13', "
                            "with no path, address or option");
}

static bool settle(const Settling *settling, Grant grant, const GrantList *given, Error *error)
{
    AUTO_ERROR Error outdated = {0};
    Error *fault = grant.is_saved ? &outdated : error;
    /* What follows a = may be a key that was typed by mistake. */
    Grant shown = grant;
    if (grant.kind == GRANT_SECRET)
        shown.value = grant_secret(settling->arena, grant.value).name;
    bool ok = grant_is_for_host(&grant)    ? settle_host(settling, &grant, fault)
              : grant.kind == GRANT_READ   ? settle_read(settling, &grant, fault)
              : grant.kind == GRANT_SECRET ? settle_secret(settling, &grant, given, fault)
                                           : settle_package(settling, &grant, fault);
    if (ok)
        grant_add(settling->arena, settling->settled, grant);
    return ok || grant.is_saved ||
           error_set(error, "%s cannot be granted: %s",
                     secrets_mask_text(settling->arena, grant_spell(settling->arena, &shown)),
                     error->message);
}

static bool are_set(Arena *arena, const GrantList *grants, Error *error)
{
    Placeholders found;
    if (!placeholders_gather(arena, grants, &found, error))
        return false;
    VEC_EACH (grant, grants) {
        GrantedSecret secret = grant_secret(arena, grant->value);
        if (grant->kind == GRANT_SECRET && !grant->is_saved && secret.kind == SECRET_OF_VARIABLE &&
            !*text_or_empty(getenv(secret.name)) && !strings_contain(&found.in_files, secret.name))
            return error_set(error,
                             "the variable %s is not set; export it, grant the .env file that "
                             "sets it, or leave it out",
                             secrets_mask_text(arena, secret.name));
    }
    return true;
}

bool grants_settle(Arena *arena, const Policy *policy, const char *folder, const GrantList *given,
                   bool with_saved, GrantList *settled, Error *error)
{
    Settling settling = {arena, policy, folder, settled};
    GrantList saved = {0};
    *settled = (GrantList){0};
    if ((given->len && !may_grant(error)) ||
        (with_saved && grants_are_possible() && !grants_saved(arena, folder, &saved, error)))
        return false;
    const GrantList *both[] = {given, &saved};
    for (GrantKind kind = 0; kind < GRANT_KIND_COUNT; kind++) /* hosts come before secrets */
        for (size_t at = 0; at < ARRAY_LEN(both); at++)
            VEC_EACH (grant, both[at])
                if (grant->kind == kind && !settle(&settling, *grant, given, error))
                    return false;
    return are_set(arena, settled, error);
}

bool grants_of_hosts(Arena *arena, const Policy *policy, const Strings *hosts, GrantList *settled,
                     Error *error)
{
    VEC_EACH (host, hosts)
        if (!settle(&(Settling){arena, policy, .settled = settled}, (Grant){GRANT_NET, *host},
                    settled, error))
            return false;
    VEC_EACH (grant, settled)
        grant->kind = GRANT_SEND;
    return true;
}

static const char *saved_path(Arena *arena)
{
    return path_join(arena, places_find(arena).config, "grants.json");
}

/* {"/a/folder": {"net": ["example.com"]}} */
static json_t *load(Arena *arena, Error *error)
{
    AUTO_BUF Buf text = {0};
    const char *path = saved_path(arena);
    if (access(path, F_OK) < 0)
        return mem_require(json_object());
    if (!file_read(path, LARGEST_FILE, &text, error))
        return NULL;
    AUTO_JSON json_t *all = json_load_bounded(buf_bytes(&text), 0, NULL);
    if (json_is_object(all))
        return json_incref(all);
    error_set(error, "the saved grants in %s are not one JSON object; mend or remove it", path);
    return NULL;
}

static GrantList of_folder(Arena *arena, const json_t *all, const char *folder)
{
    GrantList saved = {0};
    for (GrantKind kind = 0; kind < GRANT_KIND_COUNT; kind++) {
        Strings values = json_to_strings(
            arena, json_object_get(json_object_get(all, folder), grant_kind_name(kind)));
        VEC_EACH (value, &values)
            if (**value)
                grant_add(arena, &saved, (Grant){kind, *value, true});
    }
    return saved;
}

bool grants_saved(Arena *arena, const char *folder, GrantList *saved, Error *error)
{
    AUTO_JSON json_t *all = load(arena, error);
    *saved = of_folder(arena, all, folder);
    return all;
}

/* A secret that is saved anew goes to its new host alone. */
static bool is_replaced(Arena *arena, const Grant *old, const GrantList *grants)
{
    VEC_EACH (grant, grants)
        if (old->kind == GRANT_SECRET && grant->kind == GRANT_SECRET &&
            text_equal(grant_secret(arena, old->value).name,
                       grant_secret(arena, grant->value).name))
            return true;
    return false;
}

static bool rewrite(const char *folder, const GrantList *added, bool keeps, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = saved_path(&arena), *config = path_folder(&arena, path);
    if (!may_grant(error) || !folder_make(config, error))
        return false;
    AUTO_CLOSE int lock = open(config, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    (void)flock(lock, LOCK_EX);
    AUTO_JSON json_t *all = load(&arena, error);
    if (!all)
        return false;
    GrantList old = keeps ? of_folder(&arena, all, folder) : (GrantList){0}, grants = {0};
    VEC_EACH (grant, &old)
        if (!is_replaced(&arena, grant, added))
            grant_add(&arena, &grants, *grant);
    VEC_EACH (grant, added)
        grant_add(&arena, &grants, *grant);
    AUTO_JSON json_t *kinds = mem_require(json_object());
    int fault = 0;
    VEC_EACH (grant, &grants) {
        const char *kind = grant_kind_name(grant->kind);
        if (!json_object_get(kinds, kind))
            json_object_set_new(kinds, kind, json_array());
        fault |= json_array_append_new(json_object_get(kinds, kind), json_string(grant->value));
    }
    json_object_del(all, folder);
    if (fault || (grants.len && json_object_set(all, folder, kinds)))
        return error_set(error, "a name that is not UTF-8 cannot be saved; grant it each time");
    AUTO_FREE char *text = mem_require(json_dumps(all, JSON_INDENT(2)));
    return file_save(path, bytes_of(arena_printf(&arena, "%s\n", text)), S_IRUSR | S_IWUSR, true,
                     error);
}

bool grants_save(const char *folder, const GrantList *grants, Error *error)
{
    return rewrite(folder, grants, true, error);
}

bool grants_forget(const char *folder, Error *error)
{
    return rewrite(folder, &(GrantList){0}, false, error);
}
