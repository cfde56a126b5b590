#include "engine/policy/known_agents.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

const KnownAgent known_agents[KNOWN_AGENTS] = {
    {
        AGENT_CLAUDE,
        .command = "claude",
        .package = "@anthropic-ai/claude-code",
        .host_list = "@anthropic",
        .folder = ".claude",
        .variable = "CLAUDE_CONFIG_DIR",
        .below = ".",
        .settings = "settings.json",
        .more_settings = "keybindings.json",
        .instructions = "*.md *.sh agents commands hooks output-styles rules skills",
        .key_file = "settings.json",
        .passed = "ANTHROPIC_MODEL",
        .environment =
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_CLAUDEAI_MCP_SERVERS=false "
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
        .sign_in =
            {".credentials.json", "claudeAiOauth", "accessToken", "refreshToken",
             .expiry = "expiresAt", .plain = "scopes subscriptionType rateLimitTier",
             .hosts = "api.anthropic.com",
             .uses = "GET /api/* GET /v1/models* POST /v1/messages POST /v1/messages/count_tokens",
             .renewal = "https://platform.claude.com/v1/oauth/token"},
    },
    {
        AGENT_CODEX,
        .command = "codex",
        .package = "@openai/codex",
        .host_list = "@openai",
        .folder = ".codex",
        .variable = "CODEX_HOME",
        .below = ".",
        .settings = "config.toml",
        .more_settings = "*.config.toml hooks.json",
        .instructions = "*.md agents hooks prompts rules skills",
        .key_file = "auth.json",
        .passed = "",
        .environment = "",
        .sign_in = {"auth.json", "tokens", "access_token", "refresh_token", "id_token",
                    .plain = "account_id", .hosts = "chatgpt.com",
                    .uses = "GET /backend-api/@(codex|wham)/!(tasks*|environments*) "
                            "POST /backend-api/codex/@(responses|images|memories|alpha/search)*",
                    .renewal = "https://auth.openai.com/oauth/token"},
    },
    {
        AGENT_GEMINI,
        .command = "gemini",
        .package = "@google/gemini-cli",
        .host_list = "@google",
        .folder = ".gemini",
        .variable = "GEMINI_CLI_HOME",
        .below = ".gemini",
        .settings = "settings.json",
        .more_settings = "google_accounts.json keybindings.json",
        .instructions = "*.md agents commands hooks policies skills",
        .key_file = ".env",
        .passed = "GOOGLE_CLOUD_PROJECT GEMINI_MODEL",
        .environment = "GEMINI_SANDBOX=false GEMINI_CLI_TRUST_WORKSPACE=true",
        .sign_in = {"oauth_creds.json", NULL, "access_token", "refresh_token",
                    .expiry = "expiry_date", .plain = "scope token_type",
                    .hosts = "cloudcode-pa.googleapis.com oauth2.googleapis.com",
                    .uses = "GET /v1internal* POST /v1internal:* POST /tokeninfo",
                    .renewal = "https://oauth2.googleapis.com/token"},
    },
};

const KnownAgent *known_agent_of(const Strings *argv)
{
    AUTO_ARENA Arena arena = {0};
    if (!argv->len)
        return NULL;
    bool wraps = path_matches_any(path_base(argv->items[0]),
                                  "*sh env nice timeout node npx bunx npm pnpm yarn mise");
    Strings words = wraps ? text_words(&arena, text_join_all(&arena, argv, " "), " \t\n;&|()")
                          : (Strings){argv->items, 1};
    VEC_EACH (word, &words)
        for (const KnownAgent *agent = known_agents; agent < known_agents + KNOWN_AGENTS; agent++)
            if (text_equal(path_base(*word), agent->command) || strstr(*word, agent->package))
                return agent;
    return NULL;
}

const char *known_agent_folder(Arena *arena, const KnownAgent *agent, const Policy *policy)
{
    const char *home = policy->places.home, *given = text_or_null(getenv(agent->variable));
    return given ? places_absolute(arena, home, path_join(arena, given, agent->below))
                 : path_join(arena, home, agent->folder);
}

const HostList *known_agent_hosts(const KnownAgent *agent)
{
    const HostList *list = host_lists;
    while (!text_equal(list->name, agent->host_list))
        list++;
    return list;
}

bool known_agent_is_allowed(const KnownAgent *agent, const Policy *policy)
{
    VEC_EACH (value, &policy->egress_allow)
        if (host_list_is_named(known_agent_hosts(agent), *value))
            return true;
    return false;
}
