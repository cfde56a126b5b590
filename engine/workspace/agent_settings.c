#include "engine/workspace/agent_settings.h"

#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"
#include "engine/egress/scrub.h"

#include <sys/param.h>

static Bytes text_of(Arena *arena, const json_t *json)
{
    AUTO_FREE char *text = mem_require(json_dumps(json, JSON_INDENT(2)));
    return bytes_of(arena_printf(arena, "%s\n", text));
}

static Bytes without(Arena *arena, Pattern *unwanted, Bytes rest)
{
    AUTO_BUF Buf kept = {0};
    PatternMatch match;
    for (const char *start = rest.data; pattern_take(unwanted, &rest, &match); start = rest.data)
        buf_add(&kept, start, (size_t)(match.group[0].data - start));
    buf_add(&kept, rest.data, rest.size);
    return arena_bytes(arena, buf_bytes(&kept));
}

/* What is no JSON object is left for the agent to complain of. */
static Bytes json_for_cage(Arena *arena, const KnownAgent *agent, SignedIn signed_in, Bytes users)
{
    static Pattern comment = {"\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*F)|//[^\\n]*+|/\\*.*?\\*/"};
    AUTO_JSON json_t *own =
        users.size ? json_load_bounded(without(arena, &comment, users), 0, NULL) : json_object();
    if (!json_is_object(own))
        return users;
    if (agent->id == AGENT_CLAUDE) {
        json_object_del(own, "sandbox");
        json_object_del(own, "apiKeyHelper");
        return text_of(arena, own);
    }
    AUTO_JSON json_t *all =
        mem_require(json_pack("{s{s{ss*}}}", "security", "auth", "selectedType",
                              signed_in == SIGNED_IN_BY_SUBSCRIPTION ? "oauth-personal"
                              : signed_in == SIGNED_IN_BY_KEY        ? "gemini-api-key"
                                                                     : NULL));
    AUTO_JSON json_t *caged = mem_require(
        json_pack("{s{sb} s{sb sb}}", "privacy", "usageStatisticsEnabled", false, "general",
                  "enableAutoUpdate", false, "enableAutoUpdateNotification", false));
    json_object_update_recursive(all, own);
    json_object_update_recursive(all, caged);
    return text_of(arena, all);
}

/* Its background server has a socket in the real /tmp, and its apps act outside the cage. */
static const struct {
    const char *table, *key, *value;
} codex_settings[] = {
    {"", "sandbox_mode", "\"danger-full-access\""},
    {"", "default_permissions"},
    {"", "cli_auth_credentials_store"},
    {"", "check_for_update_on_startup", "false"},
    {"features", "daemon_auto_start", "false"},
    {"features", "apps", "false"},
    {"features", "plugins", "false"},
    {"analytics", "enabled", "false"},
};

static const char *dotted(Arena *arena, const char *table, const char *key)
{
    return *table ? arena_printf(arena, "%s.%s", table, key) : key;
}

/* TOML takes no key or table twice. So ours go under the user's own heading, or else come first.
 * A table that is written on one line can take no more. */
static Bytes toml_for_cage(Arena *arena, const Workspace *workspace, Bytes users)
{
    static Pattern heading = {"^\\s*+\\[\\s*+([^\\]]*?)\\s*+\\]"},
                   setting = {"^\\s*+([\\w.-]++)\\s*+="};
    AUTO_BUF Buf first = {0};
    AUTO_BUF Buf rest = {0};
    Strings lines = text_split(arena, users, '\n'), taken = {0};
    const char *table = "";
    VEC_EACH (line, &lines) {
        const char *opened = pattern_group(arena, &heading, bytes_of(*line));
        const char *key = pattern_group(arena, &setting, bytes_of(*line));
        table = opened ? opened : table;
        const char *name = key ? dotted(arena, table, key) : table;
        VEC_PUSH(arena, &taken, name);
        size_t start = rest.size;
        buf_printf(&rest, "%s\n", *line);
        for (__auto_type own = codex_settings; own < codex_settings + ARRAY_LEN(codex_settings);
             own++)
            if (key && text_equal(name, dotted(arena, own->table, own->key)))
                buf_resize(&rest, start);
            else if (opened && *table && own->value && text_equal(table, own->table))
                buf_printf(&rest, "%s = %s\n", own->key, own->value);
    }
    for (__auto_type own = codex_settings; own < codex_settings + ARRAY_LEN(codex_settings); own++)
        if (own->value && (!*own->table || !strings_contain(&taken, own->table)))
            buf_printf(&first, "%s = %s\n", dotted(arena, own->table, own->key), own->value);
    AUTO_JSON json_t *clone = json_string(workspace->clone);
    AUTO_FREE char *quoted = clone ? json_dumps(clone, JSON_ENCODE_ANY) : NULL;
    if (quoted && !strings_contain(&taken, "projects") && !strstr(users.data, quoted))
        buf_printf(&rest, "\n[projects.%s]\ntrust_level = \"trusted\"\n", quoted);
    return bytes_of(arena_printf(arena, "%s%s", buf_text(&first), buf_text(&rest)));
}

Bytes agent_settings_for_cage(Arena *arena, const KnownAgent *agent, const Workspace *workspace,
                              SignedIn signed_in, Bytes users)
{
    return agent->id == AGENT_CODEX ? toml_for_cage(arena, workspace, users)
                                    : json_for_cage(arena, agent, signed_in, users);
}

/* It remembers a key by its end. */
static const char *end_of(const char *key)
{
    enum { REMEMBERED = 20 };
    return key + strlen(key) - MIN(strlen(key), REMEMBERED);
}

static bool has_turned_key_down(Arena *arena, json_t *users)
{
    const char *key = text_or_empty(getenv("ANTHROPIC_API_KEY"));
    json_t *answers = json_object_get(users, "customApiKeyResponses");
    Strings ends = json_to_strings(arena, json_object_get(answers, "rejected"));
    return strings_contain(&ends, end_of(key));
}

Bytes agent_settings_claude_state(Arena *arena, const Vault *vault, const Workspace *workspace,
                                  json_t *users)
{
    AUTO_JSON json_t *state = mem_require(json_pack("{sb}", "hasCompletedOnboarding", true));
    Strings kept = text_words(
        arena,
        "theme editorMode verbose autoCompactEnabled bypassPermissionsModeAccepted mcpServers",
        " ");
    VEC_EACH (key, &kept)
        json_object_set(state, *key, json_object_get(users, *key));
    json_t *project = json_object_get(json_object_get(users, "projects"), workspace->repo);
    json_object_set_new(state, "projects",
                        json_pack("{s{sb sO*}}", workspace->clone, "hasTrustDialogAccepted", true,
                                  "mcpServers", json_object_get(project, "mcpServers")));
    Bytes scrubbed = scrub_settings(arena, vault, text_of(arena, state));
    AUTO_JSON json_t *clean = scrubbed.data ? json_load_bounded(scrubbed, 0, NULL) : NULL;
    if (!clean)
        return (Bytes){0};
    json_object_set_new(clean, "customApiKeyResponses",
                        json_pack("{s[s]}",
                                  has_turned_key_down(arena, users) ? "rejected" : "approved",
                                  end_of(placeholders_named(arena, "ANTHROPIC_API_KEY"))));
    return text_of(arena, clean);
}
