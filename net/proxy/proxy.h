/* `cagecheck-net proxy`: the only way out of an agent's cage, and of a run with grants.
 * engine/egress/channel.h says how it is started and spoken to.
 *
 * A connection has two threads. One, in connection.c, ends TLS and hands plain bytes to the other,
 * where libmicrohttpd parses them for http_server.c. That holds each request whole, has judge.c
 * decide, and lets libcurl write it anew in outbound.c. So no byte is sent on that was not parsed
 * and scanned. */
#pragma once

int proxy_main(void);
