/* `cagecheck` in an agent's cage, where the policy and the database are out of reach and no second
 * cage can be watched. It reads its own files, and asks the supervisor for the rest. This is a
 * convenience: the walls and checks_service.c trust none of it. */
#pragma once

#include "app/file_gate.h"

/* The commands for which an agent is on record as tampering. */
#define INSIDE_FOR_A_PERSON "approve reject forget apply undo"
#define INSIDE_ANSWERS "allow send" /* the same, after `agent` */

bool inside_is_caged(void);

/* Fails for a command that cannot be run in the cage, and says why. `operand` is its first or "",
 * and `option` one that chooses a policy or an interpreter, or NULL. */
bool inside_allows(const char *command, const char *operand, const char *option, Error *error);

/* policy_load, and in the cage the supervisor's policy. */
bool inside_policy_load(const char *choice, Policy *policy, Error *error);

/* As check_and_record and record_load, but free the record either way. */
bool inside_check(const CheckRequest *request, Record *record, Error *error);
bool inside_show(const char *id, Record *record, Error *error);

/* What the supervisor's file gate says. */
bool inside_gate(Arena *arena, const JudgedFile *file, FileGateReply *reply, Error *error);

/* The agent's own messages, which then count as read. `branch` may be NULL. */
bool inside_inbox(const char *branch, bool with_read, bool waits, Buf *text, Error *error);

/* As queue_note_passed. */
void inside_note_passed(const char *name);

/* Joins standard input and output to an MCP server outside, until it ends. */
bool inside_mcp(const char *root, Error *error);
