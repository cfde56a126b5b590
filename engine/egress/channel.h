/* What the supervisor says to the proxy and to the monitor, and they to it. A message is a row of
 * words, each ended by a NUL, since a path or a URL need not be UTF-8.
 *
 * The proxy's set-up is its standard input. The rest crosses a SOCK_SEQPACKET channel: first the
 * outcome of the start; then events one way, and the other way destinations, each with its
 * connection. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"
#include "engine/egress/event.h"
#include "engine/receipt/traffic.h"

#include <sys/types.h>

enum { CHANNEL_OF_NET = 3 }; /* its descriptor in cagecheck-net */

enum {
    SETUP_POLICY_TEXT,
    SETUP_POLICY_PATH,
    SETUP_FOLDER,
    SETUP_REPO,
    SETUP_UPSTREAM,
    SETUP_BRANCH,
    SETUP_ADDED_HOSTS, /* as Hosts.added */
    SETUP_WORDS,
};

/* For a run with grants, rows follow. Each has five words, of which the first is its kind. */
enum { SETUP_ROW = 5 };
#define SETUP_OF_HOST "host"   /* the grant's kind, and its value */
#define SETUP_OF_TOKEN "token" /* its variable, value, placeholder and host */
#define SETUP_OF_FILE "file"   /* the path of a secret that the code may read */
#define SETUP_FOR_REAL "real"  /* nothing more: see Gateway */
/* Seconds to wait for a read and for a write, and an answer's size. */
#define SETUP_OF_BOUNDS "bounds"

/* Starts `cagecheck-net COMMAND` apart, where no key of the terminal ends or suspends it. It takes
 * `channel`, which may be any descriptor. NULL is written as an empty word. -1 on failure. */
pid_t channel_start_net(const char *command, const char *const *setup, size_t count, int channel,
                        Error *error);

/* Starts the proxy, which listens on no port: it serves only the connections that it is handed, and
 * ends with the calling thread. Gives the variables for its cage. The last two are set either way.
 */
bool channel_start_proxy(Arena *arena, const Strings *setup, Strings *variables, int *channel,
                         pid_t *proxy, Error *error);

/* Those words, in cagecheck-net: `count` or more. */
bool channel_read_setup(Arena *arena, size_t count, Strings *setup, Error *error);

/* The error if it is set, and otherwise the words. */
bool channel_send_outcome(int channel, const Strings *words, const Error *error);

/* Gives those. `gone` is the error if the other side has ended. */
bool channel_receive_outcome(int channel, Arena *arena, const char *gone, Strings *words,
                             Error *error);

/* An event arrives as a refusal if it has a rule. */
bool channel_send_event(int channel, const AgentEvent *event);

/* `destination` is the ADDRESS:PORT that the agent connected to. `flags` are those of sendmsg. */
bool channel_send_connection(int channel, int connection, const char *destination, int flags);

enum { CHANNEL_LONGEST_WHOLE = 512 * 1024 };

/* Of a run with grants, each request is told as it ends. Its outcome is left to the listener. */
typedef struct {
    ListedRequest listed;
    const char *rule; /* as an event's */
    const char *host; /* HOST:PORT; empty if it is not known, or holds a secret */
} RequestReport;

bool channel_send_request(int channel, const RequestReport *report);

typedef struct {
    enum { CHANNEL_ENDED, CHANNEL_EVENT, CHANNEL_REQUEST, CHANNEL_CONNECTION, CHANNEL_ODD } kind;
    AgentEvent event;
    const char *destination;
    int connection; /* the caller's to close; or -1 */
    RequestReport request;
} ChannelMessage;

/* Waits for one of those three. */
ChannelMessage channel_receive(int channel, Arena *arena);
