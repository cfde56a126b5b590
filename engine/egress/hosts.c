#include "engine/egress/hosts.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/policy/host_lists.h"

// clang-format off
/* Where anyone can leave data for anyone else to collect. */
static const char *const drop_sites[] = {
    /* pastes */
    "pastebin.com", "paste.ee", "hastebin.com", "dpaste.org", "dpaste.com", "ix.io", "sprunge.us",
    "termbin.com", "paste.rs", "bpa.st", "rentry.co", "rentry.org", "controlc.com", "justpaste.it",
    "privatebin.net", "pastes.io", "paste.debian.net", "paste.ubuntu.com", "paste.opensuse.org",
    "paste.centos.org", "telegra.ph", "gist.github.com",
    /* files */
    "file.io", "transfer.sh", "0x0.st", "gofile.io", "catbox.moe", "tmpfiles.org", "temp.sh",
    "bashupload.com", "filebin.net", "pixeldrain.com", "uguu.se", "oshi.at", "x0.at", "ufile.io",
    "wetransfer.com", "wormhole.app", "sendspace.com", "mediafire.com", "mega.nz", "mega.io",
    /* request collectors */
    "webhook.site", "requestbin.com", "requestcatcher.com", "pipedream.net", "beeceptor.com",
};
// clang-format on

/* The policy's parser has read this text before. */
static Host known_host(Arena *arena, const char *text, int usual_port)
{
    Host host = {.name = ""};
    (void)host_read_pattern(arena, text, &host);
    host.port = host.port ? host.port : usual_port;
    return host;
}

static void add_token(Arena *arena, Hosts *hosts, const char *variable, const char *host)
{
    size_t at = 0;
    while (at < hosts->tokens.len && !text_equal(hosts->tokens.items[at].variable, variable))
        at++;
    if (at == hosts->tokens.len)
        VEC_PUSH(arena, &hosts->tokens, (HostToken){.variable = variable});
    VEC_PUSH(arena, &hosts->tokens.items[at].hosts, known_host(arena, host, HTTPS_PORT));
}

static bool add_list(Arena *arena, Hosts *hosts, const HostList *list, Error *error)
{
    for (const char *const *host = list->hosts; *host; host++)
        VEC_PUSH(arena, &hosts->listed, known_host(arena, *host, HTTPS_PORT));
    for (const char *const *variable = list->variables; *variable; variable++)
        add_token(arena, hosts, *variable, list->hosts[0]);
    return list->kind != LIST_ECOSYSTEM || registries_add(&hosts->registries, list->name, error);
}

Hosts hosts_of_grants(Arena *arena, const Policy *policy, const GrantList *grants)
{
    Hosts hosts = {.registries = {arena, policy->places.home}, .granted = *grants};
    VEC_EACH (value, &policy->egress_deny)
        VEC_PUSH(arena, &hosts.denied, known_host(arena, *value, 0));
    return hosts;
}

bool hosts_open(Arena *arena, const Policy *policy, Hosts *hosts, Error *error)
{
    *hosts = hosts_of_grants(arena, policy, &(GrantList){0});
    VEC_EACH (value, &policy->egress_allow)
        if (**value != '@')
            VEC_PUSH(arena, &hosts->named, known_host(arena, *value, 0));
    VEC_EACH (value, &policy->github_apis) {
        size_t size = strcspn(*value, "/");
        Host host = known_host(arena, arena_copy(arena, *value, size), 0);
        VEC_PUSH(arena, &hosts->apis, (GithubApi){host, *value + size});
    }
    VEC_EACH (value, &policy->egress_tokens) {
        Strings words = text_words(arena, *value, " ");
        for (size_t at = 1; at < words.len; at++)
            add_token(arena, hosts, words.items[0], words.items[at]);
    }
    for (const HostList *list = host_lists; list->name; list++) {
        bool is_named = false;
        VEC_EACH (value, &policy->egress_allow)
            is_named |= host_list_is_named(list, *value);
        if (is_named && !add_list(arena, hosts, list, error))
            return false;
    }
    return true;
}

static bool covers(const HostVec *patterns, Host host, bool wildcards)
{
    bool usual = host.port == HTTP_PORT || host.port == HTTPS_PORT;
    VEC_EACH (pattern, patterns) {
        bool named = pattern->name[0] == '*' ? wildcards && text_ends(host.name, pattern->name + 1)
                                             : text_equal(host.name, pattern->name);
        if (named && (pattern->port ? pattern->port == host.port : usual))
            return true;
    }
    return false;
}

Strings hosts_read_added(Arena *arena, const char *path)
{
    enum { LARGEST = 1024 * 1024 };
    return path ? text_split(arena, file_content(arena, path, LARGEST), '\n') : (Strings){0};
}

bool hosts_are_naming(const Strings *hosts, Host host)
{
    AUTO_ARENA Arena arena = {0};
    HostVec named = {0};
    Host one;
    VEC_EACH (text, hosts)
        if (host_read(&arena, *text, &one))
            VEC_PUSH(&arena, &named, one);
    return covers(&named, host, false);
}

static bool was_added(const Hosts *hosts, Host host)
{
    AUTO_ARENA Arena arena = {0};
    Strings added = hosts_read_added(&arena, hosts->added);
    return hosts_are_naming(&added, host);
}

static const char *why_denied(const Hosts *hosts, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(drop_sites); i++)
        if (host_within(name, drop_sites[i]))
            return "Paste and file-sharing sites are denied, whatever the policy allows.";
    VEC_EACH (denied, &hosts->denied)
        if (host_within(name, denied->name))
            return "The policy denies this host, under [egress].";
    return NULL;
}

HostVerdict hosts_judge(const Hosts *hosts, Host host)
{
    HostVerdict verdict = {HOST_DENIED, why_denied(hosts, host.name)};
    if (verdict.reason)
        return verdict;
    const Grant *grant = grant_for_host(&hosts->granted, host);
    if (grant)
        return (HostVerdict){HOST_ALLOWED, .exact = true, .only_reads = grant->kind == GRANT_NET};
    if (hosts->granted.len)
        return (HostVerdict){HOST_UNLISTED, "This host and port are not granted."};
    bool named = covers(&hosts->named, host, false) || was_added(hosts, host);
    bool configured = covers(&hosts->registries.configured, host, false);
    bool registry = configured || covers(&hosts->registries.downloads, host, false);
    if (!named && !registry && !covers(&hosts->named, host, true) &&
        !covers(&hosts->listed, host, true))
        return (HostVerdict){HOST_UNLISTED,
                             "The policy does not allow this host and port. A "
                             "person can allow it with no restart, by `cagecheck agent allow`, or "
                             "as allow = HOST[:PORT] under [egress]."};
    verdict =
        (HostVerdict){HOST_ALLOWED, .exact = named || configured, .registry = registry && !named};
    verdict.github = host_within(host.name, "github.com") ||
                     host_within(host.name, "githubusercontent.com") ||
                     host_within(host.name, "ghe.com");
    if (verdict.github && text_starts(host.name, "api."))
        verdict.api_prefix = "";
    VEC_EACH (api, &hosts->apis)
        if (text_equal(api->host.name, host.name) &&
            (!api->host.port || api->host.port == host.port)) {
            verdict.github = true;
            verdict.api_prefix = api->prefix;
        }
    return verdict;
}

bool hosts_token_goes(const HostToken *token, Host host)
{
    return covers(&token->hosts, host, false);
}

/* npm asks for advisories by POST. */
bool hosts_registry_takes(const char *method, const char *target)
{
    bool is_audit = text_ends(target, "/-/npm/v1/security/advisories/bulk") ||
                    text_ends(target, "/-/npm/v1/security/audits/quick");
    return text_is_among(method, "GET HEAD") ||
           (text_equal(method, "POST") && is_audit && !strpbrk(target, "?#;%\\") &&
            !strstr(target, "/."));
}
