/* A tool is a descriptor and one function. Its schema, and the check of its arguments, follow from
 * the descriptor. */
#pragma once

#include "app/record.h"
#include "app/root.h"
#include "app/standby.h"
#include "engine/workspace/workspace.h"

/* What the user chose. No request changes it. */
typedef struct {
    Root root;
    bool root_is_too_wide; /* it was not asked for, and holds the whole home */
    const char *policy;    /* the choice; it is read anew for each call */
    const char *python;
    const char *root_python; /* for checks with the root as their project */
    const char *origin;      /* of what it records, and of the receipts that it gives */
    const Workspace *agent;  /* the caged one that it serves, by its policy; or NULL */
    Db *db;                  /* NULL until it is needed, and across a fork */
    const char *connection;  /* an id, for a client that names no conversation */
} Desk;

/* One use of a tool, whose arguments fit its descriptor. */
typedef struct {
    Desk *desk;
    const char *tool;
    json_t *arguments;
    const Policy *policy;
    Arena arena;

    Buf text;
    json_t *structured; /* or NULL */
    bool is_error;
} ToolUse;

typedef enum {
    PARAMETER_TEXT,
    PARAMETER_WORD,  /* text without NUL */
    PARAMETER_COUNT, /* from 1 */
    PARAMETER_FLAG,
    PARAMETER_WORDS,
    PARAMETER_FILES, /* an object of texts */
} ParameterKind;

typedef struct {
    const char *name;
    ParameterKind kind;
    bool required;
    const char *description;
} ToolParameter;

#define PARAMETER_PURPOSE                                                                          \
    {                                                                                              \
        "purpose", PARAMETER_WORD, false, "What it is for, in a sentence for the reviewer."        \
    }
#define PARAMETERS(...) ((const ToolParameter[]){__VA_ARGS__, {0}})

typedef struct {
    const char *name, *description;
    const ToolParameter *parameters;
    bool is_slow; /* it needs a process of its own */
    bool writes;  /* it changes the user's files */

    /* An error takes the place of whatever text it wrote. */
    bool (*run)(ToolUse *use, Error *error);
} Tool;

extern const Tool tool_check_python, tool_try_code, tool_get_receipt, tool_read_file, tool_list_dir,
    tool_write_file;

/* A model's means are the parameters of check_python. */
extern RemedyTerms tool_terms;

const Tool *tool_find(const char *name);

/* `arguments` is an object, or NULL for none. */
bool tool_accepts(const Tool *tool, json_t *arguments, Error *error);

/* The caller owns these: the `tools` of tools/list, and two results of tools/call. `caller` may
 * have the `agent` and `conversation` that the client gave. */
json_t *tool_list(void);
json_t *tool_call(Desk *desk, const Tool *tool, json_t *arguments, const json_t *caller);
json_t *tool_failure(const char *message);

/* In a job that is forked ahead: waits as standby_wait does, for a check like the one that had
 * these arguments. `policy` is for it to fill, and the caller's to free after the standby. */
bool tool_await_check(Desk *desk, json_t *arguments, Policy *policy, Standby *standby,
                      Error *error);

/* An argument of a text kind. Its data is NULL if it was not given. */
Bytes tool_text(const ToolUse *use, const char *name);

/* A string that holds no NUL, or else NULL. */
const char *tool_word(const json_t *json);
