#include "net/proxy/proxy.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/channel.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/forge.h"
#include "net/proxy/connection.h"
#include "net/proxy/outbound.h"
#include "net/proxy/tokens.h"
#include "net/proxy/trust.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGE_BLOCK = 1024 * 1024, THREAD_STACK = 1024 * 1024 };
enum { SEARCHES_AT_ONCE = 4, REPORT_PATIENCE_S = 2 };

static const char authority_variables[] =
    "SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO "
    "CARGO_HTTP_CAINFO PIP_CERT AWS_CA_BUNDLE NIX_SSL_CERT_FILE DENO_CERT CONDA_SSL_VERIFY";

static void set_all(Arena *arena, Strings *variables, const char *names, const char *value)
{
    Strings words = text_words(arena, names, " ");
    VEC_EACH (name, &words)
        strings_printf(arena, variables, "%s=%s", *name, value);
}

/* The end of the channel would not be enough: the supervisor's children may hold it open. */
static bool attach(void)
{
    struct ucred supervisor;
    return prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
           getsockopt(CHANNEL_OF_NET, SOL_SOCKET, SO_PEERCRED, &supervisor,
                      &(socklen_t){sizeof supervisor}) == 0 &&
           supervisor.pid == getppid() && fcntl(CHANNEL_OF_NET, F_SETFD, FD_CLOEXEC) == 0;
}

static void prepare_process(void)
{
    closefrom(CHANNEL_OF_NET + 1);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    /* Otherwise the allocator keeps what a large body took. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    /* Nor should each request give the heap's end back, and ask for it again. */
    mallopt(M_TRIM_THRESHOLD, LARGE_BLOCK);
    /* What one connection's handshake frees then serves the next one's, on any thread. */
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t threads;
    pthread_attr_init(&threads);
    pthread_attr_setstacksize(&threads, THREAD_STACK);
    pthread_setattr_default_np(&threads);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void take_token(Proxy *proxy, const char *const *row)
{
    Arena *arena = &proxy->arena;
    HostToken token = {row[0], .value = row[1], row[2]};
    Host host;
    if (host_read(arena, row[3], &host)) {
        VEC_PUSH(arena, &token.hosts, host);
        /* Who grants both names tells them apart. */
        Host other = {grant_other_name(host.name), host.port};
        VEC_EACH (grant, &proxy->hosts.granted)
            if (other.name && text_equal(grant->value, host_spell(arena, other)))
                other.name = NULL;
        if (other.name)
            VEC_PUSH(arena, &token.hosts, other);
    }
    VEC_PUSH(arena, &proxy->hosts.tokens, token);
    /* Where a placeholder goes, a real run sends the key. */
    const char *what = arena_printf(arena, "the value of $%s", token.variable);
    vault_add(proxy->vault, token.placeholder, what);
    if (secrets_is_distinct(bytes_of(token.value)))
        vault_add(proxy->vault, token.value, what);
    proxy->echoes = proxy->echoes ? proxy->echoes : vault_of_values();
    vault_add(proxy->echoes, token.value, what);
}

static void take_grants(Proxy *proxy, const Strings *setup)
{
    Arena *arena = &proxy->arena;
    proxy->hosts = hosts_of_grants(arena, &proxy->policy, &(GrantList){0});
    for (size_t at = SETUP_WORDS; at + SETUP_ROW <= setup->len; at += SETUP_ROW) {
        const char *kind = setup->items[at], *const *row = setup->items + at + 1;
        bool sends = text_equal(row[0], grant_kind_name(GRANT_SEND));
        if (text_equal(kind, SETUP_OF_HOST))
            grant_add(arena, &proxy->hosts.granted,
                      (Grant){sends ? GRANT_SEND : GRANT_NET, row[1]});
        else if (text_equal(kind, SETUP_OF_TOKEN))
            take_token(proxy, row);
        else if (text_equal(kind, SETUP_OF_FILE))
            vault_add_file(proxy->vault, &proxy->policy, row[0]);
        else if (text_equal(kind, SETUP_OF_BOUNDS))
            proxy->bounds = (Bounds){strtol(row[0], NULL, 10), strtol(row[1], NULL, 10),
                                     strtoull(row[2], NULL, 10)};
    }
}

static bool take_agent(Proxy *proxy, const Strings *setup, Strings *variables, Error *error)
{
    Arena *arena = &proxy->arena;
    if (!hosts_open(arena, &proxy->policy, &proxy->hosts, error) ||
        !tokens_gather(arena, &proxy->hosts.tokens, error))
        return false;
    proxy->forge_repo = forge_repo_of(arena, setup->items[SETUP_UPSTREAM]);
    proxy->forge_host = forge_host_of(arena, setup->items[SETUP_UPSTREAM]);
    proxy->branch = setup->items[SETUP_BRANCH];
    proxy->hosts.added = text_or_null(setup->items[SETUP_ADDED_HOSTS]);
    strings_add_all(arena, variables, &proxy->hosts.registries.environment);
    VEC_EACH (held, &proxy->hosts.tokens) {
        vault_excuse(proxy->vault, held->placeholder);
        set_all(arena, variables, held->variable, held->placeholder);
    }
    /* An agent must not wait for its record. */
    struct timeval patience = {REPORT_PATIENCE_S};
    setsockopt(CHANNEL_OF_NET, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return true;
}

static bool set_up(Proxy *proxy, Strings *variables, Error *error)
{
    Arena *arena = &proxy->arena;
    Strings setup;
    if (!channel_read_setup(arena, SETUP_WORDS, &setup, error))
        return false;
    proxy->is_granted = setup.len > SETUP_WORDS;
    const char *path = setup.items[SETUP_POLICY_PATH];
    const char *folder = setup.items[SETUP_FOLDER];
    const char *certificate = path_join(arena, folder, "authority.crt");
    if (!policy_parse(setup.items[SETUP_POLICY_TEXT], text_or_null(path), &proxy->policy, error) ||
        !outbound_prepare(error) ||
        !trust_prepare(&proxy->policy, proxy->is_granted ? authority_variables : "", error) ||
        !authority_make(&proxy->authority, certificate, error) ||
        !authority_save_for_java(&proxy->authority, path_join(arena, folder, "cacerts"), error))
        return false;
    set_all(arena, variables, "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy",
            arena_printf(arena, "http://" AGENT_SERVICES_HOST ":%d", AGENT_PROXY_PORT));
    set_all(arena, variables, authority_variables, certificate);
    set_all(arena, variables, "NO_PROXY no_proxy", "localhost,127.0.0.1,::1");
    for (size_t at = SETUP_WORDS; at < setup.len; at += SETUP_ROW)
        proxy->is_for_real |= text_equal(setup.items[at], SETUP_FOR_REAL);
    proxy->vault = proxy->is_for_real
                       ? vault_of_values()
                       : vault_gather(&proxy->policy, text_or_null(setup.items[SETUP_REPO]));
    proxy->searches = ARENA_NEW(arena, sem_t);
    sem_init(proxy->searches, 0, SEARCHES_AT_ONCE);
    if (proxy->is_granted)
        take_grants(proxy, &setup);
    else if (!take_agent(proxy, &setup, variables, error))
        return false;
    tokens_prepare(arena, &proxy->hosts.tokens);
    return !vault_gap(proxy->vault) || error_set(error, "%s", vault_gap(proxy->vault));
}

/* While the caged program is still starting, so that its first request need not wait. */
static void *read_authorities(void *unused)
{
    pthread_detach(pthread_self());
    trust_store();
    return unused;
}

int proxy_main(void)
{
    if (!attach()) {
        fputs("cagecheck-net: only cagecheck can start the proxy\n", stderr);
        return 2;
    }
    prepare_process();
    static Proxy proxy;
    AUTO_ERROR Error error = {0};
    Strings variables = {0};
    bool ready = set_up(&proxy, &variables, &error);
    bool serves = channel_send_outcome(CHANNEL_OF_NET, &variables, &error) && ready;
    if (serves)
        pthread_create(&(pthread_t){0}, NULL, read_authorities, NULL);
    while (serves) {
        AUTO_ARENA Arena arena = {0};
        ChannelMessage heard = channel_receive(CHANNEL_OF_NET, &arena);
        if (heard.kind == CHANNEL_CONNECTION)
            connection_start(&proxy, heard.connection, heard.destination);
        serves = heard.kind != CHANNEL_ENDED;
    }
    /* What was under way at the end of a run belongs in its receipt. */
    if (ready && proxy.is_granted && !connection_wait_for_all())
        _exit(1);
    /* No exit handler may free what the other threads still use. */
    _exit(ready ? 0 : 2);
}
