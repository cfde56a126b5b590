/* The coding agents that have hooks, and the hook's entry in their settings. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/base/json.h"

enum { HOOK_SETTINGS_LIMIT = 8 * 1024 * 1024 };

/* Every tool, since one that is not known may carry a command. */
#define HOOK_MATCHER ".*"

#define HOOK_AGENT_NAMES "(claude|codex|gemini|cursor)"

typedef struct {
    const char *name, *title;
    const char *folder;   /* of its settings, in a home or in a project */
    const char *files[3]; /* in that: the one for the hook, any that can switch it off, and NULL */
    const char *variable; /* that moves the user's folder, or NULL */
    const char *in_variable; /* where the folder then is, from that variable's value */
    const char *event;
    bool flat;           /* an event lists its hooks, and not groups of them */
    const char *options; /* of the hook's entry, as JSON */
    const char *note;    /* after installing, or NULL */
} HookAgent;

/* Ends with a NULL name. */
extern const HookAgent hook_agents[];

const HookAgent *hook_agent_find(const char *name, Error *error);

/* The path of one of its files in the user's own folder. */
const char *hook_agent_file(Arena *arena, const HookAgent *agent, const char *file);

bool hook_entry_is_ours(const json_t *entry);

/* `policy` is the value of --policy, or NULL, and `known` those of --known-tool. `*changed` says
 * whether the file had to be. */
bool hook_install(const HookAgent *agent, const char *policy, const Strings *known, bool *changed,
                  Error *error);
bool hook_uninstall(const HookAgent *agent, bool *changed, Error *error);

/* Whether the hook would run just as before: its entries, and the keys that switch hooks off or
 * move the policy or the database, are the same. A version's data is NULL where there is none. */
bool hook_settings_agree(Bytes before, Bytes after);
