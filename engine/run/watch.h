/* The witness of a whole command. It sees each call that could change a file, names those that the
 * walls refuse, and carries out those that Landlock does not govern. It trusts no byte from inside.
 * Only engine/run includes this. */
#pragma once

#include "engine/base/map.h"
#include "engine/command_run.h"
#include "engine/run/enclosure.h"
#include "engine/run/guard.h"
#include "engine/walls/notice.h"
#include "engine/walls/syscalls.h"

#include <netinet/in.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena; /* every use of it is bounded */
    const Policy *policy;
    CommandRun *run;
    int listener;
    Strings writable; /* the boundary's, and its private folder */
    Strings streams;  /* as grants_streams gives them */
    const char *decoy;
    bool started; /* the self-test is over */

    Map refused; /* from a target to its place among the refusals, plus one */
    Guard guard; /* made at the first refusal */
    Map bound;   /* the addresses of Unix sockets that it made */

    const Enclosure *enclosure; /* or NULL */
    int door;                   /* where its connections are paired; -1 until the first */
    VEC(int) terminals;         /* handles on those that it made */
} Watch;

typedef struct {
    Watch *watch;
    Notice notice;
    const WatchedCall *row;
    Arena arena;
} Attempt;

/* Judges and answers the next stopped call. */
void watch_serve(Watch *watch);

uint64_t attempt_argument(const Attempt *attempt, unsigned position);

/* refusals.c */

/* `allow` is the path that would have to be writable, or NULL. */
void refusals_add(Watch *watch, RuleId rule, const char *act, const char *target,
                  const char *allow);

/* For the making of a file or folder by a call that is content to find it there. */
void refusals_add_making(Watch *watch, const char *target, const char *folder);

/* Notes an allowed change, if the file runs later. */
void refusals_note_change(Watch *watch, const char *path);

/* Drops the notes about files that are not there in the end. */
void refusals_settle(Watch *watch);

/* place.c */

#define AUTO_PLACE CLEANUP(place_close)

/* The file that a call aims at, found as the kernel would find it. Start it with `fd` at -1. */
typedef struct {
    int fd;             /* an O_PATH descriptor of that very file, or -1 */
    int cause;          /* errno, where there is none */
    struct stat info;   /* where there is one */
    const char *path;   /* with links resolved, as far as they could be */
    const char *folder; /* that holds it or would; NULL if there is none */
} Place;

/* For the call's first path, or its `second`. False, with errno set, if it cannot be read. */
bool place_of_call(Attempt *attempt, bool second, bool follow, Place *place);

/* For a path that the caller means from its working folder. */
bool place_of_path(Attempt *attempt, const char *path, bool follow, Place *place);

bool place_is_writable(const Watch *watch, const char *path);
bool place_is_hidden(const Watch *watch, const Place *place);
bool place_is_readable(const Watch *watch, const char *path);
bool place_is_about_a_process(const char *path);
void place_close(Place *place);

/* One handler for each kind of call, by file. */
Answer writes_open(Attempt *attempt);
Answer writes_make(Attempt *attempt);
Answer writes_remove(Attempt *attempt);
Answer writes_move(Attempt *attempt);
void writes_judge_making(Attempt *attempt, const Place *place, bool may_be_there);
Answer metadata_change(Attempt *attempt);
Answer metadata_control(Attempt *attempt);
Answer sockets_make(Attempt *attempt);
Answer sockets_bind(Attempt *attempt);
Answer sockets_connect(Attempt *attempt);
Answer outsiders_affect(Attempt *attempt);
Answer outsiders_forbid(Attempt *attempt);

/* Puts a copy of `ours` in the place of the socket that the call names. Returns the call's errno:
 * for a connect that is `pending`, the one that its caller expects. */
int sockets_swap(Attempt *attempt, int ours, bool pending);

/* tcp.c, for an enclosure. */
Answer tcp_make(int flags);
Answer tcp_bind(Attempt *attempt, const struct sockaddr_in *address);
Answer tcp_connect(Attempt *attempt, const struct sockaddr_in *address, const char *name);
bool tcp_is_local(const struct sockaddr_in *address);

/* standins.c. Each returns whether the call is an enclosure's and about such a place. */
bool standins_open(Attempt *attempt, const Place *place, uint64_t flags, Answer *answer);
bool standins_remove(Attempt *attempt, const Place *place, Answer *answer);
bool standins_link(Attempt *attempt, const Place *from, const Place *to, Answer *answer);
