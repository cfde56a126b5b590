/* What the parts of a rehearsal share while it runs. Only this folder includes it. */
#pragma once

#include "engine/check/cage/outcome.h"
#include "engine/egress/gateway.h"
#include "engine/policy/own_files.h"
#include "engine/rehearsal/output.h"
#include "engine/rehearsal/request.h"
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

typedef struct {
    Arena arena; /* every use of it is bounded */
    const RehearsalRequest *request;
    const Policy *policy;
    Findings *findings;
    RehearsalResult *result;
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
