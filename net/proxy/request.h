/* A request of the agent's, as it was parsed. */
#pragma once

#include "engine/base/buf.h"
#include "engine/egress/hosts.h"
#include "engine/egress/vault.h"

typedef struct {
    const char *name, *value;
} Header;

typedef VEC(Header) Headers;

/* An answer of the proxy's own. It quotes nothing that the agent sent. */
typedef struct {
    int status;       /* 0 while nothing is refused */
    const char *rule; /* NULL for a failure that no rule caused */
    const char *reason;
} HttpRefusal;

/* On a server's answer. 0 is none. */
typedef struct {
    long read_seconds, write_seconds; /* in which next to nothing comes */
    uint64_t size;
} Bounds;

/* What is known of a connection before its requests. The texts are as the agent spelled them. */
typedef struct {
    Host address;            /* that the agent connected to */
    bool to_proxy;           /* that is the proxy's own address, so each request names its host */
    const char *tunnel;      /* HOST:PORT of its CONNECT, or NULL */
    const char *server_name; /* from its TLS handshake, or NULL */
    bool secure;
} Arrival;

typedef struct {
    Arena arena;
    const char *method;
    const char *target; /* raw; request_aim leaves only the path and the query */
    Headers headers, trailers;
    Buf body;
    size_t counted; /* of it, towards the bound on all bodies */
    bool has_body;  /* even an empty one */
    Host host;      /* it has no name until request_aim finds one */
    bool secure;
    const char *spellings; /* each text that named the host, in its own letter case; or NULL */
    HostVerdict verdict;   /* once its head is judged */
    Strings hidden;        /* what its response must not show */
    HttpRefusal refusal;

    /* For a run with grants. */
    const char *shown;   /* the target, with names in the place of placeholders */
    bool writes;         /* it is more than a read */
    const Vault *echoes; /* what its response must not hold in a packed form either; or NULL */
    Tokens lent;         /* those that go to its host */
    const char *dropped; /* the variable whose placeholder was taken out of it; or NULL */
    bool was_sent;
    int status;          /* the server's */
    uint64_t received;   /* of the response's body */
    const char *cut_off; /* why that is not whole, or NULL */
} Request;

/* Returns false. The status is 403, and the first refusal stands. */
bool request_refuse(Request *request, const char *rule, const char *format, ...) PRINTF_LIKE(3);

/* Works out where it goes. Refuses it if the places that name its host disagree. */
bool request_aim(Request *request, const Arrival *arrival);

/* The scheme and the host, with the port unless it is the usual one. */
const char *request_site(Request *request);

/* Refuses what a server could read in another way than the scan did. */
bool request_check_form(Request *request, bool is_searched);

/* The first header's value of that name, in any letter case; or NULL. */
const char *headers_find(const Headers *headers, const char *name);

/* Whether a name or a value, in any letter case, is in a list that spaces part. */
bool header_is_among(const char *name, const char *list);

/* Whether it concerns one connection only, or the framing, and so is not passed on either way. */
bool header_is_local(const char *name);
