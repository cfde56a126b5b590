/* The rule table. The console, `rules` and the rule reference are made from it. Stored and printed
 * forms use the names, so the order of these enumerations is free. */
#pragma once

#include "engine/base/remedy.h"

#include <stdbool.h>
#include <stdint.h>

/* From mildest to worst. A note never changes a verdict. */
typedef enum { ACTION_NOTE, ACTION_HOLD, ACTION_BLOCK, ACTION_COUNT } Action;

typedef enum {
    RULE_SECRET_PATH_READ,
    RULE_SECRET_ENV_READ,
    RULE_NETWORK_CONNECT,
    RULE_NETWORK_LISTEN,
    RULE_SUBPROCESS,
    RULE_DESTRUCTIVE_CALL,
    RULE_OUTSIDE_READ,
    RULE_OUTSIDE_WRITE,
    RULE_POLICY_TAMPER,
    RULE_FORBIDDEN_SYSCALL,
    RULE_TIME_LIMIT,
    RULE_MEMORY_LIMIT,
    RULE_FILE_LIMIT,
    RULE_OUTPUT_LIMIT,
    RULE_PROCESS_LIMIT,
    RULE_NETWORK_IMPORT,
    RULE_DYNAMIC_CODE,
    RULE_NATIVE_CODE,
    RULE_WORKER_PROCESSES,
    RULE_HARDCODED_SECRET,
    RULE_HIDDEN_TEXT,
    RULE_MISSING_MODULE,
    RULE_SYNTAX_ERROR,
    RULE_RUN_ERROR,
    RULE_NEEDS_INPUT,
    RULE_UNSCANNED,
    RULE_COMPUTED_TARGET,
    RULE_UNKNOWN_PACKAGE,
    RULE_DATA_LOSS,
    RULE_RUNS_LATER,
    RULE_INEXACT,
    RULE_SECRET_SENT,
    RULE_REQUEST_UNSENT,
    RULE_REQUEST_FAILED,
    RULE_CALLER_PATH,
    RULE_HARMLESS_PROBE,
    RULE_NEVER_RAN,
    RULE_COUNT
} RuleId;

/* A target is, by rule: a path (absolute, or relative to the working folder); a variable's name;
 * HOST:PORT, HOST or a socket's path; a command line, its words joined by spaces; a module. A part
 * that is known only at run time is written FINDING_UNKNOWN, which no policy line matches. */
#define FINDING_UNKNOWN "<?>"

typedef uint64_t RuleSet;
#define RULE_BIT(rule) ((RuleSet)1 << (rule))

typedef struct {
    const char *id;
    Action action; /* under the strict profile */
    const char *message;
    const char *explanation;
    const char *alternative; /* shown through rule_alternative */
    Remedy remedy;           /* for what the first sentence of that advises */
} Rule;

const Rule *rule_get(RuleId rule);
bool rule_find(const char *id, RuleId *rule);

const char *action_name(Action action);
