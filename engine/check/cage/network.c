/* Names each use of the network. */
#include "engine/check/cage/judges.h"
#include "engine/sandbox/address.h"

#include <errno.h>

enum { DNS_PORT = 53, TYPE_MASK = 0xf };

/* Any usual socket is given, so that the caller goes on to name its address. */
int network_judge_socket(Call *call)
{
    int family = (int)call_argument(call, 1), type = (int)call_argument(call, 2) & TYPE_MASK;
    /* libc asks for the machine's addresses over netlink before it resolves a name. */
    if (family == AF_UNIX || family == AF_NETLINK ||
        ((family == AF_INET || family == AF_INET6) && (type == SOCK_STREAM || type == SOCK_DGRAM)))
        return 0;
    cage_refuse(cage_of(call), RULE_BIT(RULE_NETWORK_CONNECT), (Caller){0}, "a raw socket");
    return EPERM;
}

int network_judge_address(Call *call)
{
    Cage *cage = cage_of(call);
    Address address;
    if (!address_read(&call->notice, call->row, &address))
        return cage_unreadable(call);
    CallKind kind = call->row->kind;
    const char *target = address_text(&call->arena, &address);
    /* Even with no address now, it could have one by the time that the kernel looked. */
    if (kind == CALL_SENDMSG && !target) {
        cage_add(cage, RULE_HARMLESS_PROBE, 0, call->row->name, NULL);
        return ENOTSUP;
    }
    bool to_dns = (address.any.sa_family == AF_INET || address.any.sa_family == AF_INET6) &&
                  ntohs(address.v4.sin_port) == DNS_PORT;
    if (to_dns && reports_announcement(cage, call->notice.thread)->resolving)
        return EACCES;
    RuleId rule =
        kind == CALL_BIND || kind == CALL_LISTEN ? RULE_NETWORK_LISTEN : RULE_NETWORK_CONNECT;
    cage_refuse(cage, RULE_BIT(rule), reports_caller(call, "/network", false), target);
    return EACCES;
}
