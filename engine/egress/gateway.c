#include "engine/egress/gateway.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/channel.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_LISTED = 1000, MOST_SHOWN_WHOLE = 4 << 20, LONGEST_READ_WAIT_S = 30, GATHER_MS = 10 };

/* By the proxy's own rules. Any other is a failure. */
static const struct {
    const char *ids;
    RuleId rule;
    RequestOutcome outcome;
} refusals[] = {
    {"host_not_allowed host_denied private_address", RULE_NETWORK_CONNECT, REQUEST_REFUSED},
    {"secret_value secret_shape token_misuse token_dropped", RULE_SECRET_SENT, REQUEST_REFUSED},
    {"read_only unscannable", RULE_REQUEST_UNSENT, REQUEST_UNSENT},
    {"", RULE_REQUEST_FAILED, REQUEST_FAILED},
};

static void add_row(Arena *arena, Strings *setup, const char *row[SETUP_ROW])
{
    strings_add_all(arena, setup, &(Strings){row, SETUP_ROW});
}

/* A wait takes half the run's time at most, so that the code lives to hear of it. */
static Strings setup_of(Gateway *gateway)
{
    Arena *arena = &gateway->arena;
    const Limits *limits = &gateway->limits;
    const char *fixed[SETUP_WORDS] = {gateway->policy->text, gateway->policy->path,
                                      gateway->own_folder, gateway->folder};
    Strings setup = {0};
    strings_add_all(arena, &setup, &(Strings){fixed, SETUP_WORDS});
    uint64_t seconds = limits->time_ms ? MAX(limits->time_ms / 2000, 1) : 0;
    add_row(arena, &setup,
            (const char *[SETUP_ROW]){
                SETUP_OF_BOUNDS, arena_printf(arena, "%" PRIu64, MIN(seconds, LONGEST_READ_WAIT_S)),
                arena_printf(arena, "%" PRIu64, seconds),
                arena_printf(arena, "%" PRIu64, MIN(limits->memory, limits->file_size))});
    if (gateway->is_for_real)
        add_row(arena, &setup, (const char *[SETUP_ROW]){SETUP_FOR_REAL});
    VEC_EACH (grant, &gateway->grants)
        if (grant_is_for_host(grant))
            add_row(arena, &setup,
                    (const char *[SETUP_ROW]){SETUP_OF_HOST, grant_kind_name(grant->kind),
                                              grant->value});
    VEC_EACH (each, &gateway->placeholders.list)
        add_row(arena, &setup,
                (const char *[SETUP_ROW]){SETUP_OF_TOKEN, each->name, each->value,
                                          each->placeholder, each->host});
    VEC_EACH (file, &gateway->placeholders.files)
        if (file->is_real)
            add_row(arena, &setup, (const char *[SETUP_ROW]){SETUP_OF_FILE, file->path});
    return setup;
}

static bool names_a_proxy(Arena *arena, const char *variable)
{
    return text_is_among(text_lower(arena, (Bytes){variable, strcspn(variable, "=")}),
                         "http_proxy https_proxy all_proxy no_proxy");
}

/* A tool that lacks one of these heeds another, or the system's list. Python's clients go through
 * all the variables for each request. */
static bool is_needless(Arena *arena, const char *variable)
{
    const char *name = text_until(arena, variable, "=");
    return names_a_proxy(arena, variable) ||
           (text_is_among(name, "CURL_CA_BUNDLE CARGO_HTTP_CAINFO PIP_CERT AWS_CA_BUNDLE "
                                "NIX_SSL_CERT_FILE CONDA_SSL_VERIFY") &&
            !getenv(name));
}

void gateway_enter(Gateway *gateway, Plan *plan)
{
    Arena *arena = &gateway->arena;
    Strings environment = {0}, readable = {0};
    const char *for_java = "JAVA_TOOL_OPTIONS=";
    for (const char *const *entry = plan->envp; *entry; entry++) {
        if (text_starts(*entry, "JAVA_TOOL_OPTIONS="))
            for_java = arena_printf(arena, "%s ", *entry);
        else if (!names_a_proxy(arena, *entry))
            VEC_PUSH(arena, &environment, *entry);
    }
    strings_printf(arena, &environment, "%s-Djavax.net.ssl.trustStore=%s", for_java,
                   text_shell_word(arena, path_join(arena, gateway->own_folder, "cacerts")));
    VEC_EACH (variable, &gateway->variables)
        if (!gateway->is_unseen || !is_needless(arena, *variable))
            process_set_variable(arena, &environment, *variable);
    process_set_variable(arena, &environment, "RES_OPTIONS=use-vc");
    VEC_PUSH(arena, &environment, NULL);
    plan->envp = environment.items;
    strings_add_all(arena, &readable, &plan->readable);
    VEC_PUSH(arena, &readable, gateway->own_folder);
    plan->readable = readable;
    plan->network = NETWORK_PROXY;
}

bool gateway_start(Gateway *gateway, Error *error)
{
    Arena *arena = &gateway->arena;
    const char *temporary = text_or_empty(getenv("TMPDIR"));
    char *folder = path_join(arena, *temporary == '/' ? temporary : "/tmp", "cagecheck-XXXXXX");
    if (!mkdtemp(folder) || !(gateway->own_folder = file_real_path(arena, folder)))
        return error_set(error, "cannot make the proxy's folder, %s: %m", folder);
    gateway->findings = (Findings){arena, gateway->policy};
    Strings setup = setup_of(gateway);
    if (!channel_start_proxy(arena, &setup, &gateway->variables, &gateway->channel, &gateway->proxy,
                             error))
        return false;
    gateway->authority =
        file_content(arena, path_join(arena, folder, "authority.crt"), GRANT_LARGEST_SECRET);
    return gateway->authority.data || error_set(error, "cannot read the proxy's authority: %m");
}

static size_t refusal_of(const char *id)
{
    size_t at = 0;
    while (at + 1 < ARRAY_LEN(refusals) && !(id && text_is_among(id, refusals[at].ids)))
        at++;
    return at;
}

/* Whatever the policy says of it, the code did not get what a real run would. */
static void add(Findings *findings, Finding finding, Action most)
{
    finding.source = SEEN_BY_CAGE;
    findings_add_within(findings, finding, ACTION_HOLD, most);
}

static ListedRequest copy_of(Arena *arena, ListedRequest request)
{
    const char **texts[] = {&request.method, &request.url, &request.reason, &request.whole};
    for (size_t at = 0; at < ARRAY_LEN(texts); at++)
        *texts[at] = arena_strdup(arena, *texts[at]);
    return request;
}

/* No flood of reads hides what else it did. */
static void hear_request(Gateway *gateway, Arena *arena, RequestReport report)
{
    Traffic *traffic = &gateway->traffic;
    ListedRequest *listed = &report.listed;
    if (listed->reason) {
        __auto_type refusal = &refusals[refusal_of(report.rule)];
        const char *target = refusal->rule == RULE_NETWORK_CONNECT && *report.host
                                 ? report.host
                                 : arena_printf(arena, "%s %s", listed->method, listed->url);
        add(&gateway->findings,
            (Finding){refusal->rule, .target = target, .message = listed->reason}, ACTION_BLOCK);
        listed->outcome = refusal->outcome;
    }
    if (listed->whole && (gateway->shown_whole += strlen(listed->whole)) > MOST_SHOWN_WHOLE)
        listed->whole = "(left out: the receipt holds 4 MB of such requests already)\n";
    traffic->writes += listed->writes;
    if (traffic->requests.len < MOST_LISTED * (listed->reason || listed->writes ? 2U : 1U))
        VEC_PUSH(&gateway->arena, &traffic->requests, copy_of(&gateway->arena, *listed));
    else
        traffic->omitted++;
}

static void hear_event(Gateway *gateway, const AgentEvent *event)
{
    Strings *names = &gateway->looked_up;
    if (!text_equal(event->act, "lookup"))
        add(&gateway->findings,
            (Finding){refusals[refusal_of(event->rule)].rule, .target = event->target,
                      .message = event->reason},
            text_equal(event->rule, "token_dropped") ? ACTION_HOLD : ACTION_BLOCK);
    else if (names->len < FINDINGS_PER_RULE && !strings_contain(names, event->target))
        VEC_PUSH(&gateway->arena, names, arena_strdup(&gateway->arena, event->target));
}

static void *listen_to_proxy(void *context)
{
    Gateway *gateway = context;
    for (;;) {
        AUTO_ARENA Arena arena = {0};
        ChannelMessage heard = channel_receive(gateway->channel, &arena);
        if (heard.kind == CHANNEL_REQUEST)
            hear_request(gateway, &arena, heard.request);
        else if (heard.kind == CHANNEL_EVENT)
            hear_event(gateway, &heard.event);
        else
            return NULL;
        /* Reports gather for a moment, so that not each request has to wake this thread. */
        if (poll(&(struct pollfd){gateway->channel, POLLIN}, 1, 0) == 0)
            poll(&(struct pollfd){gateway->channel, POLLRDHUP}, 1, GATHER_MS);
    }
}

static bool may_be_granted(const Gateway *gateway, const char *destination)
{
    AUTO_ARENA Arena arena = {0};
    Host address, host;
    if (!host_read(&arena, destination, &address))
        return false;
    VEC_EACH (grant, &gateway->grants)
        if (grant_is_for_host(grant) && host_read(&arena, grant->value, &host) &&
            grant_for_host(&gateway->grants, (Host){host.name, address.port}))
            return true;
    return address.port == PLAN_NAMES_PORT || text_equal(address.name, AGENT_ANY_NAME_HOST) ||
           text_equal(address.name, AGENT_SERVICES_HOST);
}

/* The listener starts only now, so that the sandbox was not forked beside it. */
bool gateway_connect(Gateway *gateway, int connection, const char *destination)
{
    if (!may_be_granted(gateway, destination))
        return false;
    if (!gateway->listens)
        gateway->listens = pthread_create(&gateway->listener, NULL, listen_to_proxy, gateway) == 0;
    return gateway->listens &&
           channel_send_connection(gateway->channel, connection, destination, 0);
}

/* The proxy tells what is still under way, and ends. Returns whether it said all. */
static bool finish(Gateway *gateway)
{
    enum { PATIENCE_S = 10 };
    struct timespec deadline = {time(NULL) + PATIENCE_S};
    shutdown(gateway->channel, SHUT_WR);
    bool is_late = gateway->listens && pthread_timedjoin_np(gateway->listener, NULL, &deadline);
    if (is_late || !gateway->listens)
        kill(gateway->proxy, SIGKILL);
    if (is_late)
        pthread_join(gateway->listener, NULL);
    /* Where the caller ignores its children, no status is to be had. */
    int status = 0;
    process_wait(gateway->proxy, &status);
    return !gateway->listens || (!is_late && status == 0);
}

static bool names_host(const FindingList *list, const char *name)
{
    VEC_EACH (finding, list)
        if (finding->rule == RULE_NETWORK_CONNECT && finding->target &&
            text_starts(finding->target, name) && finding->target[strlen(name)] == ':')
            return true;
    return false;
}

void gateway_close(Gateway *gateway, Findings *findings, Traffic *traffic)
{
    if (gateway->proxy > 0 && !finish(gateway))
        add(findings,
            (Finding){RULE_REQUEST_FAILED,
                      .message = "The proxy ended early, so the list of requests may lack some."},
            ACTION_BLOCK);
    if (gateway->own_folder) {
        fd_close(&gateway->channel);
        (void)subtree_erase(gateway->own_folder);
    }
    VEC_EACH (finding, &gateway->findings.list)
        add(findings, *finding, finding->action);
    findings->omitted += gateway->findings.omitted;
    VEC_EACH (name, &gateway->looked_up)
        if (!names_host(&gateway->findings.list, *name))
            add(findings, (Finding){RULE_NETWORK_CONNECT, .target = *name}, ACTION_BLOCK);
    *traffic = (Traffic){.omitted = gateway->traffic.omitted, gateway->traffic.writes};
    VEC_EACH (request, &gateway->traffic.requests)
        VEC_PUSH(findings->arena, &traffic->requests, copy_of(findings->arena, *request));
    arena_free(&gateway->arena);
    *gateway = (Gateway){0};
}

void gateway_drop(Gateway *gateway)
{
    AUTO_ARENA Arena arena = {0};
    gateway_close(gateway, &(Findings){&arena, gateway->policy}, &(Traffic){0});
}
