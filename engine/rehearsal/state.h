/* What the parts of a rehearsal share while it runs. Only this folder includes it. */
#pragma once

#include "engine/check/cage/outcome.h"
#include "engine/egress/gateway.h"
#include "engine/policy/own_files.h"
#include "engine/rehearsal/rehearsal.h"
#include "engine/shadow/view.h"

#include <limits.h>
#include <netinet/in.h>

enum { WATCHED_THREADS = 256, OPEN_QUESTIONS = 32 };

/* What a thread of Python said that it would do next. */
typedef struct {
    pid_t thread;
    int line;
    char name[NAME_MAX + 1]; /* of the file */
} NextCall;

/* A socket on which the code asks for a name that is not granted. */
typedef struct {
    bool is_open, was_asked;
    int socket, line;
    char server[INET6_ADDRSTRLEN + sizeof "[]:53"];
} NameQuestion;

/* What it prints on one stream. Of more than the limit, the start and the end are kept. */
typedef struct {
    Buf start, end;
    uint64_t size;
} Printed;

/* Set the first five. */
typedef struct {
    const RehearsalRequest *request;
    const Policy *policy;
    Findings *findings;
    RehearsalResult *result;
    Error *error;
    Arena arena; /* every use of it is bounded */
    OwnFiles own;
    Plan plan;
    Shadow shadow;
    ShadowView view;
    Sandbox sandbox; /* frozen once a limit is passed, which ends the run */
    Meter meter;
    Printed printed[2];
    bool refused;        /* something was stopped, so a failure may follow from that */
    uint64_t first_room; /* on the store's disk */
    bool searched;       /* the folders, for secrets with a second name */
    Map linked_secrets;  /* those, by inode */

    Gateway gateway;
    NameQuestion questions[OPEN_QUESTIONS];
    size_t question_count;

    NextCall next[WATCHED_THREADS];
    int starting_line; /* that last started a program */
    Strings import_path;
    Failure failure;
} Rehearsal;

/* plan.c. Makes the view, and all of the plan but its streams. Close it either way. */
bool rehearsal_plan(Rehearsal *rehearsal);
void rehearsal_close(Rehearsal *rehearsal);

/* judges.c. It becomes the listener of the shadow and the view, and the sandbox's observer. */
void judges_attend(Rehearsal *rehearsal);
/* Whatever the policy says of these, they hold it: the result lacks what was refused, or is not
 * that of a real run. The first gives EACCES. */
int judges_refuse(Rehearsal *rehearsal, RuleId rule, const char *target, int line);
void judges_inexact(Findings *findings, const char *target, int line, const char *message);
/* A script's folder outside shows only the code, so a listing of it is no true one, and counts as
 * the read that it would be. The second finds those of a run that has ended. */
void judges_see_listing(Rehearsal *rehearsal, const char *path);
void judges_find_listings(Rehearsal *rehearsal);

/* limits.c. To count threads is quick, for each new one. */
void limits_poll(Rehearsal *rehearsal);
void limits_count_threads(Rehearsal *rehearsal);
void limits_check_disk(Rehearsal *rehearsal);

/* network.c. Its plan comes last, and before the view. Without a granted host, no proxy starts. */
bool network_plan(Rehearsal *rehearsal);
bool network_connect(void *context, int connection, const char *destination);
void network_question(Call *call, int asked, const char *server);
/* Answers the questions that wait. */
void network_poll(Rehearsal *rehearsal);
/* Before the code opens this file outside: a list of authorities gains the proxy's own. */
void network_see_open(Rehearsal *rehearsal, const char *path);
void network_close(Rehearsal *rehearsal);

/* output.c. The second gives a stream's text, and frees the rest. */
void printed_add(void *context, int stream, Bytes piece);
Bytes printed_finish(Rehearsal *rehearsal, int stream);

/* reports.c. The first has the request's Python load watch.py. The second stands before the view
 * from now on, and gives the shadow the line behind each call. */
void reports_ask_for(Arena *arena, RehearsalRequest *request);
void reports_attend(Rehearsal *rehearsal);
Finding reports_failure(Rehearsal *rehearsal);
