#include "app/hook_status.h"

#include "engine/base/digest.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/effects.h"
#include "engine/policy/policy.h"
#include "engine/policy/rules.h"
#include "engine/policy/secrets/secrets.h"

#include <stdlib.h>
#include <sys/wait.h>

typedef struct {
    Arena *arena;
    HookStatus *status;
    const json_t *settings, *group, *entry;
    size_t group_at, entry_at;
} Look;

static const char *read_text(Arena *arena, const char *path)
{
    const char *why;
    return text_or_empty(effects_read_disk(arena, path, HOOK_SETTINGS_LIMIT, &why).data);
}

/* Gemini CLI allows comments. */
static json_t *read_json(Arena *arena, const char *path)
{
    char *text = arena_strdup(arena, read_text(arena, path));
    bool quoted = false;
    for (char *at = text; *at; at++) {
        const char *end = quoted                  ? NULL
                          : text_starts(at, "//") ? at + strcspn(at, "\n")
                          : text_starts(at, "/*") ? strstr(at + 2, "*/")
                                                  : NULL;
        if (end)
            memset(at, ' ', (size_t)(end - at) + (at[1] == '*' ? 2 : 0));
        quoted ^= *at == '"';
        at += *at == '\\' && at[1];
    }
    return json_load_bounded(bytes_of(text), 0, NULL);
}

static const json_t *member_of(const json_t *json, const char *section, const char *key)
{
    return json_object_get(json_object_get(json, section), key);
}

static bool find_entry(Look *look)
{
    const HookAgent *agent = look->status->agent;
    const json_t *list = member_of(look->settings, "hooks", agent->event);
    for (; look->group_at < json_array_size(list); look->group_at++) {
        look->group = json_array_get(list, look->group_at);
        const json_t *inner = json_object_get(look->group, "hooks");
        size_t count = agent->flat ? 1 : json_array_size(inner);
        for (look->entry_at = 0; look->entry_at < count; look->entry_at++) {
            look->entry = agent->flat ? look->group : json_array_get(inner, look->entry_at);
            if (hook_entry_is_ours(look->entry))
                return true;
        }
    }
    return false;
}

/* What Codex keeps of an entry that the user has trusted. */
static const char *codex_hash(const Look *look)
{
    AUTO_JSON json_t *entry = json_pack("{si, sb}", "timeout", 600, "async", false);
    static const char *const keys[] = {"type",  "command",       "timeout",
                                       "async", "statusMessage", "onFailure"};
    for (size_t at = 0; at < ARRAY_LEN(keys); at++)
        if (json_object_get(look->entry, keys[at]))
            json_object_set(entry, keys[at], json_object_get(look->entry, keys[at]));
    AUTO_JSON json_t *identity =
        json_pack("{ss, ss*, s[O]}", "event_name", "pre_tool_use", "matcher",
                  json_text_at(look->group, "matcher"), "hooks", entry);
    AUTO_FREE char *text = mem_require(json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS));
    return digest_sha256(look->arena, bytes_of(text));
}

static const char *without_blanks(Arena *arena, const char *text)
{
    Strings words = text_words(arena, text, " \t\r\"'");
    return text_join_all(arena, &words, "");
}

static const char *codex_distrust(const Look *look)
{
    Arena *arena = look->arena;
    const char *config = hook_agent_file(arena, look->status->agent, "config.toml");
    const char *place =
        arena_printf(arena, ":pre_tool_use:%zu:%zu", look->group_at, look->entry_at);
    const char *file = look->status->file, *hash = codex_hash(look), *table = "";
    const char *real =
        path_join(arena, link_resolve(arena, path_folder(arena, file)), path_base(file));
    const char *keys[] = {without_blanks(arena, arena_printf(arena, "%s%s", file, place)),
                          without_blanks(arena, arena_printf(arena, "%s%s", real, place)), NULL};
    bool is_trusted = false;
    Strings lines = text_words(arena, read_text(arena, config), "\n");
    VEC_EACH (each, &lines) {
        const char *line = without_blanks(arena, *each);
        table = *line == '[' ? line : table;
        const char *setting = arena_printf(arena, "%s%s", table, line);
        bool is_its = *line != '#' && text_has_any(setting, keys);
        if (path_matches_any(setting, "?features?hooks=false* ?features?codex_hooks=false* "
                                      "features.hooks=false*") ||
            (is_its && strstr(line, "enabled=false")))
            return arena_printf(arena, "It is switched off in %s.", config);
        is_trusted |= is_its && strstr(line, hash);
    }
    return is_trusted ? NULL : "Codex skips it until you trust it: start codex, and type /hooks.";
}

/* The longest rule that covers the working folder decides. */
static const char *gemini_distrust(const Look *look)
{
    Arena *arena = look->arena;
    const char *told = getenv("GEMINI_CLI_TRUST_WORKSPACE"), *here = link_resolve(arena, ".");
    const char *moved = text_or_null(getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH")), *path;
    AUTO_JSON json_t *rules = read_json(
        arena, moved ? moved : hook_agent_file(arena, look->status->agent, "trustedFolders.json"));
    const json_t *rule;
    size_t longest = 0;
    bool is_trusted = false;
    json_object_foreach (rules, path, rule) {
        const char *level = text_or_empty(json_string_value(rule));
        const char *top = text_equal(level, "TRUST_PARENT") ? path_folder(arena, path) : path;
        if (strlen(path) > longest && path_within(here, link_resolve(arena, top))) {
            longest = strlen(path);
            is_trusted = text_starts(level, "TRUST_");
        }
    }
    is_trusted |= text_equal(told, "true") ||
                  json_is_false(member_of(json_object_get(look->settings, "security"),
                                          "folderTrust", "enabled"));
    return is_trusted && !text_equal(told, "false")
               ? NULL
               : "Gemini CLI runs no hook in this folder until you trust the folder: start gemini "
                 "here.";
}

static bool switches_off(const Look *look, const json_t *settings)
{
    const json_t *disabled = member_of(settings, "hooksConfig", "disabled");
    const char *name = json_text_at(look->entry, "name");
    for (size_t at = 0; at < json_array_size(disabled); at++)
        if (text_equal(json_string_value(json_array_get(disabled, at)),
                       name ? name : json_text_at(look->entry, "command")))
            return true;
    return json_is_true(json_object_get(settings, "disableAllHooks")) ||
           json_is_true(json_object_get(settings, "allowManagedHooksOnly")) ||
           json_is_false(member_of(settings, "hooksConfig", "enabled"));
}

/* Why the agent would skip the entry, or NULL. */
static const char *distrust(const Look *look)
{
    Arena *arena = look->arena;
    const HookAgent *agent = look->status->agent;
    Strings files = {0};
    VEC_PUSH(arena, &files, look->status->file);
    for (const char *const *file = agent->files; *file; file++)
        VEC_PUSH(arena, &files, link_resolve(arena, path_join(arena, agent->folder, *file)));
    if (text_equal(agent->name, "claude"))
        VEC_PUSH(arena, &files, "/etc/claude-code/managed-settings.json");
    VEC_EACH (file, &files) {
        AUTO_JSON json_t *settings = read_json(arena, *file);
        if (switches_off(look, settings))
            return arena_printf(arena, "It is switched off in %s.", *file);
    }
    return text_equal(agent->name, "codex")    ? codex_distrust(look)
           : text_equal(agent->name, "gemini") ? gemini_distrust(look)
                                               : NULL;
}

/* The exit status of the entry's command for this call, or -1. */
static int send_call(const Look *look, const char *tool, const char *path, Buf *said)
{
    enum { OUTPUT_LIMIT = 64 * 1024, SECONDS = 10 };
    AUTO_JSON json_t *call = mem_require(
        json_pack("{ss, ss, s{ss}}", "hook_event_name", look->status->agent->event, "tool_name",
                  tool, "tool_input", "file_path", text_valid(look->arena, bytes_of(path))));
    AUTO_FREE char *input = json_compact(call);
    AUTO_BUF Buf out = {0};
    AUTO_ERROR Error error = {0};
    const char *argv[] = {"/bin/sh", "-c", json_text_at(look->entry, "command"), NULL};
    ProcessTalk talk = {bytes_of(input), OUTPUT_LIMIT, SECONDS, &out, said};
    if (process_ask((Launch){argv, .apart = true}, &talk, &error))
        return WIFEXITED(talk.status) ? WEXITSTATUS(talk.status) : -1;
    buf_add_text(said, error.message);
    return -1;
}

/* The calls are only described to the hook. Removing the policy is refused without a receipt. */
static bool answers(const Look *look, Buf *said)
{
    return send_call(look, "Read", "/dev/null", said) == 0 &&
           send_call(look, "Delete", policy_locate(look->arena, NULL), said) == 2 &&
           strstr(buf_text(said), rule_get(RULE_POLICY_TAMPER)->id);
}

/* Whether it has all that `hook install` would write, but for the user's own name and patience. */
static bool is_current(const Look *look)
{
    AUTO_JSON json_t *options = json_loads(look->status->agent->options, 0, NULL);
    const char *key, *matcher = text_or_null(json_text_at(look->group, "matcher"));
    const json_t *value;
    json_object_foreach (options, key, value)
        if (!text_is_among(key, "name timeout") &&
            !json_equal(value, json_object_get(look->entry, key)))
            return false;
    return look->status->agent->flat || !matcher || text_is_among(matcher, "* " HOOK_MATCHER);
}

HookStatus hook_status(Arena *arena, const HookAgent *agent)
{
    HookStatus status = {agent, hook_agent_file(arena, agent, agent->files[0])};
    AUTO_JSON json_t *settings = read_json(arena, status.file);
    Look look = {arena, &status, settings};
    if (!settings && *text_trim(arena, read_text(arena, status.file)))
        strings_printf(arena, &status.faults, "%s is not JSON; mend it.", status.file);
    if (!(status.installed = find_entry(&look)))
        return status;
    const char *why = distrust(&look);
    if (!(status.trusted = !why))
        VEC_PUSH(arena, &status.faults, why);
    AUTO_BUF Buf said = {0};
    if (!(status.answering = answers(&look, &said)))
        strings_printf(
            arena, &status.faults,
            "A trial call went wrong (%.300s). Mend that, or run `cagecheck hook install %s`.",
            said.size ? secrets_mask_text(arena, text_trim(arena, buf_text(&said)))
                      : "it gave no reason",
            agent->name);
    else if (!is_current(&look))
        strings_printf(arena, &status.faults,
                       "Its entry misses some tools, or lets a call go on if the hook dies. Run "
                       "`cagecheck hook install %s`.",
                       agent->name);
    return status;
}
