/* The observer of a whole command. It names what the walls refuse, and no wall rests on it. Only
 * engine/command includes this. */
#pragma once

#include "engine/command/enclosure.h"
#include "engine/egress/gateway.h"
#include "engine/policy/own_files.h"
#include "engine/receipt/command_run.h"
#include "engine/sandbox/call.h"

typedef struct {
    Arena *arena; /* every use of it is bounded */
    const Policy *policy;
    CommandRun *run;
    const Enclosure *enclosure; /* or NULL */
    Gateway *gateway;           /* the same */
    struct timespec started;    /* as files have their times */
    Map places;                 /* from a target to its place among the refusals, plus one */
    OwnFiles guard;             /* made at the first refusal */
} Refusals;

/* judges.c. Its context is a Refusals. */
extern const Observer judges_of_command;

/* `allow` is the path that would have to be allowed, or NULL. */
void refusals_add(Refusals *refusals, RuleId rule, const char *act, const char *target,
                  const char *allow);
/* For the making of a file or folder by a call that is content to find it there. */
void refusals_add_making(Refusals *refusals, const char *target, const char *folder);
/* `is_grantable` says that --secret is all that the call lacks. */
void refusals_add_secret(Refusals *refusals, const char *act, const char *target,
                         bool is_grantable);
/* Notes an allowed change, if the file runs later. */
void refusals_note_change(Refusals *refusals, const char *path);
/* Drops the notes about files that are not there in the end. */
void refusals_settle(Refusals *refusals);
