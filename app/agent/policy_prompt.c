#include "app/agent/policy_prompt.h"

#include "app/open_file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/keys.h"
#include "engine/policy/known_agents.h"

/* Whoever has a `token` line for its key has chosen where it goes. */
static bool lacks_hosts(Arena *arena, const KnownAgent *agent, const Policy *policy)
{
    const HostList *list = known_agent_hosts(agent);
    VEC_EACH (line, &policy->egress_tokens)
        for (const char *const *variable = list->variables; *variable; variable++)
            if (text_starts(*line, arena_printf(arena, "%s ", *variable)))
                return false;
    return !known_agent_is_allowed(agent, policy) &&
           !strings_contain(&policy->egress_deny, list->hosts[0]);
}

/* The proxy reads the policy's text. */
static bool extend(Arena *arena, Policy *policy, const char *lines, Error *error)
{
    Policy extended;
    if (!policy_parse(arena_printf(arena, "%s\n%s", policy->text, lines), policy->path, &extended,
                      error))
        return false;
    extended.name = arena_strdup(&extended.arena, policy->name);
    policy_free(policy);
    *policy = extended;
    return true;
}

static bool ask_for_hosts(Arena *arena, const PolicyPrompt *prompt, const KnownAgent *agent,
                          Policy *policy, Error *error)
{
    const char *path = policy_locate(arena, prompt->policy);
    Strings hosts = {0};
    strings_add_words(arena, &hosts, known_agent_hosts(agent)->hosts);
    prompt->notify(arena_printf(arena,
                                "%s needs %s. Your key or sign-in is used there, and stays outside "
                                "the cage.",
                                agent->command, text_join_all(arena, &hosts, ", ")));
    PromptAnswer answer = prompt->ask(
        prompt->context, arena_printf(arena, "Add `allow = %s` to %s?", agent->host_list, path));
    if (answer == PROMPT_NOBODY_TO_ASK)
        prompt->notify(
            arena_printf(arena,
                         "it cannot reach them. Start it with --yes, or put `allow = %s` "
                         "under [egress] in %s",
                         agent->host_list, path));
    if (answer != PROMPT_ACCEPTED)
        return true;
    /* The file may have been edited while the question stood. */
    policy_free(policy);
    AUTO_ERROR Error unsaved = {0};
    if (!policy_load(prompt->policy, policy, error) ||
        !extend(arena, policy, arena_printf(arena, "[egress]\nallow = %s\n", agent->host_list),
                error))
        return false;
    prompt->notify(folder_make(path_folder(arena, path), &unsaved) &&
                           open_file_overwrite(path, bytes_of(policy->text), 0600, &unsaved)
                       ? arena_printf(arena, "%s now allows %s", path, agent->host_list)
                       : arena_printf(arena, "allowed for this run only: %s", unsaved.message));
    return true;
}

bool policy_prompt_load(const PolicyPrompt *prompt, Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const KnownAgent *agent = known_agent_of(&prompt->argv);
    if (!policy_load(prompt->policy, policy, error) ||
        (agent && lacks_hosts(&arena, agent, policy) &&
         !ask_for_hosts(&arena, prompt, agent, policy, error)))
        return false;
    VEC_EACH (given, &prompt->services) {
        const char *service = list_value_service(policy, "--service", *given, error);
        if (!service || !extend(&arena, policy,
                                arena_printf(&arena, "[agent]\nservice = %s\n", service), error))
            return false;
    }
    return true;
}
