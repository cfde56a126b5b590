#include "net/proxy/proxy.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/channel.h"
#include "engine/workspace/forge.h"
#include "net/proxy/connection.h"
#include "net/proxy/outbound.h"
#include "net/proxy/tokens.h"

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
    struct timeval patience = {REPORT_PATIENCE_S};
    setsockopt(CHANNEL_OF_NET, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    /* Otherwise the allocator keeps what a large body took. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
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

static bool set_up(Proxy *proxy, Strings *variables, Error *error)
{
    Arena *arena = &proxy->arena;
    Strings setup;
    if (!channel_read_setup(arena, SETUP_WORDS, &setup, error))
        return false;
    const char *path = setup.items[SETUP_POLICY_PATH];
    const char *certificate = path_join(arena, setup.items[SETUP_FOLDER], "authority.pem");
    if (!policy_parse(setup.items[SETUP_POLICY_TEXT], text_or_null(path), &proxy->policy, error) ||
        !hosts_open(arena, &proxy->policy, &proxy->hosts, error) ||
        !tokens_gather(arena, &proxy->hosts.tokens, error) ||
        !outbound_prepare(&proxy->policy, error) ||
        !authority_make(&proxy->authority, certificate, error))
        return false;
    proxy->forge_repo = forge_repo_of(arena, setup.items[SETUP_UPSTREAM]);
    proxy->forge_host = forge_host_of(arena, setup.items[SETUP_UPSTREAM]);
    proxy->branch = setup.items[SETUP_BRANCH];
    proxy->vault = vault_gather(&proxy->policy, setup.items[SETUP_REPO]);
    proxy->searches = ARENA_NEW(arena, sem_t);
    sem_init(proxy->searches, 0, SEARCHES_AT_ONCE);
    if (vault_gap(proxy->vault))
        return error_set(error, "%s", vault_gap(proxy->vault));
    set_all(arena, variables, "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy",
            arena_printf(arena, "http://" AGENT_SERVICES_HOST ":%d", AGENT_PROXY_PORT));
    set_all(arena, variables, authority_variables, certificate);
    set_all(arena, variables, "NO_PROXY no_proxy", "localhost,127.0.0.1,::1");
    strings_add_all(arena, variables, &proxy->hosts.registries.environment);
    VEC_EACH (held, &proxy->hosts.tokens) {
        vault_excuse(proxy->vault, held->placeholder);
        set_all(arena, variables, held->variable, held->placeholder);
    }
    return true;
}

int proxy_main(void)
{
    if (!attach()) {
        fputs("cagecheck-net: only `cagecheck agent start` can start the proxy\n", stderr);
        return 2;
    }
    prepare_process();
    static Proxy proxy;
    AUTO_ERROR Error error = {0};
    Strings variables = {0};
    bool ready = set_up(&proxy, &variables, &error);
    bool serves = channel_send_outcome(CHANNEL_OF_NET, &variables, &error) && ready;
    while (serves) {
        AUTO_ARENA Arena arena = {0};
        ChannelMessage heard = channel_receive(CHANNEL_OF_NET, &arena);
        if (heard.kind == CHANNEL_CONNECTION)
            connection_start(&proxy, heard.connection, heard.destination);
        serves = heard.kind != CHANNEL_ENDED;
    }
    /* No exit handler may free what the other threads still use. */
    _exit(ready ? 0 : 2);
}
