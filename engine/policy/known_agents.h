/* The coding agents whose hosts, sign-in and settings `agent start` knows. Spaces part each list.
 */
#pragma once

#include "engine/policy/host_lists.h"
#include "engine/policy/policy.h"

typedef enum { AGENT_CLAUDE, AGENT_CODEX, AGENT_GEMINI, KNOWN_AGENTS } KnownAgentId;

/* By subscription, with OAuth. */
typedef struct {
    const char *file;   /* JSON, in the agent's folder */
    const char *object; /* that holds the next four; NULL for the file's own */
    const char *access, *refresh;
    const char *identity; /* a JWT that the agent reads; or NULL */
    const char *expiry;   /* in milliseconds; or NULL */
    const char *plain;    /* the object's members that hold no secret */
    const char *hosts;    /* that get the access token */
    const char *uses;     /* of it there, each a method and a glob for the path */
    const char *renewal;  /* the URL that gets the refresh token */
} SignInForm;

typedef struct {
    KnownAgentId id;
    const char *command, *package;
    const char *host_list;
    const char *folder;        /* in a home */
    const char *variable;      /* that names it instead; */
    const char *below;         /* or the folder that has it under this name */
    const char *settings;      /* its main file */
    const char *more_settings; /* globs */
    const char *instructions;  /* globs of files and folders */
    const char *key_file;      /* may set the variables of its host list, and those passed */
    const char *passed;        /* variables */
    const char *environment;   /* NAME=VALUE, for what cannot work in a cage */
    SignInForm sign_in;
} KnownAgent;

extern const KnownAgent known_agents[KNOWN_AGENTS];

/* The first that a command names, also through npx, env or a shell; or NULL. */
const KnownAgent *known_agent_of(const Strings *argv);

/* The user's own. */
const char *known_agent_folder(Arena *arena, const KnownAgent *agent, const Policy *policy);

const HostList *known_agent_hosts(const KnownAgent *agent);

/* Whether the policy names its host list, which lends the user's sign-in. */
bool known_agent_is_allowed(const KnownAgent *agent, const Policy *policy);
