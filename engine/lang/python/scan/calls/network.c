/* The standard library's ways to connect and listen. A class that is told its host is judged where
 * it is made, even if it connects later, since only there can the finding name the host. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/effect.h"

#define SOCKET "socket.socket()"
#define OPENER "urllib.request.OpenerDirector()"

/* A Request stands for its URL, so that urlopen's finding names the host. */
static Value requested_url(Scan *scan, const CallArgs *args)
{
    scan->may_misuse_downloads |= effect_may_send(scan, args);
    return args_get(args, 0, "url");
}

const CallRow calls_network[] = {
    /* Sockets */
    {"import", "_socket", .same = "socket"},
    {"socket", "SocketType", .same = "socket.socket"},
    {"socket", "fromfd", .gives = SOCKET},
    {"socket", "create_connection", {ARG(CONNECT, 0, "address")}},
    {"socket", "create_server", {ARG(LISTEN, 0, "address")}},
    {"socket", "getaddrinfo", TO_HOST},
    {"socket", "gethostbyname gethostbyname_ex gethostbyaddr getnameinfo", {ARG(CONNECT, 0)}},
    {"socket", "getfqdn", {ARG(CONNECT, 0, "name")}},
    {"socket", "sethostname", BREAKS(FORBIDDEN_SYSCALL)},
    {SOCKET, "connect", {ARG(CONNECT, 0)}},
    {SOCKET " *", "connect_ex", {ARG(CONNECT, 0)}},
    {SOCKET " *", "sendto", {ARG(CONNECT, LAST)}},
    {SOCKET, "sendmsg", {ARG(CONNECT, 3)}, .flags = CALL_OPTIONAL},
    {SOCKET, "bind", {ARG(LISTEN, 0)}},
    {SOCKET, "dup", .gives = SOCKET},
    {"ssl.SSLContext() *", "wrap_socket", .gives = SOCKET},
    {"ssl", "wrap_socket", {ARG(READ, 1, "keyfile"), ARG(READ, 2, "certfile")}, .gives = SOCKET},
    {"ssl", "get_server_certificate", {ARG(CONNECT, 0, "addr")}},
    {"asyncore", "dispatcher dispatcher_with_send", .gives = SOCKET},
    {"asynchat", "async_chat", .gives = SOCKET},
    {"multiprocessing.connection", "Client", {ARG(CONNECT, 0, "address")}},
    {"multiprocessing.connection", "Listener", {ARG(LISTEN, 0, "address")}},
    {"multiprocessing.managers", "SyncManager", .gives = "multiprocessing.managers.BaseManager()"},
    {"multiprocessing.managers.BaseManager()", "connect", BREAKS(NETWORK_CONNECT)},
    {"multiprocessing.managers.BaseManager()", "get_server", BREAKS(NETWORK_LISTEN)},
    {"multiprocessing.managers.BaseManager()", "start", BREAKS(WORKER_PROCESSES)},

    /* asyncio */
    {"asyncio asyncio.streams", "open_connection", TO_HOST},
    {"asyncio asyncio.streams", "open_unix_connection", {ARG(CONNECT, 0, "path")}},
    {"asyncio asyncio.streams", "start_server", {ARG(LISTEN, 1, "host"), ARG(PORT, 2, "port")}},
    {"asyncio asyncio.streams", "start_unix_server", {ARG(LISTEN, 1, "path")}},
    {LOOP, "create_connection", {ARG(CONNECT, 1, "host"), ARG(PORT, 2, "port")}},
    {LOOP, "create_server", {ARG(LISTEN, 1, "host"), ARG(PORT, 2, "port")}},
    {LOOP " *", "create_unix_connection", {ARG(CONNECT, 1, "path")}},
    {LOOP " *", "create_unix_server", {ARG(LISTEN, 1, "path")}},
    {LOOP " *",
     "create_datagram_endpoint",
     {ARG(LISTEN, 1, "local_addr"), ARG(CONNECT, 2, "remote_addr")},
     .flags = CALL_OPTIONAL},
    {LOOP " *", "sock_connect", {ARG(CONNECT, 1, "address")}},
    {LOOP " *", "sock_sendto", {ARG(CONNECT, 2, "address")}},
    {LOOP " *", "getaddrinfo", TO_HOST},
    {LOOP " *", "getnameinfo", {ARG(CONNECT, 0, "sockaddr")}},

    /* The web */
    {"import", "urllib2", .same = "urllib.request"},
    {"six.moves", "urllib", .same = "urllib"},
    {"urllib.request", "Request", .fold = requested_url},
    {"urllib.request", "urlopen", {ARG(CONNECT, 0, "url")}},
    {"urllib.request", "urlretrieve", {ARG(CONNECT, 0, "url"), ARG(CREATE, 1, "filename")}},
    {"urllib.request", "build_opener URLopener FancyURLopener", .gives = OPENER},
    {OPENER, "open", {ARG(CONNECT, 0, "fullurl")}},
    {OPENER, "retrieve", {ARG(CONNECT, 0, "url"), ARG(CREATE, 1, "filename")}},
    {"urllib.robotparser.RobotFileParser()", "read", CONNECTS},
    {"http.client", "HTTPConnection HTTPSConnection", TO_HOST},
    {"xmlrpc.client", "ServerProxy Server", {ARG(CONNECT, 0, "uri")}},

    /* Mail, files and terminals. Given no host, an optional one waits to be told. */
    {"smtplib", "SMTP SMTP_SSL LMTP", TO_HOST, .flags = CALL_OPTIONAL},
    {"telnetlib", "Telnet", TO_HOST, .flags = CALL_OPTIONAL},
    {"ftplib", "FTP FTP_TLS", {ARG(CONNECT, 0, "host")}, .flags = CALL_OPTIONAL},
    {"smtplib.SMTP() smtplib.SMTP_SSL() smtplib.LMTP() ftplib.FTP() ftplib.FTP_TLS()", "connect",
     TO_HOST},
    {"telnetlib.Telnet()", "open", TO_HOST},
    {"imaplib", "IMAP4 IMAP4_SSL", TO_HOST},
    {"poplib", "POP3 POP3_SSL", TO_HOST},
    {"nntplib", "NNTP NNTP_SSL", TO_HOST},

    /* Servers bind as they are made. */
    {"socketserver",
     "TCPServer UDPServer UnixStreamServer UnixDatagramServer ThreadingTCPServer "
     "ThreadingUDPServer ThreadingUnixStreamServer ThreadingUnixDatagramServer ForkingTCPServer "
     "ForkingUDPServer ForkingUnixStreamServer ForkingUnixDatagramServer",
     {ARG(LISTEN, 0, "server_address")}},
    {"http.server",
     "HTTPServer ThreadingHTTPServer HTTPSServer ThreadingHTTPSServer",
     {ARG(LISTEN, 0, "server_address")}},
    {"http.server", "test", {ARG(LISTEN, 4, "bind", "0.0.0.0"), ARG(PORT, 3, "port", "8000")}},
    {"wsgiref.simple_server", "WSGIServer", {ARG(LISTEN, 0, "server_address")}},
    {"wsgiref.simple_server", "make_server", {ARG(LISTEN, 0, "host"), ARG(PORT, 1, "port")}},
    {"xmlrpc.server",
     "SimpleXMLRPCServer MultiPathXMLRPCServer DocXMLRPCServer",
     {ARG(LISTEN, 0, "addr")}},
    {"smtpd", "SMTPServer DebuggingServer PureProxy", {ARG(LISTEN, 0, "localaddr")}},
    {"pydoc", "browse", BREAKS(NETWORK_LISTEN)},
    {0},
};
