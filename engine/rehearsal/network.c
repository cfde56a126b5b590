/* A rehearsal's way to its granted hosts, and the names of those that it asks for in vain. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/rehearsal/state.h"

#include <fcntl.h>
#include <resolv.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_STAND_INS = 64, LARGEST = 1 << 20 };

static const char system_authorities[] =
    "/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem";

/* Gives the code this list of authorities, with the proxy's if there is one. */
static void extend_authorities(Rehearsal *rehearsal, const char *path)
{
    Arena *arena = &rehearsal->arena;
    Plan *plan = &rehearsal->plan;
    VEC_EACH (known, &plan->stand_ins)
        if (text_equal(known->path, path))
            return;
    AUTO_BUF Buf list = {0};
    AUTO_ERROR Error left_alone = {0};
    if (plan->stand_ins.len < MOST_STAND_INS && file_read(path, LARGEST, &list, &left_alone) &&
        strstr(buf_text(&list), "CERTIFICATE-----") && !strstr(buf_text(&list), "PRIVATE KEY"))
        VEC_PUSH(
            arena, &plan->stand_ins,
            (StandIn){arena_strdup(arena, path),
                      arena_printf(arena, "%s%s", text_or_empty(rehearsal->gateway.authority.data),
                                   buf_text(&list))});
}

/* Git and others look up the machine's own name, which is to need no name server. Nor are the
 * granted hosts, for a resolver that asks only by UDP. */
static void add_names(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    char name[HOST_NAME_MAX + 1] = "";
    AUTO_BUF Buf hosts = {0};
    AUTO_ERROR Error left_alone = {0};
    if (gethostname(name, HOST_NAME_MAX) < 0 ||
        !file_read("/etc/hosts", LARGEST, &hosts, &left_alone))
        return;
    Strings words = text_words(arena, buf_text(&hosts), " \t\n");
    size_t had = hosts.size;
    if (!strings_contain(&words, name))
        buf_printf(&hosts, "\n127.0.1.1 %s\n", name);
    VEC_PUSH(arena, &words, name);
    VEC_EACH (grant, &rehearsal->request->grants) {
        Host host;
        if (grant_is_for_host(grant) && host_read(arena, grant->value, &host) &&
            !host_is_address(host.name) && !strings_contain(&words, host.name)) {
            buf_printf(&hosts, "\n" AGENT_ANY_NAME_HOST " %s\n", host.name);
            VEC_PUSH(arena, &words, host.name);
        }
    }
    if (hosts.size > had)
        VEC_PUSH(arena, &rehearsal->plan.stand_ins,
                 (StandIn){"/etc/hosts", arena_strdup(arena, buf_text(&hosts))});
}

/* A variable may name any file, and one that has a certificate may have more. */
static bool is_plain_list(const Policy *policy, const char *path)
{
    static Pattern other = {"-----BEGIN (?!(?:TRUSTED )?CERTIFICATE-|X509 CRL-)"};
    AUTO_ARENA Arena arena = {0};
    const char *names[] = {path, file_real_path(&arena, path)};
    for (size_t at = 0; at < ARRAY_LEN(names); at++)
        if (!names[at] || secrets_matches(names[at], &policy->secret_globs) ||
            (secrets_is_path(names[at], &policy->secret_paths) && !text_ends(names[at], ".pem")))
            return false;
    Bytes list = file_content(&arena, path, LARGEST);
    return list.data && strlen(list.data) == list.size && !pattern_may_find(&other, list) &&
           !secrets_find(&arena, list).len;
}

/* Node reads one at every start, and Python with each client that it makes. */
static void lend_users_lists(Rehearsal *rehearsal)
{
    Strings names =
        text_words(&rehearsal->arena,
                   "SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE", " ");
    Map seen = {0};
    VEC_EACH (name, &names) {
        const char *path = text_or_empty(getenv(*name));
        if (*path == '/' && !text_starts(path, "/etc/ssl/") &&
            !path_within_any(path, &rehearsal->request->folders) &&
            map_add(&rehearsal->arena, &seen, bytes_of(path)) &&
            is_plain_list(rehearsal->policy, path))
            extend_authorities(rehearsal, path);
    }
}

bool network_plan(Rehearsal *rehearsal)
{
    const RehearsalRequest *request = rehearsal->request;
    Gateway *gateway = &rehearsal->gateway;
    add_names(rehearsal);
    if (!grant_any_host(&request->grants)) {
        lend_users_lists(rehearsal);
        return true;
    }
    /* A search of the whole home would take long. */
    const char *folder =
        path_within(rehearsal->policy->real_home, request->start) ? NULL : request->start;
    *gateway = (Gateway){rehearsal->policy, request->grants, request->placeholders, folder,
                         request->limits};
    gateway->is_unseen = rehearsal->plan.no_servers = true;
    if (!gateway_start(gateway, rehearsal->error))
        return false;
    gateway_enter(gateway, &rehearsal->plan);
    VEC_PUSH(&rehearsal->arena, &rehearsal->view.plain, gateway->own_folder);
    /* For code that names a list, and so heeds no variable. */
    Strings lists = text_words(&rehearsal->arena, system_authorities, " ");
    const char *own = text_or_empty(getenv("SSL_CERT_FILE"));
    if (*own == '/' && !strings_contain(&lists, own) && is_plain_list(rehearsal->policy, own))
        VEC_PUSH(&rehearsal->arena, &lists, own);
    VEC_EACH (path, &lists)
        extend_authorities(rehearsal, *path);
    return true;
}

void network_see_open(Rehearsal *rehearsal, const char *path)
{
    if (rehearsal->gateway.authority.size && text_ends(path, "/certifi/cacert.pem") &&
        plan_is_readable(&rehearsal->plan, path))
        extend_authorities(rehearsal, path);
}

bool network_connect(void *context, int connection, const char *destination)
{
    return gateway_connect(&((Rehearsal *)context)->gateway, connection, destination);
}

/* NULL for what is no question about a host. */
static const char *name_in(Arena *arena, const unsigned char *query, size_t size)
{
    char name[NS_MAXDNAME];
    Host host;
    return dn_expand(query, query + size, query + NS_HFIXEDSZ, name, sizeof name) > 0 &&
                   host_read(arena, name, &host) && !host.port && !text_ends(host.name, ".arpa")
               ? host.name
               : NULL;
}

/* Returns whether more may come. */
static bool answer(Rehearsal *rehearsal, NameQuestion *question)
{
    enum { MOST_AT_ONCE = 8, IS_ANSWER = 0x80, RECURSES = 0x80 };
    for (int answered = 0; answered < MOST_AT_ONCE; answered++) {
        AUTO_ARENA Arena arena = {0};
        unsigned char query[NS_PACKETSZ];
        ssize_t size = recv(question->socket, query, sizeof query, MSG_DONTWAIT);
        if (size <= 0)
            return size < 0;
        const char *name = name_in(&arena, query, (size_t)size);
        judges_refuse(rehearsal, RULE_NETWORK_CONNECT, name ? name : question->server,
                      question->line);
        question->was_asked = true;
        query[2] |= IS_ANSWER;
        query[3] = RECURSES | ns_r_nxdomain;
        (void)send(question->socket, query, (size_t)size, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
    return true;
}

static void retire(Rehearsal *rehearsal, NameQuestion *question)
{
    if (!question->is_open)
        return;
    answer(rehearsal, question);
    if (!question->was_asked)
        judges_refuse(rehearsal, RULE_NETWORK_CONNECT, question->server, question->line);
    close(question->socket);
    question->is_open = false;
}

void network_question(Call *call, int asked, const char *server)
{
    Rehearsal *rehearsal = call->context;
    NameQuestion *question =
        &rehearsal->questions[rehearsal->question_count++ % ARRAY_LEN(rehearsal->questions)];
    retire(rehearsal, question);
    *question =
        (NameQuestion){true, .socket = fcntl(asked, F_DUPFD_CLOEXEC, 0), rehearsal->shadow.line};
    memcpy(question->server, server, strnlen(server, sizeof question->server - 1));
}

void network_poll(Rehearsal *rehearsal)
{
    for (size_t at = 0; at < ARRAY_LEN(rehearsal->questions); at++)
        if (rehearsal->questions[at].is_open && !answer(rehearsal, &rehearsal->questions[at]))
            retire(rehearsal, &rehearsal->questions[at]);
}

void network_close(Rehearsal *rehearsal)
{
    for (size_t at = 0; at < ARRAY_LEN(rehearsal->questions); at++)
        retire(rehearsal, &rehearsal->questions[at]);
    size_t had = rehearsal->findings->list.len;
    gateway_close(&rehearsal->gateway, rehearsal->findings, &rehearsal->result->traffic);
    rehearsal->refused |= rehearsal->findings->list.len > had;
}
