#include "cli/hook/agents.h"

#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

static json_t *ask_claude(const char *reason)
{
    return json_pack("{s{ss, ss, ss}}", "hookSpecificOutput", "hookEventName", "PreToolUse",
                     "permissionDecision", "ask", "permissionDecisionReason", reason);
}

static json_t *ask_gemini(const char *reason)
{
    return json_pack("{ss, ss, ss}", "decision", "ask", "reason", reason, "systemMessage", reason);
}

static json_t *ask_cursor(const char *reason)
{
    return json_pack("{ss, ss}", "permission", "ask", "user_message", reason);
}

const HookAgent hook_agents[] = {
    {"claude", "Claude Code", ".claude", "settings.json", "CLAUDE_CONFIG_DIR", ".", "PreToolUse",
     "Bash|Write|Edit|MultiEdit|NotebookEdit",
     .options = "{\"type\": \"command\", \"timeout\": 60, \"onFailure\": \"block\"}",
     .ask = ask_claude},
    {"codex", "Codex", ".codex", "hooks.json", "CODEX_HOME", ".", "PreToolUse", "Bash|apply_patch",
     .options = "{\"type\": \"command\", \"timeout\": 60}",
     .note = "Codex skips a new or changed hook until you trust it in /hooks."},
    {"gemini", "Gemini CLI", ".gemini", "settings.json", "GEMINI_CLI_HOME", ".gemini", "BeforeTool",
     "run_shell_command|write_file|replace",
     .options = "{\"name\": \"cagecheck\", \"type\": \"command\", \"timeout\": 60000}",
     .ask = ask_gemini},
    {"cursor", "Cursor", ".cursor", "hooks.json", NULL, NULL, "preToolUse", NULL, .flat = true,
     .options = "{\"timeout\": 60, \"failClosed\": true}", .needs_answer = true},
    {0},
};

const HookAgent *hook_agent_find(const char *name, Error *error)
{
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        if (text_equal(agent->name, name))
            return agent;
    error_set(error, "the agent is claude, codex, gemini or cursor, not '%s'", name);
    return NULL;
}

HookAgent hook_agent_speaking(const HookAgent *named, const json_t *input)
{
    HookAgent agent = *named;
    if (agent.needs_answer || json_object_get(input, "cursor_version")) {
        const char *event = json_text_at(input, "hook_event_name");
        agent.ask = text_equal(event, "beforeShellExecution") ? ask_cursor : NULL;
        agent.needs_answer = true;
    }
    return agent;
}

const char *hook_agent_settings(Arena *arena, const HookAgent *agent)
{
    const char *home = places_find(arena).home;
    const char *moved = agent->variable ? getenv(agent->variable) : NULL;
    const char *folder =
        moved && *moved ? path_join(arena, places_absolute(arena, home, moved), agent->in_variable)
                        : path_join(arena, home, agent->folder);
    return path_normal(arena, path_join(arena, folder, agent->file));
}
