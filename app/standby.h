/* A job that is forked ahead of a check. It gets ready all that needs no code, and then sleeps
 * until its caller sends the order with job_send. It is only a guess: the check reads everything
 * anew, and takes nothing that has changed meanwhile. */
#pragma once

#include "db/db.h"
#include "engine/check/cage/request.h"
#include "engine/check/check.h"

#define AUTO_STANDBY CLEANUP(standby_free)

/* `Standby standby = {0}` is ready. It must not move, and must outlast the check. */
typedef struct {
    Arena arena;
    Interpreter python;
    Project project;
    CageRequest cage;

    Buf order;
    Db *db; /* for the caller to take; or NULL */
} Standby;

/* Of `expected` it uses `python`, `project` and the policy, which it borrows. NULL starts no cage.
 * Fails if the caller is gone. */
bool standby_wait(Standby *standby, const CheckRequest *expected, Error *error);
void standby_free(Standby *standby);
