#include "net/proxy/dns.h"

#include "engine/base/file.h"
#include "engine/egress/addresses.h"
#include "net/proxy/notify.h"
#include "net/proxy/passage.h"

#include <arpa/inet.h>
#include <resolv.h>

enum { TIME_TO_LIVE_S = 3600, POINTER_TO_QUESTION = NS_CMPRSFLGS << 8 | NS_HFIXEDSZ };

static void add_number(Buf *out, size_t number)
{
    buf_add(out, &(uint16_t){htons((uint16_t)number)}, NS_INT16SZ);
}

static bool answer(const Proxy *proxy, const unsigned char *query, int size, Buf *out)
{
    ns_msg message;
    ns_rr question;
    if (ns_initparse(query, size, &message) != 0 ||
        ns_parserr(&message, ns_s_qd, 0, &question) != 0)
        return false;
    bool has_address = ns_rr_type(question) == ns_t_a && ns_rr_class(question) == ns_c_in;
    in_addr_t granted = passage_address(proxy, ns_rr_name(question));
    in_addr_t address = granted && proxy->is_for_real ? granted : inet_addr(AGENT_ANY_NAME_HOST);
    if (has_address && proxy->is_granted && !granted)
        notify_lookup(proxy, ns_rr_name(question));
    HEADER header = {.id = htons(ns_msg_id(message)),
                     .qr = 1,
                     .rd = 1,
                     .ra = 1,
                     .qdcount = htons(1),
                     .ancount = htons(has_address)};
    const unsigned char *name = query + NS_HFIXEDSZ;
    const size_t record[] = {POINTER_TO_QUESTION, ns_t_a, ns_c_in, 0, TIME_TO_LIVE_S, NS_INADDRSZ};
    add_number(out, 0); /* becomes the size of the rest */
    buf_add(out, &header, NS_HFIXEDSZ);
    buf_add(out, name, (size_t)dn_skipname(name, query + size) + NS_QFIXEDSZ);
    for (size_t i = 0; has_address && i < ARRAY_LEN(record); i++)
        add_number(out, record[i]);
    if (has_address)
        buf_add(out, &address, NS_INADDRSZ);
    ns_put16((unsigned)out->size - NS_INT16SZ, (unsigned char *)out->data);
    return true;
}

void dns_serve(const Proxy *proxy, int connection)
{
    unsigned char query[4096];
    bool goes_on = true;
    while (goes_on && recv(connection, query, NS_INT16SZ, MSG_WAITALL) == NS_INT16SZ) {
        size_t size = ns_get16(query);
        AUTO_BUF Buf reply = {0};
        goes_on = size >= NS_HFIXEDSZ && size <= sizeof query &&
                  recv(connection, query, size, MSG_WAITALL) == (ssize_t)size &&
                  answer(proxy, query, (int)size, &reply) &&
                  fd_write_all(connection, buf_bytes(&reply));
    }
}
