#include "app/hook_settings.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/json.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/follow.h"
#include "engine/policy/policy.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const HookAgent hook_agents[] = {
    {"claude",
     "Claude Code",
     ".claude",
     {"settings.json", "settings.local.json"},
     "CLAUDE_CONFIG_DIR",
     ".",
     "PreToolUse",
     .options = "{\"type\": \"command\", \"timeout\": 60, \"onFailure\": \"block\"}"},
    {"codex",
     "Codex",
     ".codex",
     {"hooks.json", "config.toml"},
     "CODEX_HOME",
     ".",
     "PreToolUse",
     .options = "{\"type\": \"command\", \"timeout\": 60, \"onFailure\": \"block\"}",
     .note = "Codex skips a new or changed hook until you trust it in /hooks."},
    {"gemini",
     "Gemini CLI",
     ".gemini",
     {"settings.json"},
     "GEMINI_CLI_HOME",
     ".gemini",
     "BeforeTool",
     .options = "{\"name\": \"cagecheck\", \"type\": \"command\", \"timeout\": 60000}",
     .note = "Gemini CLI runs no hook in a folder that you have not trusted."},
    {"cursor",
     "Cursor",
     ".cursor",
     {"hooks.json"},
     .event = "preToolUse",
     .flat = true,
     .options = "{\"timeout\": 60, \"failClosed\": true}"},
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

const char *hook_agent_file(Arena *arena, const HookAgent *agent, const char *file)
{
    const char *home = places_find(arena).home;
    const char *moved = agent->variable ? getenv(agent->variable) : NULL;
    const char *folder =
        moved && *moved ? path_join(arena, places_absolute(arena, home, moved), agent->in_variable)
                        : path_join(arena, home, agent->folder);
    return path_normal(arena, path_join(arena, folder, file));
}

bool hook_entry_is_ours(const json_t *entry)
{
    const char *command = json_text_at(entry, "command");
    AUTO_EFFECTS Effects effects = {.command = command, .start = "/"};
    AUTO_ERROR Error unreadable = {0};
    if (!command || !strstr(command, "cagecheck"))
        return false;
    shell_follow(&effects, &unreadable);
    VEC_EACH (call, &effects.own_calls)
        if (!call->is_guess && call->words.len && text_equal(call->words.items[0], "hook"))
            return true;
    return false;
}

/* Takes our entries out of an event's list or a group's, with any group that this empties. Each
 * goes to `taken`, with what else its group said. Returns where the first one was. */
static size_t take_from(json_t *list, const json_t *context, json_t *taken)
{
    size_t first = SIZE_MAX;
    for (size_t at = json_array_size(list); at-- > 0;) {
        json_t *item = json_array_get(list, at), *inner = json_object_get(item, "hooks");
        AUTO_JSON json_t *group = json_copy(item);
        json_object_del(group, "hooks");
        AUTO_JSON json_t *within = json_pack("[OO]", context, group);
        bool ours = hook_entry_is_ours(item);
        if (ours)
            json_array_append(taken, within);
        if (ours || (take_from(inner, within, taken) != SIZE_MAX && !json_array_size(inner))) {
            json_array_remove(list, at);
            first = at;
        }
    }
    return first;
}

/* The same for every event. One that is left empty goes too. */
static json_t *take_ours(json_t *settings)
{
    json_t *taken = json_array(), *hooks = json_object_get(settings, "hooks"), *list;
    const char *event;
    void *next;
    json_object_foreach_safe(hooks, next, event, list)
    {
        AUTO_JSON json_t *name = json_string(event);
        if (take_from(list, name, taken) != SIZE_MAX && !json_array_size(list))
            json_object_del(hooks, event);
    }
    return taken;
}

/* All in a file that has a say in whether the hook runs, and how. */
static json_t *hook_parts(Bytes text)
{
    static const struct {
        const char *section, *key;
        json_type harmless;
    } switches[] = {{NULL, "disableAllHooks", JSON_FALSE},
                    {"hooksConfig", "enabled", JSON_TRUE},
                    {"hooksConfig", "disabled", JSON_NULL},
                    {"hooks", "enabled", JSON_TRUE},
                    {"hooks", "disabled", JSON_NULL},
                    {"tools", "enableHooks", JSON_TRUE},
                    {"env", "HOME", JSON_NULL},
                    {"env", "XDG_CONFIG_HOME", JSON_NULL},
                    {"env", "XDG_DATA_HOME", JSON_NULL},
                    {"env", "CAGECHECK_DB", JSON_NULL}};
    AUTO_JSON json_t *settings = text.data ? json_load_bounded(text, 0, NULL) : NULL;
    json_t *all = take_ours(settings);
    /* The agent may read what is not JSON, such as TOML or a file with comments. */
    if (!settings && text.data &&
        (strstr(text.data, "cagecheck") || strcasestr(text.data, "hooks") ||
         strstr(text.data, "\"env\"") || strcasestr(text.data, "\\u") || strstr(text.data, "\\x")))
        json_array_append_new(all, json_stringn_nocheck(text.data, text.size));
    for (size_t at = 0; at < ARRAY_LEN(switches); at++) {
        const char *section = switches[at].section;
        json_t *value = json_object_get(section ? json_object_get(settings, section) : settings,
                                        switches[at].key);
        AUTO_FREE char *listed = json_is_array(value) ? json_dumps(value, 0) : NULL;
        if (value && json_typeof(value) != switches[at].harmless &&
            (!listed || strstr(listed, "cagecheck")))
            json_array_append_new(all, json_pack("[iO]", (int)at, value));
    }
    return all;
}

bool hook_settings_agree(Bytes before, Bytes after)
{
    AUTO_JSON json_t *old = hook_parts(before);
    AUTO_JSON json_t *new = hook_parts(after);
    return json_equal(old, new);
}

typedef struct {
    const char *name, *path; /* the second with links resolved */
    Bytes text;
    json_t *json, *original;
} Settings;

static void settings_free(Settings *settings)
{
    json_decref(settings->json);
    json_decref(settings->original);
}

static bool is_compound(const char *command)
{
    for (bool quoted = false; *command; command++) {
        if (!quoted && strchr(";&|\n", *command))
            return true;
        if (!quoted && *command == '\\' && command[1])
            command++;
        else if (*command == '\'')
            quoted = !quoted;
    }
    return false;
}

/* Rewriting or removing such an entry would lose the user's part of it. */
static bool shares_a_command(const json_t *list)
{
    for (size_t at = 0; at < json_array_size(list); at++) {
        const json_t *item = json_array_get(list, at);
        if (hook_entry_is_ours(item) ? is_compound(json_text_at(item, "command"))
                                     : shares_a_command(json_object_get(item, "hooks")))
            return true;
    }
    return false;
}

static bool settings_read(Arena *arena, const HookAgent *agent, Settings *settings, Error *error)
{
    const char *why, *name = hook_agent_file(arena, agent, agent->files[0]);
    *settings = (Settings){name, link_resolve(arena, name),
                           effects_read_disk(arena, name, HOOK_SETTINGS_LIMIT, &why)};
    if (why)
        return error_set(error, "cannot read %s: %s", name, why);
    Bytes text = settings->text;
    json_error_t fault = {0};
    bool blank = !text.data || strspn(text.data, " \t\r\n") == text.size;
    settings->json =
        blank ? json_object() : json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (!settings->json)
        return error_set(error,
                         "%s is not plain JSON (line %d: %s) and was left as it is; mend it, or "
                         "edit its hooks by hand",
                         name, fault.line, fault.text);
    json_t *hooks = json_object_get(settings->json, "hooks");
    const json_t *list = json_object_get(hooks, agent->event);
    if (!json_is_object(settings->json) || (hooks && !json_is_object(hooks)) ||
        (list && !json_is_array(list)))
        return error_set(error, "%s does not have the form that %s reads and was left as it is",
                         name, agent->title);
    const char *event;
    json_object_foreach (hooks, event, list)
        if (shares_a_command(list))
            return error_set(error,
                             "%s runs the hook together with other commands, under %s, and was "
                             "left as it is; edit that entry by hand",
                             name, event);
    settings->original = json_deep_copy(settings->json);
    return true;
}

/* In the file's own indentation, and with no more digits than its numbers need. */
static char *settings_text(const Settings *settings)
{
    const char *second = settings->text.data ? strchr(settings->text.data, '\n') : NULL;
    size_t indent = second ? strspn(second + 1, " ") : 0;
    size_t flags = JSON_INDENT(indent && indent <= 8 ? indent : 2);
    AUTO_FREE char *brief =
        mem_require(json_dumps(settings->json, flags | JSON_REAL_PRECISION(15)));
    AUTO_JSON json_t *again = json_loads(brief, 0, NULL);
    AUTO_FREE char *exact = mem_require(json_dumps(settings->json, flags));
    return mem_printf("%s\n", json_equal(again, settings->json) ? brief : exact);
}

static bool settings_save(Arena *arena, const Settings *settings, bool *changed, Error *error)
{
    *changed = !json_equal(settings->json, settings->original);
    if (!*changed)
        return true;
    AUTO_FREE char *text = settings_text(settings);
    struct stat status;
    bool exists = stat(settings->path, &status) == 0;
    if (exists && access(settings->path, W_OK) != 0)
        return error_set(error, "cannot write %s: %m", settings->name);
    return folder_make(path_folder(arena, settings->path), error) &&
           file_save(settings->path, bytes_of(text), exists ? status.st_mode & 0777 : 0600, true,
                     error);
}

/* By its full path: an agent's PATH may lack it, and most agents go on when a hook is not found. */
static const char *own_command(Arena *arena, const HookAgent *agent, const char *policy,
                               const Strings *known)
{
    const char *self = file_real_path(arena, "/proc/self/exe");
    Strings words = {0};
    strings_add_words(arena, &words,
                      (const char *[]){self ? self : "cagecheck", "hook", agent->name, NULL});
    if (policy)
        strings_add_words(arena, &words,
                          (const char *[]){"--policy", policy_locate(arena, policy), NULL});
    VEC_EACH (tool, known)
        strings_add_words(arena, &words, (const char *[]){"--known-tool", *tool, NULL});
    return text_shell_line(arena, &words);
}

/* Points each of our entries in the list at the command. Returns a copy of the first. */
static json_t *repoint(json_t *list, const char *command)
{
    json_t *first = NULL;
    for (size_t at = 0; at < json_array_size(list); at++) {
        json_t *item = json_array_get(list, at);
        bool ours = hook_entry_is_ours(item);
        if (ours)
            json_object_set_new(item, "command", json_string(command));
        AUTO_JSON json_t *found =
            ours ? json_copy(item) : repoint(json_object_get(item, "hooks"), command);
        first = first ? first : json_incref(found);
    }
    return first;
}

/* The keys that the user added to the old entry stay. */
static json_t *new_entry(const HookAgent *agent, const char *command, json_t *old)
{
    json_t *entry = json_pack("{ss}", "command", command);
    AUTO_JSON json_t *options = json_loads(agent->options, 0, NULL);
    json_object_update(entry, options);
    json_object_update_missing(entry, old);
    return agent->flat ? entry : json_pack("{ss, s[o]}", "matcher", HOOK_MATCHER, "hooks", entry);
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

bool hook_install(const HookAgent *agent, const char *policy, const Strings *known, bool *changed,
                  Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CLEANUP(settings_free) Settings settings = {0};
    if (!settings_read(&arena, agent, &settings, error))
        return false;
    if (agent->flat && !json_object_get(settings.json, "version"))
        json_object_set_new(settings.json, "version", json_integer(1));
    json_t *list = member(member(settings.json, "hooks", json_object), agent->event, json_array);
    const char *command = own_command(&arena, agent, policy, known), *event;
    json_t *each;
    json_object_foreach (json_object_get(settings.json, "hooks"), event, each)
        json_decref(repoint(each, command));
    AUTO_JSON json_t *old = repoint(list, command);
    AUTO_JSON json_t *taken = json_array();
    size_t place = take_from(list, json_null(), taken), size = json_array_size(list);
    if (json_array_insert_new(list, place < size ? place : size, new_entry(agent, command, old)))
        return error_set(error, "the path of this program or of the policy is not UTF-8");
    return settings_save(&arena, &settings, changed, error);
}

bool hook_uninstall(const HookAgent *agent, bool *changed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CLEANUP(settings_free) Settings settings = {0};
    if (!settings_read(&arena, agent, &settings, error))
        return false;
    AUTO_JSON json_t *taken = take_ours(settings.json);
    if (json_array_size(taken) && !agent->flat &&
        !json_object_size(json_object_get(settings.json, "hooks")))
        json_object_del(settings.json, "hooks");
    return settings_save(&arena, &settings, changed, error);
}
