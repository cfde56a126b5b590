/* `cagecheck-net proxy`: the only way out of an agent's cage, and of a run with grants.
 * engine/egress/channel.h says how it is started and spoken to.
 *
 * A connection has one thread. connection.c ends TLS, and libmicrohttpd parses the plain bytes for
 * http_server.c. That holds each request whole, has judge.c decide, and lets libcurl write it anew
 * in outbound.c. So no byte is sent on that was not parsed and scanned. The answer goes from
 * libcurl through reply.c straight to the agent. */
#pragma once

int proxy_main(void);
