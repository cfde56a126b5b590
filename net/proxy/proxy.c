#include "net/proxy/proxy.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/channel.h"
#include "engine/workspace/forge.h"
#include "net/proxy/connection.h"
#include "net/proxy/judge.h"
#include "net/proxy/outbound.h"
#include "net/proxy/report.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGE_BLOCK = 1024 * 1024 };

static const char *const proxy_variables[] = {"HTTP_PROXY", "HTTPS_PROXY", "http_proxy",
                                              "https_proxy"};

static const char *const authority_variables[] = {
    "SSL_CERT_FILE",     "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",   "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",    "CARGO_HTTP_CAINFO",  "PIP_CERT",         "AWS_CA_BUNDLE",
    "NIX_SSL_CERT_FILE", "DENO_CERT",          "CONDA_SSL_VERIFY",
};

static void add_variables(Proxy *proxy, const char *certificate, Strings *out)
{
    Arena *arena = &proxy->arena;
    for (size_t i = 0; i < ARRAY_LEN(proxy_variables); i++)
        VEC_PUSH(arena, out,
                 arena_printf(arena, "%s=http://" AGENT_SERVICES_HOST ":%d", proxy_variables[i],
                              AGENT_PROXY_PORT));
    for (size_t i = 0; i < ARRAY_LEN(authority_variables); i++)
        VEC_PUSH(arena, out, arena_printf(arena, "%s=%s", authority_variables[i], certificate));
    VEC_PUSH(arena, out, "NO_PROXY=localhost,127.0.0.1,::1");
    VEC_PUSH(arena, out, "no_proxy=localhost,127.0.0.1,::1");
    strings_add_all(arena, out, &proxy->hosts.registries.environment);
    VEC_EACH (token, &proxy->tokens)
        VEC_PUSH(arena, out,
                 arena_printf(arena, "%s=%s", token->token->variable, token->placeholder));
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
    /* What one connection's handshake frees then serves the next one's, on any thread. */
    mallopt(M_ARENA_MAX, 1);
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
        !tokens_gather(arena, &proxy->hosts, &proxy->tokens, error) ||
        !outbound_prepare(&proxy->policy, error) ||
        !authority_make(&proxy->authority, certificate, error))
        return false;
    proxy->forge_repo = forge_repo_of(arena, setup.items[SETUP_UPSTREAM]);
    proxy->forge_host = forge_host_of(arena, setup.items[SETUP_UPSTREAM]);
    proxy->branch = setup.items[SETUP_BRANCH];
    proxy->vault = vault_gather(&proxy->policy, setup.items[SETUP_REPO]);
    if (vault_gap(proxy->vault))
        return error_set(error, "%s", vault_gap(proxy->vault));
    VEC_EACH (token, &proxy->tokens)
        vault_excuse(proxy->vault, token->placeholder);
    add_variables(proxy, certificate, variables);
    return true;
}

static bool take_connection(const Proxy *proxy)
{
    AUTO_ARENA Arena arena = {0};
    ChannelMessage heard = channel_receive(CHANNEL_OF_NET, &arena);
    if (heard.kind == CHANNEL_CONNECTION)
        connection_start(proxy, heard.connection, heard.destination);
    return heard.kind != CHANNEL_ENDED;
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
    judge_open();
    report_open();
    if (channel_send_outcome(CHANNEL_OF_NET, &variables, &error))
        while (ready && take_connection(&proxy))
            continue;
    /* No exit handler may free what the other threads still use. */
    _exit(ready ? 0 : 2);
}
